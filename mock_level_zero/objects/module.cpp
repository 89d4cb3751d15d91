#include "mock_level_zero/objects/module.hpp"

#include "core/order/in_use.hpp"
#include "core/sim/driver_threads.hpp"

namespace gpumock::level_zero {

Module::Module(Context& its_context, Device& its_device,
               std::shared_ptr<const engine::Module> its_code)
    : Object(kind),
      context(its_context),
      device(its_device),
      code(std::move(its_code)),
      unresolved(code->imports.begin(), code->imports.end()) {
  add_parent(context);
  loaded = std::make_shared<engine::LoadedModule>(
      code, [this](const device_code::Variable& variable) -> Result<core::Allocation&> {
        return TRY(
            Memory::create(module_variable, variable.size, variable.alignment, context, &device));
      });
}

Module::~Module() {
  const size_t kernels = code->kernels.size();
  core::drop_code(std::move(code), kernels);
}

void Module::on_death() {
  for (const Ref<core::Allocation>& memory : loaded->variables())
    core::report_if_in_use(*memory, "destroyed with its module");
  std::exchange(loaded, nullptr)->release_variables();
}

}  // namespace gpumock::level_zero
