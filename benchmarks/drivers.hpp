// The drivers that are compared.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/device.hpp"

namespace gpumock::bench {

struct Driver {
  std::string name;
  bool is_fake;
  std::function<std::unique_ptr<Device>()> open;
  std::string first_context_program;
  std::string icd;  // empty unless it is OpenCL's
};

const std::vector<Driver>& drivers();
// Points this process's loaders at all of those drivers that are installed.
void select_drivers();

}  // namespace gpumock::bench
