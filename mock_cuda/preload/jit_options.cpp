#include "mock_cuda/preload/jit_options.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace gpumock::preload {
namespace {

// The shape of both nvrtcCompileProgram and nvJitLinkCreate.
using TakesOptions = int (*)(void* handle, int count, const char* const* options);

// nvJitLink has a name for each of its minor versions, and a process may have several libraries.
constexpr size_t most_wrapped_functions = 64;

struct WrappedFunction {
  const ElfW(Sym) * symbol;
  TakesOptions original;
};
std::array<WrappedFunction, most_wrapped_functions> wrapped_functions{};

bool takes_options(std::string_view name) {
  return name == "nvrtcCompileProgram" || name == "nvJitLinkCreate" ||
         name.starts_with("__nvJitLinkCreate_");
}

bool makes_cubin_without_ptx(std::span<const char* const> options) {
  constexpr std::string_view settled[] = {"-lineinfo", "--generate-line-info", "-G",
                                          "-g",        "--device-debug",       "-ptx"};
  bool names_real_architecture = false;
  for (const char* option : options) {
    if (!option || std::ranges::count(settled, option) != 0) return false;
    const std::string_view text = option;
    names_real_architecture |= text.starts_with("sm_") || text.starts_with("-arch=sm_") ||
                               text.starts_with("--gpu-architecture=sm_");
  }
  return names_real_architecture;
}

int call_with_line_information(TakesOptions original, void* handle, int count,
                               const char* const* options) {
  const bool adds_it = std::getenv("GPUMOCK_PTX_ARCHITECTURE") && options && count > 0 &&
                       makes_cubin_without_ptx({options, static_cast<size_t>(count)});
  auto* more = static_cast<const char**>(adds_it ? std::calloc(count + 1, sizeof(char*)) : nullptr);
  if (!more) return original(handle, count, options);
  *std::copy_n(options, count, more) = "-lineinfo";
  const int result = original(handle, count + 1, more);
  std::free(static_cast<void*>(more));
  return result;
}

template <size_t Index>
int wrapper(void* handle, int count, const char* const* options) {
  return call_with_line_information(wrapped_functions[Index].original, handle, count, options);
}

constexpr auto wrappers = []<size_t... Index>(std::index_sequence<Index...> /*all*/) {
  return std::array<TakesOptions, sizeof...(Index)>{wrapper<Index>...};
}
(std::make_index_sequence<most_wrapped_functions>());

int protection_at(const LoadedObject& object, ElfW(Addr) address) {
  int protection = PROT_READ;
  for (const ElfW(Phdr) & segment : object.segments) {
    const ElfW(Addr) start = object.base + segment.p_vaddr;
    const ElfW(Addr) end = start + segment.p_memsz;
    if (address < start || address >= end) continue;
    // Only its whole pages become read-only.
    if (segment.p_type == PT_GNU_RELRO && address < end - end % getpagesize()) return PROT_READ;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) protection |= PROT_WRITE;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) protection |= PROT_EXEC;
  }
  return protection;
}

// Where the system forbids it, a launch will say that its kernel has no PTX.
void overwrite(const LoadedObject& object, ElfW(Addr) & word, ElfW(Addr) value) {
  const auto address = reinterpret_cast<ElfW(Addr)>(&word);
  void* page = reinterpret_cast<void*>(address - address % getpagesize());
  const int protection = protection_at(object, address);
  if (mprotect(page, getpagesize(), protection | PROT_WRITE) != 0) return;
  word = value;
  mprotect(page, getpagesize(), protection);
}

// Only a hash table tells it. In GNU's, the last chain ends with the last symbol.
size_t count_of_dynamic_symbols(const LoadedObject& object) {
  if (const auto* old = static_cast<const uint32_t*>(object.dynamic_table(DT_HASH))) return old[1];
  const auto* table = static_cast<const uint32_t*>(object.dynamic_table(DT_GNU_HASH));
  if (!table) return 0;
  const uint32_t first_hashed = table[1];
  const std::span buckets(table + 4 + size_t{2} * table[2], table[0]);
  uint32_t last = buckets.empty() ? 0 : std::ranges::max(buckets);
  if (last < first_hashed) return first_hashed;
  while ((buckets.data()[buckets.size() + last - first_hashed] & 1) == 0) ++last;
  return last + 1;
}

// For dlsym, and for references that are bound from now on.
void wrap_definitions(const LoadedObject& object) {
  auto* symbols = static_cast<ElfW(Sym)*>(object.dynamic_table(DT_SYMTAB));
  const auto* names = static_cast<const char*>(object.dynamic_table(DT_STRTAB));
  for (ElfW(Sym) & symbol : std::span(symbols, count_of_dynamic_symbols(object))) {
    if (symbol.st_shndx == SHN_UNDEF || !takes_options(names + symbol.st_name)) continue;
    // A library that is loaded again mostly gets its old place.
    const auto function = std::ranges::find_if(wrapped_functions, [&](const WrappedFunction& each) {
      return !each.symbol || each.symbol == &symbol;
    });
    if (function == wrapped_functions.end()) return;
    *function = {&symbol, reinterpret_cast<TakesOptions>(object.base + symbol.st_value)};
    const auto target =
        reinterpret_cast<ElfW(Addr)>(wrappers[function - wrapped_functions.begin()]);
    overwrite(object, symbol.st_value, target - object.base);
  }
}

// For those that were bound as the object was loaded, which may be before the library was wrapped.
void wrap_references(const LoadedObject& object) {
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    for (const ElfW(Rela) & relocation :
         std::span(static_cast<const ElfW(Rela)*>(object.dynamic_table(table)),
                   object.dynamic_value(size) / sizeof(ElfW(Rela)))) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      auto& slot = *reinterpret_cast<ElfW(Addr)*>(object.base + relocation.r_offset);
      const auto function = std::ranges::find(
          wrapped_functions, reinterpret_cast<TakesOptions>(slot), &WrappedFunction::original);
      if (slot == 0 || function == wrapped_functions.end()) continue;
      overwrite(object, slot,
                reinterpret_cast<ElfW(Addr)>(wrappers[function - wrapped_functions.begin()]));
    }
  }
}

}  // namespace

void keep_ptx_in_jit_compilers(const LoadedObject& object) {
  const char* slash = std::strrchr(object.path, '/');
  const std::string_view file = slash ? slash + 1 : object.path;
  if (file.starts_with("libnvrtc") || file.starts_with("libnvJitLink")) {
    wrap_definitions(object);
  } else if (wrapped_functions[0].symbol) {
    wrap_references(object);
  }
}

}  // namespace gpumock::preload
