#include "probe/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "probe/answers.hpp"

namespace gpumock::probe {

Library::Library(std::initializer_list<std::string> names) {
  std::string reason = "there is no " + *names.begin();
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (link_map* map = nullptr; handle_ && dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0) {
      say("library", map->l_name);
      return;
    }
    // Otherwise it is there, but is damaged or lacks a library of its own.
    if (const std::string error = dlerror(); !error.starts_with(name + ": cannot open")) {
      reason = fmt::format("{} cannot be loaded: {}", name, error);
    }
  }
  throw Absent(reason);
}

void* Library::find(const char* name) const { return dlsym(handle_, name); }

void* Library::require(const char* name) const {
  if (void* found = find(name)) return found;
  throw std::runtime_error(fmt::format("the library has no {}", name));
}

std::string file_of(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 && found.dli_fname ? found.dli_fname : "";
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        if (*info->dlpi_name != '\0') {
          static_cast<std::vector<std::string>*>(data)->emplace_back(info->dlpi_name);
        }
        return 0;
      },
      &files);
  return files;
}

void check(const char* function, long long code) {
  if (code != 0) throw std::runtime_error(fmt::format("{} returned {}", function, code));
}

}  // namespace gpumock::probe
