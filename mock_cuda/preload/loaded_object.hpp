// An executable or a library in this process.
#pragma once

#include <link.h>

#include <optional>
#include <span>

namespace gpumock::preload {

struct LoadedObject {
  // From its dynamic section: 0, or null, if that lacks the tag.
  ElfW(Xword) dynamic_value(ElfW(Sxword) tag) const;
  void* dynamic_table(ElfW(Sxword) tag) const;
  // Whether the name of one of its dynamic symbols or needed libraries ends so. It reads no file.
  bool may_import(const char* name) const;
  bool has_code_at(ElfW(Addr) address, size_t size) const;
  bool is_executable() const { return *path == '\0'; }

  const char* path = "";
  ElfW(Addr) base = 0;
  std::span<const ElfW(Phdr)> segments;
};

// Stops at the first for which `is_wanted` holds. The executable comes first. `is_wanted` runs
// under a lock of the dynamic linker's, and must not load a library.
template <typename Predicate>
std::optional<LoadedObject> find_loaded_object(Predicate is_wanted) {
  struct Search {
    Predicate& is_wanted;
    std::optional<LoadedObject> found;
  } search{is_wanted, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& [wants, found] = *static_cast<Search*>(data);
        const LoadedObject object{
            info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
        if (wants(object)) found = object;
        return found ? 1 : 0;
      },
      &search);
  return search.found;
}

}  // namespace gpumock::preload
