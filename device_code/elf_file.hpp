// The sections and symbols of a 64-bit little-endian ELF file.
#pragma once

#include <elf.h>

#include <unordered_map>
#include <vector>

#include "device_code/bytes.hpp"

namespace gpumock::device_code {

inline bool is_elf(Bytes image) { return as_text(image).starts_with(ELFMAG); }

struct ElfSection {
  std::string_view name;
  Elf64_Shdr header;
};

struct ElfSymbol {
  std::string_view name;
  Elf64_Sym entry;
  const ElfSection* section = nullptr;  // null if it is undefined, absolute or common
};

class ElfFile {
 public:
  explicit ElfFile(Bytes image);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  const ElfSection* find(std::string_view name) const;
  Bytes contents(const ElfSection& section) const;
  std::vector<ElfSymbol> symbols(std::string_view table_name = ".symtab");

  // Entries may overlap, so that a small file could describe far more data than it holds. Readers
  // declare here what they scan or copy, and such a file is rejected.
  void charge(std::size_t bytes);

 private:
  const ElfSection& section_at(std::uint64_t index) const;
  std::string_view string_at(const ElfSection& table, std::uint64_t offset);

  Bytes image_;
  std::size_t allowance_;
  Elf64_Ehdr header_;
  std::vector<ElfSection> sections_;
  std::unordered_map<std::string_view, std::size_t> indices_;
};

}  // namespace gpumock::device_code
