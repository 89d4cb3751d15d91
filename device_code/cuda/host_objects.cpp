#include "device_code/cuda/host_objects.hpp"

#include <ar.h>

#include <algorithm>
#include <charconv>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/fatbin.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::cuda {

std::vector<Bytes> fatbins_in_object(Bytes object) {
  if (!is_elf(object)) refuse(codes::unknown, "the input is not an ELF object file");
  const ElfFile elf(object);
  const ElfSection* section = elf.find("__nv_relfatbin");
  std::vector<Bytes> fatbins;
  Bytes rest = section != nullptr ? elf.contents(*section) : Bytes{};
  while (fatbin::is_fatbin(rest)) {
    const auto header = read_at<fatbin::Header>(rest, 0, "the fatbin's header");
    const Bytes content = slice(rest, sizeof(header), header.content_bytes, "the fatbin");
    fatbins.push_back(rest.first(sizeof(header) + content.size()));
    rest = rest.subspan(fatbins.back().size());
    rest = rest.subspan(std::min(as_text(rest).find_first_not_of('\0'), rest.size()));
  }
  return fatbins;
}

std::vector<Bytes> fatbins_in_archive(Bytes archive) {
  if (!as_text(archive).starts_with(ARMAG))
    refuse(codes::unknown, "the input is not a static library");
  std::vector<Bytes> fatbins;
  for (std::size_t at = SARMAG; at < archive.size();) {
    const auto header = read_at<ar_hdr>(archive, at, "a library member's header");
    std::uint64_t size = 0;
    if (std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size).ec !=
        std::errc{})
      refuse(codes::unknown, "the library's member at offset {} has no size", at);
    const Bytes member = slice(archive, at + sizeof(header), size, "a library member");
    at += sizeof(header) + core::round_up(size, 2);
    if (!is_elf(member)) continue;  // the library's index, or its table of names
    for (const Bytes found : fatbins_in_object(member)) fatbins.push_back(found);
  }
  return fatbins;
}

}  // namespace gpumock::device_code::cuda
