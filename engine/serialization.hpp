// Program binaries and entries of the cache: a magic string, a checksum and a document.
#pragma once

#include <span>

#include "engine/module.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine {

// For a Module, a Built or a CompiledKernel; the first is for a KernelSignature too.
template <typename T>
std::vector<std::byte> to_bytes(std::string_view magic, const T& value);
// Empty unless to_bytes() wrote these bytes, with this magic string.
template <typename T>
std::optional<T> from_bytes(std::string_view magic, std::span<const std::byte> bytes);

}  // namespace gpumock::engine
