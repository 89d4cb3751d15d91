#include "cuda_hip/module_variable.hpp"

#include <algorithm>

#include "core/os/lock.hpp"

namespace gpumock::cuda_hip {

ModuleVariable::ModuleVariable(const device_code::Variable& declaration, Memory& memory)
    : declaration_(declaration), memory_(&memory) {
  memory.make_driver_owned();
  memory.set_name(declaration.name);
}

void ModuleVariable::initialize() {
  const std::vector<std::byte>& value = declaration_.initial_bytes;
  if (value.empty()) return;
  std::byte* storage = memory_->place_of(memory_->address()).bytes();
  memory_->add_use();
  without_lock(
      [&] { std::call_once(initialization_, [&] { std::ranges::copy(value, storage); }); });
  memory_->remove_use();
}

}  // namespace gpumock::cuda_hip
