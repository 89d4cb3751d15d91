#include "mock_level_zero/objects/module.hpp"

#include <deque>

#include "core/order/in_use.hpp"
#include "core/sim/driver_threads.hpp"

namespace gpumock::level_zero {

std::string Program::link() {
  std::deque<device_code::spirv::Module> parts;
  std::vector<const device_code::ModuleInterface*> inputs;
  for (const ModuleSource& source : sources) {
    device_code::spirv::Reading reading = device_code::spirv::read(source.spirv, source.constants);
    if (!reading.module) return reading.log;
    inputs.push_back(&parts.emplace_back(std::move(*reading.module)));
  }
  device_code::Linked linked = device_code::link_statically(inputs);
  *this = {std::move(linked.module), std::move(sources)};
  return linked.errors;
}

Module::Module(Context& its_context, Device& its_device, Program its_program)
    : Object(kind),
      context(its_context),
      device(its_device),
      program(std::move(its_program)),
      unresolved(program.imports.begin(), program.imports.end()) {
  add_parent(context);
}

Module::~Module() {
  const size_t kernels = program.kernels.size();
  core::drop_code(std::move(program), kernels);
}

void Module::on_death() {
  for (const auto& [name, memory] : std::exchange(variables_, {})) {
    core::report_if_in_use(*memory, "destroyed with its module");
    memory->destroy();
  }
}

Result<Memory&> Module::variable(const std::string& name) {
  if (const auto made = variables_.find(name); made != variables_.end()) return *made->second;
  const auto* found = device_code::find_by_name(program.variables, name);
  if (!found) return Failure{ZE_RESULT_ERROR_INVALID_GLOBAL_NAME};
  Memory& memory = TRY(Memory::create(module_variable, found->size, 0, context, &device));
  memory.make_driver_owned();
  memory.set_label(name);
  variables_[name] = &memory;
  if (!found->initial_bytes.empty()) {
    std::ranges::copy(found->initial_bytes, memory.place_of(memory.address()).bytes());
  }
  return memory;
}

}  // namespace gpumock::level_zero
