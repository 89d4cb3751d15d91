#include "mock_cuda/preload/loaded_object.hpp"

#include <algorithm>
#include <cstring>

namespace gpumock::preload {

bool LoadedObject::may_import(const char* name) const {
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) return false;
  ElfW(Addr) names = 0;
  size_t size = 0;
  for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The dynamic linker has added the base, unless the section is read-only.
  if (names < base) names += base;
  return memmem(reinterpret_cast<const void*>(names), size, name, std::strlen(name) + 1) != nullptr;
}

bool LoadedObject::has_code_at(ElfW(Addr) address, size_t size) const {
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    const ElfW(Addr) offset = address - base - segment.p_vaddr;
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && offset < segment.p_memsz &&
           size <= segment.p_memsz - offset;
  });
}

}  // namespace gpumock::preload
