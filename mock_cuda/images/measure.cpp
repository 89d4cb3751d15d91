// Finds the end of an image that is given by its address alone.
#include <algorithm>

#include "mock_cuda/images/elf_file.hpp"
#include "mock_cuda/images/fatbin.hpp"

namespace gpumock::cuda::images {
namespace {

// The part of an image that is known to be readable.
class Extent {
 public:
  Extent(const void* start, bool (*is_readable)(const void*, std::size_t))
      : start_(static_cast<const std::byte*>(start)), is_readable_(is_readable) {}

  Bytes bytes() const { return {start_, size_}; }

  // Grows to include a range, or as far towards it as the memory goes.
  bool cover(std::uint64_t offset, std::uint64_t size) {
    if (offset > kMaxImageBytes || size > kMaxImageBytes - offset) return false;
    const std::size_t end = offset + size;
    for (std::size_t step = kPageBytes; size_ < end && step > 0;) {
      step = std::min(step, end - size_);
      const bool is_readable = is_readable_(start_ + size_, step);
      if (is_readable) size_ += step;
      step = is_readable ? step * 2 : step / 2;
    }
    return size_ >= end;
  }

  // The text before the first NUL, of at most `limit` bytes. No byte after the NUL is read.
  Bytes text(std::size_t limit) {
    for (std::size_t length = 0;;) {
      const bool has_more = cover(length, kPageBytes);
      const std::size_t end = std::min(size_, limit);
      while (length < end && start_[length] != std::byte{0}) ++length;
      if (length < size_ || !has_more) return {start_, length};
    }
  }

  template <class T>
  bool read(std::uint64_t offset, T& value) {
    if (!cover(offset, sizeof(T))) return false;
    std::memcpy(&value, start_ + offset, sizeof(T));
    return true;
  }

  // A header that claims more than this is garbage.
  static constexpr std::uint64_t kMaxImageBytes = std::uint64_t{1} << 32;

 private:
  static constexpr std::size_t kPageBytes = 4096;

  const std::byte* start_;
  bool (*is_readable_)(const void*, std::size_t);
  std::size_t size_ = 0;
};

// None of the magic numbers has a zero byte, so a short text is not read past its end.
Bytes magic_number(Extent memory) { return memory.text(4); }

void cover_elf(Extent& extent) {
  Elf64_Ehdr header;
  if (!extent.read(0, header) || header.e_shentsize != sizeof(Elf64_Shdr)) return;
  // What follows a truncated image is unlikely to pass for the null section.
  Elf64_Shdr section;
  if (!extent.read(header.e_shoff, section) || section.sh_type != SHT_NULL ||
      section.sh_offset != 0)
    return;
  const std::uint64_t count =
      header.e_shnum != 0 ? header.e_shnum : static_cast<std::uint32_t>(section.sh_size);
  for (std::uint64_t i = 1; i < count; ++i) {
    if (!extent.read(header.e_shoff + i * sizeof(section), section)) return;
    // Relocatable cubins have section types of their own for memory that takes no room in the file.
    const bool has_no_data = section.sh_type == SHT_NOBITS || section.sh_type == SHT_LOPROC + 7 ||
                             section.sh_type == SHT_LOPROC + 9 ||
                             section.sh_type == SHT_LOPROC + 10;
    if (!has_no_data && !extent.cover(section.sh_offset, section.sh_size)) return;
  }
  if (header.e_phnum != 0) extent.cover(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
}

}  // namespace

Bytes measure(const void* image, bool (*is_readable)(const void*, std::size_t)) {
  Extent extent(image, is_readable);
  const Bytes magic = magic_number(extent);
  if (is_elf(magic)) {
    cover_elf(extent);
  } else if (fatbin::is_fatbin(magic)) {
    fatbin::Header header;
    if (extent.read(0, header)) extent.cover(header.header_bytes, header.content_bytes);
  } else {
    return extent.text(Extent::kMaxImageBytes);
  }
  return extent.bytes();
}

const void* unwrap(const void* image, bool (*is_readable)(const void*, std::size_t)) {
  Extent extent(image, is_readable);
  fatbin::Wrapper wrapper;
  if (!fatbin::is_wrapper(magic_number(extent)) || !extent.read(0, wrapper)) return image;
  return wrapper.fatbin != nullptr ? wrapper.fatbin : image;
}

}  // namespace gpumock::cuda::images
