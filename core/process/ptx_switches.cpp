#include "core/process/ptx_switches.hpp"

#include <cstdlib>

#include "core/config/setting.hpp"

namespace gpumock::core {

void ask_compilers_for_ptx(const Options& options) {
  // The preloaded library reads it in each process of nvcc's.
  constexpr const char* architecture_variable = "GPUMOCK_PTX_ARCHITECTURE";
  unsetenv(architecture_variable);
  const Setting* cuda = options.profile->find("cuda");
  if (!options.runs_device_code || !cuda) return;
  const Setting& attributes = cuda->at("attributes");
  const std::uint64_t architecture =
      attributes.at("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR").as_unsigned() * 10 +
      attributes.at("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR").as_unsigned();
  setenv(architecture_variable, std::to_string(architecture).c_str(), 1);
  setenv("CUPY_COMPILE_WITH_PTX", "1", /*overwrite=*/0);
}

}  // namespace gpumock::core
