// Recognises a program or a library that has NVIDIA's CUDA runtime linked in.
#pragma once

#include <string>

#include "device_code/elf_file.hpp"
#include "device_code/mapped_file.hpp"

namespace gpumock::device_code {

// Its symbols may have been stripped, but its error texts stay. This is inline, because every
// binary that has it has those texts too.
inline bool has_static_cudart(const std::string& path) try {
  const MappedFile mapped(path);
  if (!is_elf(mapped.bytes())) return false;
  const ElfFile file(mapped.bytes());
  const auto* constants = file.find(".rodata");
  if (!constants) return false;
  const std::string_view text = as_text(file.contents(*constants));
  return text.find("cuGetExportTable") != std::string_view::npos &&
         text.find("insufficient for CUDA runtime version") != std::string_view::npos;
} catch (const Refusal&) {
  return false;
}

}  // namespace gpumock::device_code
