// A variable of a loaded module.
#pragma once

#include <functional>
#include <mutex>

#include "cuda_hip/memory.hpp"
#include "device_code/module_interface.hpp"

namespace gpumock::cuda_hip {

class ModuleVariable {
 public:
  // Names the memory after the variable, and keeps the application from freeing it.
  ModuleVariable(const device_code::Variable& declaration, Memory& memory);

  // Call it before the application learns the address: the first call stores the initial value.
  // That may take long, so it releases the lock. The module must be kept by a Ref meanwhile.
  void initialize();
  // The same, but it keeps the lock, and adds to the value's pointers where those lead.
  void initialize_now(const std::function<std::uintptr_t(const std::string&)>& address_of);
  const device_code::Variable& declaration() const { return declaration_; }
  Memory& memory() const { return *memory_; }

 private:
  const device_code::Variable& declaration_;
  Ref<Memory> memory_;
  std::once_flag initialization_;
  bool has_pointers_ = false;
};

}  // namespace gpumock::cuda_hip
