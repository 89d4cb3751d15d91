// What the host can know of compiled OpenCL C: signatures and symbols, but no code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpumock::opencl::compiler {

enum class ParameterKind : std::uint8_t {
  value,
  global_pointer,
  constant_pointer,
  local_pointer,
  image,
  sampler,
};

struct Parameter {
  std::string name;
  std::string type_name;  // as CL_KERNEL_ARG_TYPE_NAME gives it
  ParameterKind kind = ParameterKind::value;
  std::size_t size = 0;                // of a value
  std::uint32_t image_type = 0;        // a cl_mem_object_type
  std::uint32_t access_qualifier = 0;  // a cl_kernel_arg_access_qualifier
  std::uint64_t type_qualifiers = 0;   // a cl_kernel_arg_type_qualifier

  bool operator==(const Parameter&) const = default;
};

struct KernelSignature {
  std::string name;
  std::vector<Parameter> parameters;
  std::string attributes;                                 // as CL_KERNEL_ATTRIBUTES gives them
  std::array<std::size_t, 3> required_work_group_size{};  // zeros if the kernel names none
  std::size_t local_memory_size = 0;                      // of its own __local variables
  bool has_argument_info = false;                         // built with -cl-kernel-arg-info
  bool needs_uniform_work_groups = true;  // OpenCL C 1.x, or -cl-uniform-work-group-size

  bool operator==(const KernelSignature&) const = default;
};

// A program-scope variable that the host can name. Only SPIR-V has such names.
struct Variable {
  std::string name;
  std::size_t size = 0;
  std::string initial_bytes;  // the rest starts as zeros

  bool operator==(const Variable&) const = default;
};

enum class ModuleKind : std::uint8_t { object, library, executable };

struct Module {
  ModuleKind kind = ModuleKind::object;
  std::vector<KernelSignature> kernels;  // in source order
  std::vector<std::string> defined_symbols;
  std::vector<std::string> undefined_symbols;
  std::vector<std::string> weak_symbols;  // inline or weak: several modules may define them
  std::vector<Variable> variables;

  bool operator==(const Module&) const = default;
};

}  // namespace gpumock::opencl::compiler
