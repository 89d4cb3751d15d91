// Finds the end of an image that is given by its address alone.
#include "device_code/cuda/fatbin.hpp"
#include "device_code/elf_file.hpp"
#include "device_code/readable_prefix.hpp"

namespace gpumock::device_code::cuda {
namespace {

// None of the magic numbers has a zero byte, so a short text is not read past its end.
Bytes magic_number(const ReadablePrefix& memory) { return memory.text(4); }

}  // namespace

Bytes measure(const void* image, ReadableTest is_readable) {
  ReadablePrefix extent(image, is_readable);
  const Bytes magic = magic_number(extent);
  if (is_elf(magic)) {
    // Relocatable cubins have section types of their own for memory that takes no room in the file.
    extent.cover_elf({SHT_LOPROC + 7, SHT_LOPROC + 9, SHT_LOPROC + 10});
  } else if (fatbin::is_fatbin(magic)) {
    fatbin::Header header;
    if (extent.read(0, header)) extent.cover(header.header_bytes, header.content_bytes);
  } else {
    return extent.text(ReadablePrefix::max_bytes);
  }
  return extent.bytes();
}

std::vector<Bytes> linked_fatbins(const void* image, ReadableTest is_readable) {
  ReadablePrefix extent(image, is_readable);
  fatbin::Wrapper wrapper;
  std::vector<Bytes> found;
  if (!fatbin::is_wrapper(magic_number(extent)) || !extent.read(0, wrapper) || wrapper.version != 2)
    return found;
  ReadablePrefix list(wrapper.linked_fatbins, is_readable);
  for (const void* next = nullptr; list.read(found.size() * sizeof next, next) && next;)
    found.push_back(measure(next, is_readable));
  return found;
}

const void* unwrap(const void* image, ReadableTest is_readable) {
  ReadablePrefix extent(image, is_readable);
  fatbin::Wrapper wrapper;
  if (!fatbin::is_wrapper(magic_number(extent)) || !extent.read(0, wrapper)) return image;
  return wrapper.fatbin != nullptr ? wrapper.fatbin : image;
}

}  // namespace gpumock::device_code::cuda
