#include "mock_level_zero/build_log.hpp"

#include "core/support/text.hpp"
#include "mock_level_zero/abi/entry_points.hpp"

namespace gpumock::level_zero {

Result<> conclude_build(ze_module_build_log_handle_t* log, const std::string& errors,
                        ze_result_t code) {
  if (log) {
    TRY(given(log, "the log"));
    *log = handle_of(create<BuildLog>(errors));
  }
  REQUIRE(errors.empty(), code, "{}", core::trim(errors));
  return {};
}

Result<> build_log_destroy(ze_module_build_log_handle_t handle) {
  return destroy<BuildLog>(handle);
}

Result<> build_log_get_string(ze_module_build_log_handle_t handle, size_t* size, char* output) {
  return give_text(size, output, TRY(lookup<BuildLog>(handle)).text);
}

}  // namespace gpumock::level_zero
