#pragma once

#include <set>

#include "engine/loaded_module.hpp"
#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {

class Module : public core::Object {
 public:
  KNOWN_BY(ze_module_handle_t, "destroyed", "hModule");

  Module(Context& its_context, Device& its_device, std::shared_ptr<const engine::Module> its_code);
  ~Module() override;

  bool is_usable() const override { return references() > 0; }

  Context& context;
  Device& device;
  std::shared_ptr<const engine::Module> code;
  std::shared_ptr<engine::LoadedModule> loaded;
  std::set<std::string> unresolved;

 private:
  void on_death() override;
};

}  // namespace gpumock::level_zero
