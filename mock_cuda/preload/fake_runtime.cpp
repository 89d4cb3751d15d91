#include "mock_cuda/preload/fake_runtime.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/os/sonames.hpp"

namespace gpumock::preload {

// By its path, since NVIDIA's library may be loaded under the same name.
void* open_fake(const char* soname) {
  Dl_info own{};
  char folder[PATH_MAX];
  if (dladdr(reinterpret_cast<void*>(&open_fake), &own) == 0 || !realpath(own.dli_fname, folder)) {
    dprintf(STDERR_FILENO, "gpumock: the folder of the fake drivers is gone\n");
    return nullptr;
  }
  *std::strrchr(folder, '/') = '\0';
  char path[2 * PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%s", folder, soname);
  void* fake = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!fake) dprintf(STDERR_FILENO, "gpumock: cannot load a fake driver: %s\n", dlerror());
  return fake;
}

void* open_fake_runtime(int major_version) {
  return open_fake(major_version == 12 ? core::sonames::mock_cudart_12
                                       : core::sonames::mock_cudart);
}

}  // namespace gpumock::preload
