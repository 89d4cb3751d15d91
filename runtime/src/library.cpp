#include "library.hpp"

#include <dlfcn.h>

#include <gpumock/runtime/error.hpp>

namespace gpumock::rt::detail {

driver_library::driver_library(const char* what, std::initializer_list<const char*> names) {
  std::string reasons;
  for (const int only_if_loaded : {RTLD_NOLOAD, 0}) {
    for (const char* name : names) {
      name_ = name;
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL | only_if_loaded);
      if (handle_) return;
      if (!only_if_loaded) reasons.append(reasons.empty() ? "" : "; ").append(dlerror());
    }
  }
  failure_ = std::string("cannot open ") + what + ": " + reasons;
}

void* driver_library::find(const char* function) const {
  return handle_ ? dlsym(handle_, function) : nullptr;
}

void* driver_library::require(const char* function) {
  void* address = find(function);
  if (!address && failure_.empty()) failure_ = name_ + " lacks " + function + ": it is too old";
  return address;
}

void driver_library::require_usable() const {
  if (!failure_.empty()) throw exception(errc::platform, failure_);
}

}  // namespace gpumock::rt::detail
