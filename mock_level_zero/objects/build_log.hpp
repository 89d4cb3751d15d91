#pragma once

#include <string>

#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

class BuildLog : public core::Object {
 public:
  KNOWN_BY(ze_module_build_log_handle_t, "destroyed", "hModuleBuildLog");

  explicit BuildLog(std::string its_text) : Object(kind), text(std::move(its_text)) {}

  const std::string text;
};

}  // namespace gpumock::level_zero
