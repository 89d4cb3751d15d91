// Drivers are given an image by its address alone, so its end is found from its own headers.
#pragma once

#include <initializer_list>

#include "device_code/bytes.hpp"

namespace gpumock::device_code {

using ReadableTest = bool (*)(const void*, std::size_t);

// The part of an image that is known to be readable.
class ReadablePrefix {
 public:
  // A header that claims more than this is garbage.
  static constexpr std::uint64_t max_bytes = std::uint64_t{1} << 32;

  ReadablePrefix(const void* start, ReadableTest is_readable)
      : start_(static_cast<const std::byte*>(start)), is_readable_(is_readable) {}

  Bytes bytes() const { return {start_, size_}; }

  // Grows to include a range, or as far towards it as the memory goes.
  bool cover(std::uint64_t offset, std::uint64_t size);
  // Grows to include an ELF file. Sections of the listed types take no room in it.
  void cover_elf(std::initializer_list<std::uint32_t> types_without_data = {});
  // The text before the first NUL, of at most `limit` bytes. No byte after the NUL is read.
  Bytes text(std::size_t limit) const;

  template <class T>
  bool read(std::uint64_t offset, T& value) {
    if (!cover(offset, sizeof(T))) return false;
    std::memcpy(&value, start_ + offset, sizeof(T));
    return true;
  }

 private:
  const std::byte* start_;
  ReadableTest is_readable_;
  std::size_t size_ = 0;
};

}  // namespace gpumock::device_code
