// What the host can know of a SPIR-V module: signatures and symbols, but no code.
#pragma once

#include <optional>

#include "device_code/module_interface.hpp"

namespace gpumock::device_code::spirv {

struct SpecializationConstant {
  std::uint32_t id = 0;
  std::size_t size = 0;  // 1 for a boolean
};

// What decides whether and how a device can build the module.
struct Header {
  unsigned major_version = 0;
  unsigned minor_version = 0;
  unsigned address_bits = 0;
  std::vector<SpecializationConstant> specialization_constants;  // each id once
};

struct Module : ModuleInterface, Header {};

// A value for a specialization constant, in the low bytes of `bits`. The last one for an id counts.
struct Specialization {
  std::uint32_t id = 0;
  std::uint64_t bits = 0;
};

struct Reading {
  std::optional<Module> module;
  std::string log;  // why there is no module: one line that starts with "error: "
};

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool has_magic_number(std::span<const std::byte> bytes);

// Takes any bytes, at any alignment. It checks what it needs to describe the module, and is no
// validator of function bodies. Thread-safe; takes none of core's locks.
Reading read(std::span<const std::byte> bytes, std::span<const Specialization> values = {});
// Nothing if read() gives no module.
std::optional<Header> read_header(std::span<const std::byte> bytes);

}  // namespace gpumock::device_code::spirv
