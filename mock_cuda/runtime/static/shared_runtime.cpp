// Only the C library is used here, since a C program may link this.
#include "mock_cuda/runtime/static/shared_runtime.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/os/sonames.hpp"

namespace gpumock::cudart {
namespace {

constexpr const char* runtime_name = core::sonames::mock_cudart;

// In the folder that `relative` leads to from that of `file`.
void* open_runtime_near(const char* file, const char* relative) {
  char real[PATH_MAX];
  char path[2 * PATH_MAX];
  if (!realpath(file, real)) return nullptr;
  *std::strrchr(real, '/') = '\0';
  std::snprintf(path, sizeof path, "%s/%s/%s", real, relative, runtime_name);
  return dlopen(path, RTLD_LAZY);
}

// A search for the runtime's own name could find NVIDIA's, but only gpumock has a core.
void* open_runtime_beside_core() {
  void* core = dlopen("libgpumock_core.so", RTLD_LAZY);
  char folder[PATH_MAX];
  char path[2 * PATH_MAX];
  if (!core || dlinfo(core, RTLD_DI_ORIGIN, folder) != 0) return nullptr;
  std::snprintf(path, sizeof path, "%s/%s", folder, runtime_name);
  return dlopen(path, RTLD_LAZY);
}

void* open_runtime_of_command() {
  for (const char* rest = secure_getenv("PATH"); rest && *rest; rest += std::strspn(rest, ":")) {
    const auto length = static_cast<int>(std::strcspn(rest, ":"));
    char command[PATH_MAX];
    std::snprintf(command, sizeof command, "%.*s/gpumock", length, rest);
    if (void* library = open_runtime_near(command, GPUMOCK_COMMAND_TO_FAKES)) return library;
    rest += length;
  }
  return nullptr;
}

void* search_for_runtime() {
  // Under `gpumock run`, and for real drivers, the search path has the right one.
  const char* driver = std::getenv("GPUMOCK_DRIVER");
  const bool searches = std::getenv("GPUMOCK_JOURNAL") || (driver && !std::strcmp(driver, "real"));
  void* library = searches ? dlopen(runtime_name, RTLD_LAZY) : nullptr;
  if (!library) library = open_runtime_beside_core();
  char at_home[2 * PATH_MAX];
  std::snprintf(at_home, sizeof at_home, "%s/%s", GPUMOCK_HOME, runtime_name);
  if (!library && access(at_home, F_OK) != 0) library = open_runtime_of_command();
  return library ? library : dlopen(at_home, RTLD_LAZY);
}

}  // namespace

void* open_shared_runtime() {
  // Every function must go to the same library, even if the program changes its variables.
  static void* opened;
  if (void* known = __atomic_load_n(&opened, __ATOMIC_ACQUIRE)) return known;
  void* library = search_for_runtime();
  __atomic_store_n(&opened, library, __ATOMIC_RELEASE);
  return library;
}

}  // namespace gpumock::cudart
