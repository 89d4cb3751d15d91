// Telling whether the application's memory has changed, or is gone, without faulting.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ledger/shape.hpp"
#include "core/order/byte_set.hpp"

namespace gpumock::core {

// A sum over pieces of the rows, so that a change to some can be made good without reading the
// rest. It is of the pieces that reach into `part`, which is counted from `first`. Empty if any is
// unmapped. It needs no lock.
std::optional<std::uint64_t> digest_of(const std::byte* first, const Shape& shape,
                                       ByteRange part = {0, UINTPTR_MAX});

// For bytes that the application may be using at this moment. The runs are of whole elements.
std::vector<std::byte> bytes_now(const std::byte* first, std::size_t size);
std::vector<ByteRange> changed_elements(std::span<const std::byte> before, const std::byte* now,
                                        std::size_t element_size);

// A byte of it that AddressSanitizer holds to be freed or out of scope; null if there is none.
const void* find_poison(const std::byte* first, const Shape& shape);

}  // namespace gpumock::core
