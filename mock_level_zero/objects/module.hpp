#pragma once

#include <map>
#include <set>

#include "mock_level_zero/objects/memory.hpp"
#include "mock_level_zero/objects/native_binary.hpp"

namespace gpumock::level_zero {

// Several SPIR-V modules, linked statically.
struct Program : device_code::ModuleInterface {
  std::vector<ModuleSource> sources;

  // Fills in the rest from the sources, and returns the errors. Needs no lock.
  std::string link();
};

class Module : public core::Object {
 public:
  KNOWN_BY(ze_module_handle_t, "destroyed", "hModule");

  Module(Context& its_context, Device& its_device, Program its_program);
  ~Module() override;

  bool is_usable() const override { return references() > 0; }
  Result<Memory&> variable(const std::string& name);

  Context& context;
  Device& device;
  Program program;
  std::set<std::string> unresolved;

 private:
  void on_death() override;

  std::map<std::string, Memory*> variables_;
};

}  // namespace gpumock::level_zero
