#include "device_code/module_interface.hpp"

#include <fmt/core.h>

#include <set>

#include "core/support/text.hpp"

namespace gpumock::device_code {

Linked link_statically(std::span<const ModuleInterface* const> inputs) {
  Linked linked;
  ModuleInterface& module = linked.module;
  std::set<std::string_view> strong;
  std::set<std::string_view> weak;
  std::set<std::string_view> needed;
  std::set<std::string_view> kernel_names;
  for (const ModuleInterface* input : inputs) {
    for (const std::string& symbol : input->exports) {
      if (strong.insert(symbol).second) continue;
      linked.errors +=
          fmt::format("error: '{}' is defined more than once\n", core::demangled(symbol.c_str()));
    }
    weak.insert(input->weak_exports.begin(), input->weak_exports.end());
    needed.insert(input->imports.begin(), input->imports.end());
    module.variables.insert(module.variables.end(), input->variables.begin(),
                            input->variables.end());
    for (const KernelSignature& kernel : input->kernels) {
      if (kernel_names.insert(kernel.name).second) module.kernels.push_back(kernel);
    }
  }
  for (const std::string_view symbol : needed) {
    if (!strong.contains(symbol) && !weak.contains(symbol)) module.imports.emplace_back(symbol);
  }
  module.exports.assign(strong.begin(), strong.end());
  module.weak_exports.assign(weak.begin(), weak.end());
  return linked;
}

}  // namespace gpumock::device_code
