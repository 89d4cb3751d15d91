// What the host can know of a SPIR-V module: signatures and symbols, but no code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpumock::core::spirv {

enum class ParameterKind : std::uint8_t {
  value,           // a scalar, a vector, or a struct passed by value
  global_pointer,  // generic pointers too
  constant_pointer,
  local_pointer,
  image,
  sampler,
  pipe,
  device_queue,
};

enum class ImageShape : std::uint8_t { line, line_array, buffer, plane, plane_array, volume };
enum class Access : std::uint8_t { read_only, write_only, read_write };

struct Parameter {
  std::string name;       // empty if the module has no names
  std::string type_name;  // in OpenCL C's spelling; empty unless the compiler recorded it
  ParameterKind kind = ParameterKind::value;
  std::size_t size = 0;                 // of a value; for any other kind, of a pointer
  ImageShape shape = ImageShape::line;  // of an image
  Access access = Access::read_write;   // of an image or a pipe
  bool is_const = false;                // these three describe a pointer
  bool is_restrict = false;
  bool is_volatile = false;
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::array<std::size_t, 3> required_work_group_size{};  // zeros if the kernel names none
  std::array<std::size_t, 3> work_group_size_hint{};
  std::size_t required_sub_group_size = 0;
  std::size_t local_memory_size = 0;  // of the local variables that it and its callees use
};

// A module-scope variable that the module defines in global or constant memory.
struct Variable {
  std::string name;
  std::size_t size = 0;
  bool is_constant = false;
  std::vector<std::byte> initial_bytes;  // the rest, up to `size`, starts as zeros
};

struct SpecializationConstant {
  std::uint32_t id = 0;
  std::size_t size = 0;  // 1 for a boolean
};

struct Module {
  unsigned major_version = 0;
  unsigned minor_version = 0;
  unsigned address_bits = 0;
  std::vector<Kernel> kernels;  // in the module's order
  std::vector<Variable> variables;
  std::vector<SpecializationConstant> specialization_constants;  // each id once
  std::vector<std::string> functions;                            // the exported ones
  std::vector<std::string> exports;                              // functions and variables
  std::vector<std::string> weak_exports;                         // several modules may define these
  std::vector<std::string> imports;  // less the built-ins, which a driver supplies
};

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

}  // namespace gpumock::core::spirv
