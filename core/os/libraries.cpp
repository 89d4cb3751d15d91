#include "core/os/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <map>
#include <span>

#include "core/os/layers.hpp"
#include "core/os/sonames.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct LibrariesByName : std::map<std::pair<std::string, std::string>, Library> {};

std::string real_path(const char* path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) ? resolved : path;
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

// The loader's name for a library may be relative to a folder that the program has since left.
std::string file_mapped_at(std::uintptr_t address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t start = std::strtoull(line.c_str(), &rest, 16);
    if (address < start || address >= std::strtoull(rest + 1, nullptr, 16)) continue;
    return line.substr(std::min(line.find('/'), line.size()));
  }
  return {};
}

std::string build_id_of(const dl_phdr_info& library) {
  for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr);
    const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const std::size_t contents = round_up(at + sizeof note + note.n_namesz, alignment);
      if (!fits_within(contents, note.n_descsz, segment.p_memsz)) break;
      const std::string_view owner(notes + at + sizeof note, note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU"))
        return {notes + contents, note.n_descsz};
      at = round_up(contents + note.n_descsz, alignment);
    }
  }
  return {};
}

bool is_vendors_driver(std::string_view path) {
  constexpr std::string_view names[] = {"libcuda.so",  "libnvidia-", "libpocl",       "libigdrcl",
                                        "libintelocl", "libamdocl",  "libMesaOpenCL", "libRusticl"};
  return std::ranges::any_of(names, [&](auto name) { return base_name(path).starts_with(name); });
}

const Library& library_loaded_as(const dl_phdr_info& info, std::uintptr_t address) {
  const std::string_view name = info.dlpi_name;
  const std::pair<std::string, std::string> key{name, build_id_of(info)};
  auto& known = immortal<LibrariesByName>();
  if (const auto found = known.find(key); found != known.end()) return found->second;
  std::string path = name.empty() || name.starts_with('/') ? "" : file_mapped_at(address);
  if (path.empty()) path = real_path(name.empty() ? "/proc/self/exe" : name.data());
  const bool is_ours = !name.empty() && folder_of(path) == fakes_folder();
  return known
      .emplace(key,
               Library{path, is_ours || is_loader(path) || is_vendors_driver(path), key.second})
      .first->second;
}

// The path that core was opened by may be relative, so it is resolved before any chdir.
[[gnu::constructor]] void remember_fakes_folder() { fakes_folder(); }

}  // namespace

bool has_mapped(const dl_phdr_info& library, std::uintptr_t address) {
  return std::ranges::any_of(
      std::span(library.dlpi_phdr, library.dlpi_phnum), [&](const auto& segment) {
        return segment.p_type == PT_LOAD &&
               address - library.dlpi_addr - segment.p_vaddr < segment.p_memsz;
      });
}

bool is_loader(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("libOpenCL") || name.starts_with("libze_loader") ||
         name.starts_with("libze_validation_layer") || name.starts_with("libze_tracing_layer");
}

std::uint64_t unload_count() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        *static_cast<std::uint64_t*>(data) = info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

CodeAddress locate_code(const void* address) {
  // dladdr would wait for the lock that dlopen holds while it runs constructors.
  CodeAddress place{nullptr, reinterpret_cast<std::uintptr_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        auto& result = *static_cast<CodeAddress*>(data);
        if (!has_mapped(*info, result.offset)) return 0;
        result = {&library_loaded_as(*info, result.offset), result.offset - info->dlpi_addr};
        return 1;
      },
      &place);
  return place;
}

bool may_be_unloaded(const void* address) {
  const Library* library = locate_code(address).library;
  if (library && library->is_driver_side) return false;
  // Whatever dlopen has loaded comes after the dynamic linker itself.
  constexpr int came_with_program = 1;
  constexpr int came_later = 2;
  return came_with_program != dl_iterate_phdr(
                                  [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
                                    if (has_mapped(*info, reinterpret_cast<std::uintptr_t>(data)))
                                      return came_with_program;
                                    return info->dlpi_addr == _r_debug.r_ldbase ? came_later : 0;
                                  },
                                  const_cast<void*>(address));
}

const std::string& fakes_folder() {
  struct Folder {
    Folder() {
      Dl_info info{};
      dladdr(reinterpret_cast<void*>(&remember_fakes_folder), &info);
      path = folder_of(real_path(info.dli_fname));
    }
    std::string path;
  };
  return immortal<Folder>().path;
}

std::string fake_opencl_path() { return fakes_folder() + "/" + sonames::mock_opencl; }

bool wants_real_drivers() {
  const char* driver = std::getenv("GPUMOCK_DRIVER");
  return driver && trim(driver) == "real";
}

void load_fakes() {
  // A build may have left any out. Once loaded, each answers for every later library of its name.
  std::vector<std::string> paths;
  const std::string opencl =
      wants_real_drivers() || is_opencl_layer_selected() ? opencl_layer_path() : fake_opencl_path();
  if (access(opencl.c_str(), F_OK) == 0) paths.push_back(opencl);
  if (wants_real_drivers() && !variable_text(real_cuda_variable).empty() &&
      access(cuda_layer_path().c_str(), F_OK) == 0)
    paths.push_back(cuda_layer_path());
  std::vector<const char*> names{sonames::mock_level_zero};
  std::ranges::copy(sonames::linked_drivers, std::back_inserter(names));
  for (const char* name : names) {
    const std::string path = fakes_folder() + "/" + name;
    if (!wants_real_drivers() && access(path.c_str(), F_OK) == 0) paths.push_back(path);
  }
  for (const std::string& path : paths) {
    if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      throw InputError(fmt::format("cannot load a fake driver: {}", dlerror()));
    }
  }
}

}  // namespace gpumock::core
