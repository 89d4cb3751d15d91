#include "device_code/amdgpu/metadata.hpp"

#include "core/support/checked_math.hpp"
#include "device_code/message_pack.hpp"

namespace gpumock::device_code::amdgpu {
namespace {

// Far above what a compiler writes, and low enough that no launch can exhaust memory.
constexpr std::size_t max_argument_bytes = 1 << 20;

std::size_t figure_in(const nlohmann::json& map, const char* key) {
  const auto found = map.find(key);
  if (found == map.end()) return 0;
  const auto value = found->get_ref<const std::uint64_t&>();
  if (value > INT32_MAX) malformed("a kernel's {} is {}", key, value);
  return value;
}

KernelSignature to_signature(const nlohmann::json& map) {
  KernelSignature kernel{.name = map.value(".name", ""),
                         .max_group_size = figure_in(map, ".max_flat_workgroup_size"),
                         .shared_bytes = figure_in(map, ".group_segment_fixed_size"),
                         .private_bytes = figure_in(map, ".private_segment_fixed_size"),
                         .registers = figure_in(map, ".vgpr_count"),
                         .scalar_registers = figure_in(map, ".sgpr_count")};
  if (kernel.name.empty()) malformed("a kernel has no name");
  for (const nlohmann::json& argument : map.value(".args", nlohmann::json::array())) {
    const std::string kind = argument.value(".value_kind", "");
    if (kind.starts_with("hidden_")) continue;
    const Parameter parameter{
        .kind = kind == "global_buffer" ? ParameterKind::global_pointer : ParameterKind::value,
        .size = figure_in(argument, ".size"),
        .offset = figure_in(argument, ".offset")};
    if (parameter.offset < kernel.parameter_bytes() ||
        !core::fits_within(parameter.offset, parameter.size, max_argument_bytes)) {
      malformed("argument {} of a kernel has {} bytes at offset {}", kernel.parameters.size(),
                parameter.size, parameter.offset);
    }
    kernel.parameters.push_back(parameter);
  }
  return kernel;
}

}  // namespace

Metadata read_metadata(Bytes note) try {
  nlohmann::json document = read_message_pack(note);
  Metadata metadata{.triple = document.value("amdhsa.target", "")};
  for (const nlohmann::json& kernel : document["amdhsa.kernels"]) {
    metadata.kernels.push_back(to_signature(kernel));
  }
  return metadata;
} catch (const nlohmann::json::exception& error) {
  malformed("the metadata has a value of the wrong type: {}", error.what());
}

}  // namespace gpumock::device_code::amdgpu
