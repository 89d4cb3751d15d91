#include "device_code/amdgpu/code_object.hpp"

#include <algorithm>

#include "core/support/checked_math.hpp"
#include "device_code/amdgpu/bundle.hpp"
#include "device_code/amdgpu/metadata.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::amdgpu {
namespace {

constexpr std::string_view bitcode_magic = "BC\xc0\xde";
constexpr std::string_view spirv_magic = "\x03\x02\x23\x07";
constexpr Elf64_Word metadata_note_type = 32;
constexpr std::size_t longest_magic = 24;

// The linker puts those of all its inputs in a row. Each is its magic and then blocks, and a block
// has its length in its second word.
std::vector<std::string> split_bitcodes(Bytes all) {
  std::vector<std::string> bitcodes;
  for (std::size_t at = 0; at < all.size();) {
    std::size_t size = bitcode_magic.size();
    if (as_text(all.subspan(at)).starts_with(bitcode_magic)) {
      bitcodes.emplace_back();
    } else if (all[at] == std::byte{0}) {
      ++at;
      continue;
    } else if (bitcodes.empty()) {
      malformed("the bitcode does not start as bitcode does");
    } else {
      size = 8 + 4 * std::size_t{read_at<std::uint32_t>(all, at + 4, "a block of bitcode")};
    }
    bitcodes.back() += as_text(slice(all, at, size, "a block of bitcode"));
    at += size;
  }
  return bitcodes;
}

Bytes find_metadata(ElfFile& elf) {
  for (const ElfSection& section : elf.sections()) {
    if (section.header.sh_type != SHT_NOTE) continue;
    const Bytes notes = elf.contents(section);
    elf.charge(notes.size());
    for (std::size_t at = 0; at < notes.size();) {
      const auto note = read_at<Elf64_Nhdr>(notes, at, "an ELF note");
      const Bytes owner = slice(notes, at + sizeof note, note.n_namesz, "a note's owner");
      at += sizeof note + core::round_up(note.n_namesz, sizeof(Elf64_Word));
      if (note.n_type == metadata_note_type && before_nul(owner) == "AMDGPU") {
        return slice(notes, at, note.n_descsz, "the metadata");
      }
      at += core::round_up(note.n_descsz, sizeof(Elf64_Word));
    }
  }
  malformed("the code object has no MessagePack metadata; is it of version 2?");
}

std::vector<Variable> read_variables(ElfFile& elf) {
  std::vector<Variable> variables;
  for (const ElfSymbol& symbol : elf.symbols(".dynsym")) {
    const Elf64_Sym& entry = symbol.entry;
    const bool is_kernel_descriptor = symbol.name.ends_with(".kd");
    if (ELF64_ST_TYPE(entry.st_info) != STT_OBJECT || !symbol.section || entry.st_size == 0 ||
        is_kernel_descriptor)
      continue;
    Bytes initial;
    if (symbol.section->header.sh_type != SHT_NOBITS) {
      initial = slice(elf.contents(*symbol.section),
                      entry.st_value - symbol.section->header.sh_addr, entry.st_size, "a variable");
      elf.charge(initial.size());
    }
    variables.push_back({.name = std::string(symbol.name),
                         .size = entry.st_size,
                         .initial_bytes = {initial.begin(), initial.end()}});
  }
  return variables;
}

Image read_elf(Bytes image, const std::string& target) {
  if (!is_elf(image)) {
    malformed("the image is neither an ELF code object nor a clang offload bundle");
  }
  ElfFile elf(image);
  if (elf.header().e_machine != EM_AMDGPU) {
    malformed("the ELF file is for machine {}, not for AMDGPU", elf.header().e_machine);
  }
  if (elf.header().e_type != ET_DYN) malformed("the code object has not been linked");
  Metadata metadata = read_metadata(find_metadata(elf));
  require_target(metadata.triple, target);
  const ElfSection* embedded = elf.find(".llvmbc");
  return {ModuleInterface{.kernels = std::move(metadata.kernels), .variables = read_variables(elf)},
          split_bitcodes(embedded ? elf.contents(*embedded) : Bytes())};
}

Image read_bundle(Bytes bundle, const std::string& target) {
  std::vector<std::byte> code = unbundle(bundle, target);
  if (as_text(code).starts_with(bitcode_magic)) return {.bitcodes = split_bitcodes(code)};
  if (as_text(code).starts_with(spirv_magic)) return {.spirv = std::move(code)};
  return read_elf(code, target);
}

}  // namespace

Bytes measure(const void* image, ReadableTest is_readable) {
  ReadablePrefix prefix(image, is_readable);
  const Bytes magic = prefix.text(longest_magic);
  if (is_elf(magic)) {
    prefix.cover_elf();
  } else if (is_bundle(magic)) {
    cover_bundle(prefix);
  } else {
    return magic;
  }
  return prefix.bytes();
}

Outcome load(Bytes image, const std::string& target) {
  return catch_refusal(
      [&] { return is_bundle(image) ? read_bundle(image, target) : read_elf(image, target); });
}

}  // namespace gpumock::device_code::amdgpu
