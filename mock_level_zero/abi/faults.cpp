#include "mock_level_zero/abi/faults.hpp"

#include <level_zero/ze_api.h>

#include <utility>

namespace gpumock::level_zero {

core::Code fault_code(const core::EntryPoint& entry) {
  // The first part that a function's name has counts.
  static constexpr std::pair<std::string_view, ze_result_t> codes_by_name[] = {
      {"AllocDevice", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
      {"AllocShared", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
      {"MakeMemoryResident", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
      {"AllocHost", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"Create", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"Append", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"Close", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"ListBegin", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"ListEnd", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"Instantiate", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"DynamicLink", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY},
      {"ExecuteCommandLists", ZE_RESULT_ERROR_DEVICE_LOST},
      {"Synchronize", ZE_RESULT_ERROR_DEVICE_LOST},
      {"Status", ZE_RESULT_ERROR_DEVICE_LOST}};
  if (entry.coverage != core::Coverage::modelled) return 0;
  for (const auto& [part, code] : codes_by_name) {
    if (std::string_view(entry.name).find(part) != std::string_view::npos) return code;
  }
  return 0;
}

}  // namespace gpumock::level_zero
