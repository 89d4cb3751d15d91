// Which devices can use code that was compiled for an architecture.
#pragma once

#include <string>

namespace gpumock::device_code::cuda {

struct Architecture {
  // As in sm_90, sm_100f and sm_90a, from the least specific to the most.
  enum class Scope { portable, family, exact };

  unsigned number = 0;
  Scope scope = Scope::portable;

  bool binary_runs_on(unsigned device) const {
    if (scope == Scope::exact) return number == device;
    return number / 10 == device / 10 && number <= device;
  }

  bool ptx_compiles_for(unsigned device) const {
    return scope == Scope::portable ? number <= device : binary_runs_on(device);
  }

  std::string name() const {
    const char* suffix = scope == Scope::exact ? "a" : scope == Scope::family ? "f" : "";
    return "sm_" + std::to_string(number) + suffix;
  }
};

}  // namespace gpumock::device_code::cuda
