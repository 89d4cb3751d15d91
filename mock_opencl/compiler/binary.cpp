// Program binaries. As on a real driver they are a cache, which only the same format can read.
#include "device_code/message_pack.hpp"
#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::device_code {

// The fields that OpenCL C and SPIR-V give. A change to them needs a new magic string, and a
// higher CL_DRIVER_VERSION in the default profile: clients key their caches by that.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type_name, kind, size, shape, access, is_const,
                                   is_restrict, is_volatile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSignature, name, parameters, required_group_size,
                                   group_size_hint, required_sub_group_size, needs_uniform_groups,
                                   shared_bytes, attributes, has_argument_info)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, size, alignment, initial_bytes, is_constant)

}  // namespace gpumock::device_code

namespace gpumock::opencl::compiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Module, kind, kernels, variables, functions, exports,
                                   weak_exports, imports)

namespace {

constexpr std::string_view binary_magic = "gpumock OpenCL 3";

// A right checksum does not prove that to_binary() wrote the bytes.
bool is_sound(const Module& module) {
  for (const KernelSignature& kernel : module.kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.kind > ParameterKind::pipe || parameter.shape > ImageShape::volume ||
          parameter.access > Access::read_write) {
        return false;
      }
    }
  }
  for (const device_code::Variable& variable : module.variables) {
    if (variable.initial_bytes.size() > variable.size) return false;
  }
  return module.kind <= ModuleKind::executable;
}

}  // namespace

std::vector<std::byte> to_binary(const Module& module) {
  return device_code::seal(binary_magic, module);
}

std::optional<Module> from_binary(std::span<const std::byte> binary) try {
  const auto document = device_code::unseal(binary_magic, binary);
  if (!document) return std::nullopt;
  auto module = document->get<Module>();
  if (!is_sound(module)) return std::nullopt;
  return module;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace gpumock::opencl::compiler
