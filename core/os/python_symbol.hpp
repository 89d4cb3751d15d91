#pragma once

#include <dlfcn.h>

namespace gpumock::core {

// Null in a process that has no Python. It must not be called under the machine's lock.
template <typename Pointer>
Pointer python_symbol(const char* name) {
  return reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace gpumock::core
