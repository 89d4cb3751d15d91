// Reads a whole PTX text.
#pragma once

#include <string_view>

#include "mock_cuda/images/images.hpp"
#include "mock_cuda/images/unit.hpp"

namespace gpumock::cuda::images::ptx {

// The driver takes a text for PTX if .version is its first word.
bool is_module(std::string_view text);

// Leaves the .extern symbols undefined, for a linker.
Unit read_relocatable(std::string_view text, const Target& target);

// As a program of its own, which must define every function that it uses.
Unit read_whole_program(std::string_view text, const Target& target);

}  // namespace gpumock::cuda::images::ptx
