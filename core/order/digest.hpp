// Telling whether the application's memory has changed, or is gone, without faulting.
#pragma once

#include <cstdint>
#include <optional>

#include "core/sim/place.hpp"

namespace gpumock::core {

// Of all the bytes up to 4 MiB, and of evenly spread samples beyond. Empty if any is unmapped.
std::optional<std::uint64_t> digest_of(const Place& place, const Extent& extent);

// Whether AddressSanitizer holds the region to be freed or out of scope.
bool is_poisoned(const Place& place, const Extent& extent);

}  // namespace gpumock::core
