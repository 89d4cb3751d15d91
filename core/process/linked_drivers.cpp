#include "core/process/linked_drivers.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/os/layers.hpp"
#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

void prepend_to_variable(const char* name, const std::string& item) {
  const std::string others = variable_text(name);
  if (others == item || others.starts_with(item + ":")) return;
  setenv(name, (others.empty() ? item : item + ":" + others).c_str(), 1);
}

// A sanitizer's runtime that the user preloads must stay first.
void preload_last(const std::string& library) {
  const std::string others = variable_text("LD_PRELOAD");
  if (others.find(base_name(library)) != std::string::npos) return;
  setenv("LD_PRELOAD", (others.empty() ? library : others + ":" + library).c_str(), 1);
}

void let_address_sanitizer_start_behind_preloads() {
  const std::string option = "verify_asan_link_order=0";
  if (variable_text("ASAN_OPTIONS").find(option) == std::string::npos)
    prepend_to_variable("ASAN_OPTIONS", option);
}

bool is_real_driver(const std::filesystem::path& path, const std::string& name) {
  std::error_code error;
  return base_name(path.native()) == name && path.parent_path().filename() != "stubs" &&
         std::filesystem::exists(path, error) &&
         !std::filesystem::equivalent(path, fake_driver(name), error) &&
         !std::filesystem::equivalent(path, cuda_layer_path(), error);
}

// dlopen cannot search it here: it would answer with the library that is loaded.
std::vector<std::string> libraries_in_linkers_cache() {
  std::vector<std::string> paths;
  if (std::FILE* cache = popen("/sbin/ldconfig -p 2>/dev/null", "re")) {
    for (char line[1024]; std::fgets(line, sizeof line, cache);) {
      const auto halves = split(line, '>');
      if (halves.size() == 2 && halves[0].find("64") != std::string::npos)
        paths.push_back(halves[1]);
    }
    pclose(cache);
  }
  return paths;
}

// Unlike DT_RUNPATH, the older DT_RPATH comes before LD_LIBRARY_PATH.
bool has_overriding_search_path(const std::string& program, const std::string& name) {
  const int file = open(program.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  elf_version(EV_CURRENT);
  Elf* elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  bool found = false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC) continue;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(section, nullptr), i, &entry); ++i) {
      const char* list =
          entry.d_tag == DT_RPATH ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
      for (std::string folder : split(list ? list : "", ':')) {
        std::error_code error;
        if (folder.starts_with("$ORIGIN")) {
          folder.replace(0, std::string_view("$ORIGIN").size(),
                         std::filesystem::canonical(program, error).parent_path());
        }
        found = found || std::filesystem::exists(std::filesystem::path(folder) / name, error);
      }
    }
  }
  elf_end(elf);
  close(file);
  return found;
}

// LD_PRELOAD splits at blanks. Each fake has a second name, which only its own folder answers to.
std::string name_to_preload(const std::string& library) {
  const std::string second_name = "preload-" + std::string(base_name(library));
  std::error_code error;
  const bool needs_it = library.find(' ') != std::string::npos &&
                        std::filesystem::equivalent(library, fake_driver(second_name), error);
  return needs_it ? second_name : library;
}

}  // namespace

std::string fake_driver(const std::string& name) {
  const std::string path = fakes_folder() + "/" + name;
  return access(path.c_str(), F_OK) == 0 ? path : "";
}

std::string loaded_driver(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  link_map* map = nullptr;
  return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

std::string installed_driver(const std::string& name) {
  std::vector<std::string> candidates = split(variable_text("LD_LIBRARY_PATH"), ':');
  for (std::string& folder : candidates) folder += "/" + name;
  static const auto& cached = *new std::vector<std::string>(libraries_in_linkers_cache());
  candidates.insert(candidates.end(), cached.begin(), cached.end());
  // A CUDA toolkit is often on no search path.
  for (const std::string& toolkit : {variable_text("CUDA_HOME"), std::string("/usr/local/cuda")}) {
    if (!toolkit.empty()) candidates.push_back(std::filesystem::path(toolkit) / "lib64" / name);
  }
  for (const std::string& candidate : candidates) {
    if (is_real_driver(candidate, name)) return candidate;
  }
  return {};
}

std::string prepare_cuda_layer() {
  if (access(cuda_layer_path().c_str(), F_OK) != 0) return {};
  if (variable_text(real_cuda_variable).empty()) {
    const std::string driver = installed_driver(sonames::mock_cuda);
    if (driver.empty()) return {};
    setenv(real_cuda_variable, driver.c_str(), 1);
  }
  return cuda_layer_path();
}

std::string prepare_opencl_front(const std::string& loader) {
  std::error_code error;
  if (loader.empty() || !std::filesystem::exists(opencl_front_path(), error) ||
      std::filesystem::equivalent(loader, opencl_front_path(), error))
    return {};
  std::ostringstream code;
  code << std::ifstream(loader).rdbuf();
  if (code.view().find("OPENCL_LAYERS") != std::string_view::npos) return {};
  setenv(real_opencl_variable, loader.c_str(), 1);
  return opencl_front_path();
}

void prefer_driver(const std::string& library, const std::string& program) {
  prepend_to_variable("LD_LIBRARY_PATH", std::filesystem::path(library).parent_path());
  // Preloading beats every search path, but it also pulls the system's C++ library into each child
  // process ahead of its own, so it is the last resort.
  if (!has_overriding_search_path(program, std::string(base_name(library)))) return;
  prepend_to_variable("LD_PRELOAD", name_to_preload(library));
  let_address_sanitizer_start_behind_preloads();
}

void prefer_fake_drivers(const std::string& program) {
  // <gpumock/pool.h> looks for core there too.
  prepend_to_variable("LD_LIBRARY_PATH", fakes_folder());
  for (const char* name : sonames::linked_drivers) {
    if (const std::string fake = fake_driver(name); !fake.empty()) prefer_driver(fake, program);
  }
  const std::string redirector = fake_driver(sonames::cuda_preload);
  if (redirector.empty()) return;
  // LD_PRELOAD splits at blanks, and the search path has the folder too.
  preload_last(redirector.find(' ') == std::string::npos ? redirector : sonames::cuda_preload);
  let_address_sanitizer_start_behind_preloads();
}

}  // namespace gpumock::core
