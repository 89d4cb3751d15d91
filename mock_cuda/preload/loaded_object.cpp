#include "mock_cuda/preload/loaded_object.hpp"

#include <algorithm>
#include <cstring>

namespace gpumock::preload {

ElfW(Xword) LoadedObject::dynamic_value(ElfW(Sxword) tag) const {
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) return 0;
  for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

void* LoadedObject::dynamic_table(ElfW(Sxword) tag) const {
  const ElfW(Addr) address = dynamic_value(tag);
  // The dynamic linker has added the base, unless the section is read-only.
  return reinterpret_cast<void*>(address != 0 && address < base ? address + base : address);
}

bool LoadedObject::may_import(const char* name) const {
  const void* names = dynamic_table(DT_STRTAB);
  return names && memmem(names, dynamic_value(DT_STRSZ), name, std::strlen(name) + 1) != nullptr;
}

bool LoadedObject::has_code_at(ElfW(Addr) address, size_t size) const {
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    const ElfW(Addr) offset = address - base - segment.p_vaddr;
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && offset < segment.p_memsz &&
           size <= segment.p_memsz - offset;
  });
}

}  // namespace gpumock::preload
