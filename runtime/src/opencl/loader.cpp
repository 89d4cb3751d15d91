#include "opencl/loader.hpp"

#include <dlfcn.h>

namespace gpumock::rt::detail::ocl {
namespace {

constexpr const char* loader_name = "libOpenCL.so.1";

class loader {
 public:
  // The library stays open for good: drivers keep threads and exit handlers in it.
  loader() : library_(dlopen(loader_name, RTLD_NOW | RTLD_LOCAL)) {
    if (!library_) {
      failure = std::string("cannot open the OpenCL loader: ") + dlerror();
      return;
    }
#define GPUMOCK_RT_RESOLVE(function) resolve(table.function, #function);
    GPUMOCK_RT_OPENCL_FUNCTIONS(GPUMOCK_RT_RESOLVE)
#undef GPUMOCK_RT_RESOLVE
  }

  functions table;
  std::string failure;

 private:
  template <typename Function>
  void resolve(entry_point<Function>& entry, const char* name) {
    entry = {name, reinterpret_cast<Function*>(find(name))};
  }

  void* find(const char* name) {
    void* address = dlsym(library_, name);
    if (!address && failure.empty()) {
      failure = std::string(loader_name) + " lacks " + name + ": an OpenCL 1.2 loader is needed";
    }
    return address;
  }

  void* library_;
};

const loader& the_loader() {
  // Never destroyed, since objects are released in static destructors.
  static const loader& instance = *new loader;
  return instance;
}

}  // namespace

const std::string& loader_failure() { return the_loader().failure; }

const functions& api() {
  const loader& opened = the_loader();
  if (!opened.failure.empty()) throw exception(errc::platform, opened.failure);
  return opened.table;
}

}  // namespace gpumock::rt::detail::ocl
