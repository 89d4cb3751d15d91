#include "mock_cuda/preload/symbol_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace gpumock::preload {

// Empty unless all of it lies in the file.
template <typename T>
std::span<const T> SymbolFile::array_at(size_t offset, size_t count) const {
  if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(T) ||
      offset % alignof(T) != 0)
    return {};
  return {reinterpret_cast<const T*>(bytes_.data() + offset), count};
}

SymbolFile::SymbolFile(const LoadedObject& object) {
  // /proc/self/exe is the dynamic linker if that was run as a command.
  const bool is_mapped = object.is_executable()
                             ? map_if_it_holds("/proc/self/exe", object) ||
                                   map_if_it_holds(program_invocation_name, object)
                             : map_if_it_holds(object.path, object);
  if (is_mapped) find_table();
}

bool SymbolFile::map_if_it_holds(const char* path, const LoadedObject& object) {
  unmap();
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  struct stat status {};
  const size_t size = fstat(file, &status) == 0 ? status.st_size : 0;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (start == MAP_FAILED) return false;
  bytes_ = {static_cast<const char*>(start), size};

  const auto header = array_at<ElfW(Ehdr)>(0, 1);
  if (header.empty()) return false;
  const auto segments = array_at<ElfW(Phdr)>(header[0].e_phoff, header[0].e_phnum);
  return segments.size() == object.segments.size() &&
         std::memcmp(segments.data(), object.segments.data(), segments.size_bytes()) == 0;
}

void SymbolFile::unmap() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  bytes_ = {};
}

void SymbolFile::find_table() {
  const ElfW(Ehdr)& header = array_at<ElfW(Ehdr)>(0, 1)[0];
  const auto sections = array_at<ElfW(Shdr)>(header.e_shoff, header.e_shnum);
  auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (table == sections.end())
    table = std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  const ElfW(Shdr)& names = sections[table->sh_link];
  names_ = array_at<char>(names.sh_offset, names.sh_size);
  if (names_.empty() || names_.back() != '\0') return;
  symbols_ = array_at<ElfW(Sym)>(table->sh_offset, table->sh_size / sizeof(ElfW(Sym)));
}

}  // namespace gpumock::preload
