#include "device_code/readable_prefix.hpp"

#include <elf.h>

#include <algorithm>

namespace gpumock::device_code {
namespace {

constexpr std::size_t first_probe_bytes = 4096;

}  // namespace

bool ReadablePrefix::cover(std::uint64_t offset, std::uint64_t size) {
  if (offset > max_bytes || size > max_bytes - offset) return false;
  const std::size_t end = offset + size;
  for (std::size_t step = first_probe_bytes; size_ < end && step > 0;) {
    step = std::min(step, end - size_);
    const bool is_readable = is_readable_(start_ + size_, step);
    if (is_readable) size_ += step;
    step = is_readable ? step * 2 : step / 2;
  }
  return size_ >= end;
}

void ReadablePrefix::cover_elf(std::initializer_list<std::uint32_t> types_without_data) {
  Elf64_Ehdr header;
  if (!read(0, header) || header.e_shentsize != sizeof(Elf64_Shdr)) return;
  // What follows a truncated image is unlikely to pass for the null section.
  Elf64_Shdr section;
  if (!read(header.e_shoff, section) || section.sh_type != SHT_NULL || section.sh_offset != 0)
    return;
  const std::uint64_t count =
      header.e_shnum != 0 ? header.e_shnum : static_cast<std::uint32_t>(section.sh_size);
  for (std::uint64_t i = 1; i < count; ++i) {
    if (!read(header.e_shoff + i * sizeof(section), section)) return;
    const bool has_data = section.sh_type != SHT_NOBITS &&
                          std::ranges::count(types_without_data, section.sh_type) == 0;
    if (has_data && !cover(section.sh_offset, section.sh_size)) return;
  }
  if (header.e_phnum != 0) cover(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
}

Bytes ReadablePrefix::text(std::size_t limit) const {
  ReadablePrefix probe = *this;
  for (std::size_t length = 0;;) {
    const bool has_more = probe.cover(length, first_probe_bytes);
    const std::size_t end = std::min(probe.size_, limit);
    while (length < end && start_[length] != std::byte{0}) ++length;
    if (length < probe.size_ || !has_more) return {start_, length};
  }
}

}  // namespace gpumock::device_code
