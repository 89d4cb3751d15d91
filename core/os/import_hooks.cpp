#include "core/os/import_hooks.hpp"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "core/os/guarded_access.hpp"
#include "core/os/libraries.hpp"

namespace gpumock::core {
namespace {

#if defined(__x86_64__)
constexpr unsigned import_relocations[] = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#elif defined(__aarch64__)
constexpr unsigned import_relocations[] = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#else
constexpr unsigned import_relocations[] = {UINT32_MAX};
#endif

class ImportTable {
 public:
  explicit ImportTable(const dl_phdr_info& library) : library_(library) {
    for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      if (segment.p_type == PT_DYNAMIC)
        dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(library.dlpi_addr + segment.p_vaddr);
    }
  }

  void apply(std::span<const ImportHook> hooks) const {
    if (!dynamic_ || value(DT_SYMTAB) == 0) return;
    const Library* library = locate_code(dynamic_).library;
    if (!library || library->is_driver_side) return;
    apply(hooks, relocations(DT_JMPREL, DT_PLTRELSZ));
    const auto others = relocations(DT_RELA, DT_RELASZ);
    apply(hooks, others.subspan(std::min<std::size_t>(value(DT_RELACOUNT), others.size())));
  }

 private:
  std::uintptr_t value(ElfW(Sxword) tag) const {
    const ElfW(Dyn)* entry = dynamic_;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  // The dynamic linker has made some libraries' addresses absolute, and not others'.
  template <typename T>
  const T* table(ElfW(Sxword) tag) const {
    const std::uintptr_t address = value(tag);
    return reinterpret_cast<const T*>(address < library_.dlpi_addr ? address + library_.dlpi_addr
                                                                   : address);
  }

  std::span<const ElfW(Rela)> relocations(ElfW(Sxword) tag, ElfW(Sxword) size_tag) const {
    return {table<ElfW(Rela)>(tag), value(size_tag) / sizeof(ElfW(Rela))};
  }

  void apply(std::span<const ImportHook> hooks, std::span<const ElfW(Rela)> relocations) const {
    const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    for (const ElfW(Rela) & relocation : relocations) {
      if (std::ranges::count(import_relocations, ELF64_R_TYPE(relocation.r_info)) == 0) continue;
      const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      // An import with a value is what the whole process takes for the function, gpumock too.
      if (symbol.st_shndx != SHN_UNDEF || symbol.st_value != 0) continue;
      for (const ImportHook& hook : hooks) {
        if (std::strcmp(hook.name, names + symbol.st_name) == 0)
          rewrite(library_.dlpi_addr + relocation.r_offset, hook);
      }
    }
  }

  // The slot may also be bound to another function of that name, or not be relocated yet.
  void rewrite(std::uintptr_t address, const ImportHook& hook) const {
    auto** slot = reinterpret_cast<void**>(address);
    const bool awaits_first_call = has_mapped(library_, reinterpret_cast<std::uintptr_t>(*slot));
    if (*slot != hook.original && !awaits_first_call) return;
    void* page = reinterpret_cast<void*>(address / page_size() * page_size());
    // A library that another thread is still loading must stay writable.
    const bool is_sealed = is_made_read_only(address) && madvise(page, 1, MADV_POPULATE_WRITE) != 0;
    if (is_sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return;
    *static_cast<void* volatile*>(slot) = hook.replacement;
    if (is_sealed) mprotect(page, 1, PROT_READ);
  }

  bool is_made_read_only(std::uintptr_t address) const {
    const auto page_of = [](std::uintptr_t at) { return at / page_size(); };
    return std::ranges::any_of(
        std::span(library_.dlpi_phdr, library_.dlpi_phnum), [&](const auto& segment) {
          const std::uintptr_t start = library_.dlpi_addr + segment.p_vaddr;
          return segment.p_type == PT_GNU_RELRO && page_of(address) >= page_of(start) &&
                 page_of(address) < page_of(start + segment.p_memsz);
        });
  }

  const dl_phdr_info& library_;
  const ElfW(Dyn) * dynamic_ = nullptr;
};

}  // namespace

void ImportHooks::refresh() {
  struct Visit {
    ImportHooks& self;
    std::uint64_t loads_before;
  } visit{*this, loads_};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        auto& [self, loads_before] = *static_cast<Visit*>(data);
        self.loads_ = library->dlpi_adds;
        if (self.loads_ == loads_before) return 1;
        ImportTable(*library).apply(self.hooks_);
        return 0;
      },
      &visit);
}

}  // namespace gpumock::core
