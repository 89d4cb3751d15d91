#include "mock_cuda/preload/redirect.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "core/os/sonames.hpp"
#include "device_code/cuda/runtime_names.hpp"
#include "device_code/cuda/vendor_libraries.hpp"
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

// Calls `visit` with the address of each function for whose name `find_target` has one, and that.
template <typename FindTarget, typename Visit>
void for_each_jump(const LoadedObject& object, const SymbolFile& file, FindTarget find_target,
                   Visit visit) {
  for (const ElfW(Sym) & symbol : file.symbols()) {
    const void* target = is_function(symbol) ? find_target(file.name_of(symbol)) : nullptr;
    const ElfW(Addr) address = object.base + symbol.st_value;
    if (target && object.has_code_at(address, sizeof(Jump)) && has_room_for_jump(file, symbol))
      visit(address, target);
  }
}

template <typename FindTarget>
bool write_jumps(const LoadedObject& object, const SymbolFile& file, FindTarget find_target) {
  ElfW(Addr) first = UINTPTR_MAX;
  ElfW(Addr) end = 0;
  for_each_jump(object, file, find_target, [&](ElfW(Addr) address, const void* /*target*/) {
    first = std::min(first, address);
    end = std::max(end, address + sizeof(Jump));
  });
  if (end == 0) return true;
  first -= first % getpagesize();
  void* pages = reinterpret_cast<void*>(first);
  // They stay executable, for other code on the same pages.
  if (mprotect(pages, end - first, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  for_each_jump(object, file, find_target, [](ElfW(Addr) address, const void* target) {
    *reinterpret_cast<Jump*>(address) = {.target = target};
  });
  mprotect(pages, end - first, PROT_READ | PROT_EXEC);
  return true;
}

void explain_failure(const LoadedObject& object) {
  dprintf(STDERR_FILENO, "gpumock: cannot redirect the CUDA functions of %s: %s\n",
          object.is_executable() ? program_invocation_name : object.path, std::strerror(errno));
}

// The file's own functions and those that nvcc generates may have such names too, but the fake
// lacks those.
void redirect_to_fake(const LoadedObject& object, const SymbolFile& file, void* fake,
                      std::initializer_list<std::string_view> prefixes) {
  if (!fake) return;
  const auto find_target = [&](const char* name) {
    const bool is_public = std::ranges::any_of(prefixes, [&](std::string_view prefix) {
      return std::string_view(name).starts_with(prefix);
    });
    return is_public ? dlsym(fake, name) : nullptr;
  };
  if (!write_jumps(object, file, find_target)) explain_failure(object);
  // The names that the fake lacks are no error of the program's.
  dlerror();
}

// NVIDIA's has a version node that is named like the fake's file; null for any other file.
const char* fake_cublas_for(const SymbolFile& file) {
  using namespace core::sonames;
  for (const ElfW(Sym) & symbol : file.symbols()) {
    if (symbol.st_shndx != SHN_ABS) continue;
    for (const char* soname : {mock_cublas, mock_cublas_12, mock_cublas_lt, mock_cublas_lt_12}) {
      if (std::strcmp(file.name_of(symbol), soname) == 0) return soname;
    }
  }
  return nullptr;
}

// The rest of such a library stays as it is, so a program may still load it and ask its version.
void refuse_first_calls(const LoadedObject& object, const SymbolFile& file) {
  using device_code::first_calls;
  const auto is_own = [&](const device_code::FirstCall& call) {
    return call.library.is_in_file(object.path);
  };
  if (std::ranges::none_of(first_calls, is_own)) return;
  void* driver = open_fake(core::sonames::mock_cuda);
  if (!driver) return;
  const auto refusal = reinterpret_cast<void* (*)(size_t)>(dlsym(driver, "gpumock_cuda_refusal"));
  const auto find_target = [&](const char* name) -> void* {
    for (size_t i = 0; i < std::size(first_calls); ++i) {
      if (std::strcmp(first_calls[i].function, name) == 0) return refusal(i);
    }
    return nullptr;
  };
  if (!write_jumps(object, file, find_target)) explain_failure(object);
}

}  // namespace

bool has_nvidias_runtime(const LoadedObject& object) {
  return may_have_runtime(object) && runtime_version_of(SymbolFile(object)) != 0;
}

void redirect_runtime(const LoadedObject& object) {
  if (!may_have_runtime(object)) return;
  const SymbolFile file(object);
  if (const int version = runtime_version_of(file); version != 0)
    redirect_to_fake(object, file, open_fake_runtime(version), {"cuda", "__cuda"});
  if (const char* soname = fake_cublas_for(file))
    redirect_to_fake(object, file, open_fake(soname), {"cublas"});
  refuse_first_calls(object, file);
}

}  // namespace gpumock::preload
