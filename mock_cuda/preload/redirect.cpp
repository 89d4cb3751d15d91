#include "mock_cuda/preload/redirect.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "device_code/cuda/runtime_names.hpp"
#include "mock_cuda/preload/fake_runtime.hpp"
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

// 0 if it has none that can be redirected.
int runtime_version_of(const SymbolFile& file) {
  device_code::RuntimeNames names;
  for (const ElfW(Sym) & symbol : file.symbols()) {
    if (symbol.st_shndx == SHN_UNDEF) continue;
    names.add(file.name_of(symbol), ELF64_ST_BIND(symbol.st_info) == STB_LOCAL);
  }
  return names.major_version();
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

}  // namespace

bool has_nvidias_runtime(const LoadedObject& object) {
  return may_have_runtime(object) && runtime_version_of(SymbolFile(object)) != 0;
}

void redirect_runtime(const LoadedObject& object) {
  if (!may_have_runtime(object)) return;
  const SymbolFile file(object);
  const int version = runtime_version_of(file);
  void* fake = version != 0 ? open_fake_runtime(version) : nullptr;
  if (!fake) return;
  if (!write_jumps(object, file, fake)) {
    dprintf(STDERR_FILENO, "gpumock: cannot redirect the CUDA runtime of %s: %s\n",
            object.is_executable() ? program_invocation_name : object.path, std::strerror(errno));
  }
  // The names that the fake lacks are no error of the program's.
  dlerror();
}

}  // namespace gpumock::preload
