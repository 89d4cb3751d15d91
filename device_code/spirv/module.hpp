// What an API asks of a SPIR-V module before it is built. These are thread-safe, and take any
// bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gpumock::device_code::spirv {

struct SpecializationConstant {
  std::uint32_t id = 0;
  std::size_t size = 0;  // 1 for a boolean
};

struct Header {
  unsigned major_version = 0;
  unsigned minor_version = 0;
  unsigned address_bits = 0;
  std::vector<SpecializationConstant> specialization_constants;  // each id once
};

// A value for a specialization constant, in the low bytes of `bits`. The last one for an id counts.
struct Specialization {
  std::uint32_t id = 0;
  std::uint64_t bits = 0;
};

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool has_magic_number(std::span<const std::byte> bytes);
// Nothing if the bytes are no sequence of instructions.
std::optional<Header> read_header(std::span<const std::byte> bytes);

}  // namespace gpumock::device_code::spirv
