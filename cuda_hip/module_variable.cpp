#include "cuda_hip/module_variable.hpp"

#include <algorithm>
#include <cstring>

#include "core/os/lock.hpp"

namespace gpumock::cuda_hip {

ModuleVariable::ModuleVariable(const device_code::Variable& declaration, Memory& memory)
    : declaration_(declaration), memory_(&memory) {
  memory.make_driver_owned();
  memory.define_contents();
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

void ModuleVariable::initialize_now(
    const std::function<std::uintptr_t(const std::string&)>& address_of) {
  if (declaration_.initial_bytes.empty() || std::exchange(has_pointers_, true)) return;
  std::byte* storage = memory_->place_of(memory_->address()).bytes();
  std::call_once(initialization_, [&] { std::ranges::copy(declaration_.initial_bytes, storage); });
  for (const auto& [offset, target] : declaration_.pointers) {
    std::uintptr_t address = 0;
    std::memcpy(&address, storage + offset, sizeof address);
    address += address_of(target);
    std::memcpy(storage + offset, &address, sizeof address);
  }
}

}  // namespace gpumock::cuda_hip
