#include "core/process/kernel_libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/os/libraries.hpp"
#include "core/process/machine.hpp"
#include "core/sim/launches.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

void load_kernel_libraries() {
  const auto libraries = with_lock([] { return options().kernel_libraries; });
  if (libraries.empty()) return;
  // So that such a library needs no link to the control library, and no path to it.
  dlopen((fakes_folder() + "/../libgpumock.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  for (const std::string& library : libraries) {
    if (!dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      throw InputError(fmt::format("cannot load a library of kernels: {}", dlerror()));
    }
  }
  with_lock(keep_stand_ins);
}

}  // namespace gpumock::core
