// Reads a whole PTX text.
#pragma once

#include <string_view>

#include "device_code/cuda/images.hpp"
#include "device_code/cuda/unit.hpp"

namespace gpumock::device_code::cuda::ptx {

// The driver takes a text for PTX if .version is its first word.
bool is_module(std::string_view text);

// Leaves the .extern symbols undefined, for a linker.
Unit read_relocatable(std::string_view text, const Target& target);

// As a program of its own, which must define every function that it uses.
Unit read_whole_program(std::string_view text, const Target& target);

}  // namespace gpumock::device_code::cuda::ptx
