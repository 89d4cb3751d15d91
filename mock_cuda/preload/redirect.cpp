#include "mock_cuda/preload/redirect.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/os/sonames.hpp"
#include "device_code/cuda/runtime_names.hpp"
#include "mock_cuda/preload/symbol_file.hpp"

namespace gpumock::preload {
namespace {

// jmp *0(%rip), and the address that it reads.
struct [[gnu::packed]] Jump {
  unsigned char instruction[6] = {0xff, 0x25};
  const void* target = nullptr;
};

constexpr size_t function_alignment = 16;

// NVIDIA's runtime opens the driver by name. Few objects open any library, and the files of the
// others stay unread. Only gpumock's own link its core.
bool may_have_runtime(const LoadedObject& object) {
  return object.may_import("dlopen") && !object.may_import("libgpumock_core.so");
}

// The soname of the fake for the file's runtime; null if there is no such runtime.
const char* fake_for(const SymbolFile& file) {
  device_code::RuntimeNames names;
  for (const ElfW(Sym) & symbol : file.symbols()) {
    if (symbol.st_shndx == SHN_UNDEF) continue;
    names.add(file.name_of(symbol), ELF64_ST_BIND(symbol.st_info) == STB_LOCAL);
  }
  const int version = names.major_version();
  return version == 13   ? core::sonames::mock_cudart
         : version == 12 ? core::sonames::mock_cudart_12
                         : nullptr;
}

// By its path, since NVIDIA's library may be loaded under the same name.
void* open_fake(const char* soname) {
  Dl_info own{};
  char folder[PATH_MAX];
  if (dladdr(reinterpret_cast<void*>(&open_fake), &own) == 0 || !realpath(own.dli_fname, folder))
    return nullptr;
  *std::strrchr(folder, '/') = '\0';
  char path[2 * PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%s", folder, soname);
  return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

bool is_function(const ElfW(Sym) & symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

// A few functions are shorter than the jump, which then takes their padding too.
bool has_room_for_jump(const SymbolFile& file, const ElfW(Sym) & function) {
  if (function.st_size >= sizeof(Jump)) return true;
  return function.st_value % function_alignment == 0 &&
         std::ranges::none_of(file.symbols(), [&](const ElfW(Sym) & other) {
           return is_function(other) && other.st_value > function.st_value &&
                  other.st_value < function.st_value + sizeof(Jump);
         });
}

// Calls `visit` with the address of each public function, and that of the fake's. The file's own
// functions and those that nvcc generates may have such names too, but the fake lacks those.
template <typename Visit>
void for_each_public_function(const LoadedObject& object, const SymbolFile& file, void* fake,
                              Visit visit) {
  for (const ElfW(Sym) & symbol : file.symbols()) {
    const std::string_view name = is_function(symbol) ? file.name_of(symbol) : "";
    if (!name.starts_with("cuda") && !name.starts_with("__cuda")) continue;
    const ElfW(Addr) address = object.base + symbol.st_value;
    if (!object.has_code_at(address, sizeof(Jump)) || !has_room_for_jump(file, symbol)) continue;
    if (const void* target = dlsym(fake, file.name_of(symbol))) visit(address, target);
  }
}

bool write_jumps(const LoadedObject& object, const SymbolFile& file, void* fake) {
  ElfW(Addr) first = UINTPTR_MAX;
  ElfW(Addr) end = 0;
  for_each_public_function(object, file, fake, [&](ElfW(Addr) address, const void* /*target*/) {
    first = std::min(first, address);
    end = std::max(end, address + sizeof(Jump));
  });
  if (end == 0) return true;
  first -= first % getpagesize();
  void* pages = reinterpret_cast<void*>(first);
  // They stay executable, for other code on the same pages.
  if (mprotect(pages, end - first, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  for_each_public_function(object, file, fake, [](ElfW(Addr) address, const void* target) {
    *reinterpret_cast<Jump*>(address) = {.target = target};
  });
  mprotect(pages, end - first, PROT_READ | PROT_EXEC);
  return true;
}

void explain_failure(const LoadedObject& object, const char* reason) {
  dprintf(STDERR_FILENO, "gpumock: cannot redirect the CUDA runtime of %s: %s\n",
          object.is_executable() ? program_invocation_name : object.path,
          reason ? reason : std::strerror(errno));
}

}  // namespace

bool has_nvidias_runtime(const LoadedObject& object) {
  return may_have_runtime(object) && fake_for(SymbolFile(object)) != nullptr;
}

void redirect_runtime(const LoadedObject& object) {
  if (!may_have_runtime(object)) return;
  const SymbolFile file(object);
  const char* soname = fake_for(file);
  if (!soname) return;
  void* fake = open_fake(soname);
  if (!fake) return explain_failure(object, dlerror());
  if (!write_jumps(object, file, fake)) explain_failure(object, nullptr);
  // The names that the fake lacks are no error of the program's.
  dlerror();
}

}  // namespace gpumock::preload
