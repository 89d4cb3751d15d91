#include "mock_level_zero/objects/native_binary.hpp"

#include "device_code/message_pack.hpp"

namespace gpumock::device_code::spirv {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Specialization, id, bits)
}  // namespace gpumock::device_code::spirv

namespace gpumock::level_zero {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleSource, spirv, constants)

// A new format also needs a higher driver_version in the profiles: clients key their caches by it.
constexpr std::string_view native_magic = "gpumock Level Zero 2";

std::vector<std::byte> write_native_binary(const std::vector<ModuleSource>& sources) {
  return device_code::seal(native_magic, sources);
}

std::optional<std::vector<ModuleSource>> read_native_binary(std::span<const std::byte> bytes) try {
  const auto document = device_code::unseal(native_magic, bytes);
  if (!document || document->empty()) return std::nullopt;
  return document->get<std::vector<ModuleSource>>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace gpumock::level_zero
