#include "device_code/elf_file.hpp"

namespace gpumock::device_code {

ElfFile::ElfFile(Bytes image)
    : image_(image),
      allowance_(16 * image.size()),
      header_(read_at<Elf64_Ehdr>(image, 0, "the ELF header")) {
  if (header_.e_shoff == 0 || header_.e_shentsize != sizeof(Elf64_Shdr))
    malformed("the ELF header describes no table of 64-bit sections");
  // Numbers too large for the header are kept in section 0.
  const auto first = read_at<Elf64_Shdr>(image, header_.e_shoff, "the ELF section table");
  const std::uint64_t count =
      header_.e_shnum != 0 ? header_.e_shnum : static_cast<std::uint32_t>(first.sh_size);
  const Bytes table =
      slice(image, header_.e_shoff, count * sizeof(Elf64_Shdr), "the ELF section table");
  if (header_.e_phnum != 0)
    slice(image, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr), "the ELF segment table");
  for (std::size_t at = 0; at < table.size(); at += sizeof(Elf64_Shdr))
    sections_.push_back({.header = read_at<Elf64_Shdr>(table, at, "an ELF section header")});
  const ElfSection& names =
      section_at(header_.e_shstrndx == SHN_XINDEX ? first.sh_link : header_.e_shstrndx);
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    sections_[i].name = string_at(names, sections_[i].header.sh_name);
    indices_.emplace(sections_[i].name, i);
  }
}

const ElfSection* ElfFile::find(std::string_view name) const {
  const auto entry = indices_.find(name);
  return entry == indices_.end() ? nullptr : &sections_[entry->second];
}

Bytes ElfFile::contents(const ElfSection& section) const {
  if (section.header.sh_type == SHT_NOBITS) return {};
  return slice(image_, section.header.sh_offset, section.header.sh_size, "an ELF section");
}

std::vector<ElfSymbol> ElfFile::symbols(std::string_view table_name) {
  const ElfSection* table = find(table_name);
  if (table == nullptr) malformed("the ELF image has no symbol table");
  const ElfSection& names = section_at(table->header.sh_link);
  const ElfSection* large_indices = find(".symtab_shndx");
  const Bytes entries = contents(*table);
  std::vector<ElfSymbol> symbols(entries.size() / sizeof(Elf64_Sym));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    ElfSymbol& symbol = symbols[i];
    symbol.entry = read_at<Elf64_Sym>(entries, i * sizeof(Elf64_Sym), "an ELF symbol");
    symbol.name = string_at(names, symbol.entry.st_name);
    const unsigned index = symbol.entry.st_shndx;
    if (index == SHN_XINDEX && large_indices != nullptr) {
      symbol.section = &section_at(
          read_at<Elf64_Word>(contents(*large_indices), i * sizeof(Elf64_Word), "a section index"));
    } else if (index != SHN_UNDEF && index < SHN_LORESERVE) {
      symbol.section = &section_at(index);
    }
  }
  return symbols;
}

void ElfFile::charge(std::size_t bytes) {
  if (bytes > allowance_) malformed("the ELF image's entries overlap each other many times");
  allowance_ -= bytes;
}

const ElfSection& ElfFile::section_at(std::uint64_t index) const {
  if (index >= sections_.size()) {
    malformed("the ELF image refers to section {}, but has {} sections", index, sections_.size());
  }
  return sections_[index];
}

std::string_view ElfFile::string_at(const ElfSection& table, std::uint64_t offset) {
  if (table.header.sh_type != SHT_STRTAB)
    malformed("the ELF image has no string table where it says; is it cut off?");
  const Bytes strings = contents(table);
  slice(strings, offset, 1, "an ELF name");
  const std::string_view name = before_nul(strings.subspan(offset));
  charge(name.size());
  return name;
}

}  // namespace gpumock::device_code
