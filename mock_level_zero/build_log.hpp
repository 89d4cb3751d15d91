#pragma once

#include <string>

#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

class BuildLog : public core::Object {
 public:
  using Handle = ze_module_build_log_handle_t;
  static constexpr core::Kind kind{"ze_module_build_log_handle_t", "destroyed"};
  static constexpr const char* role = "hModuleBuildLog";

  explicit BuildLog(std::string its_text) : Object(kind), text(std::move(its_text)) {}

  const std::string text;
};

// Ends a build or a link: gives the application a log if it asked for one, and fails with `code`
// unless `errors` is empty.
Result<> conclude_build(ze_module_build_log_handle_t* log, const std::string& errors,
                        ze_result_t code);

}  // namespace gpumock::level_zero
