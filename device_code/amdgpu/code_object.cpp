#include "device_code/amdgpu/code_object.hpp"

#include <algorithm>

#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"
#include "device_code/amdgpu/metadata.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::amdgpu {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";
constexpr Elf64_Word metadata_note_type = 32;

// Its id follows it.
struct BundleEntryHeader {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t id_size;
};

constexpr std::size_t first_bundle_entry = bundle_magic.size() + sizeof(std::uint64_t);
// Far more than the targets that exist.
constexpr std::uint64_t max_bundle_entries = 4096;

void cover_bundle(ReadablePrefix& prefix) {
  std::uint64_t count = 0;
  if (!prefix.read(bundle_magic.size(), count) || count > max_bundle_entries) return;
  for (std::uint64_t at = first_bundle_entry; count > 0; --count) {
    BundleEntryHeader entry{};
    if (!prefix.read(at, entry) || !prefix.cover(at + sizeof entry, entry.id_size) ||
        !prefix.cover(entry.offset, entry.size))
      return;
    at += sizeof entry + entry.id_size;
  }
}

// "gfx90a:xnack-", from a bundle entry's id or a target triple; empty if it names no AMD device.
std::string target_in(std::string_view id) {
  const std::size_t dash = id.find("-gfx");
  const bool is_amd = id.find("amdgcn") != id.npos && dash != id.npos;
  return is_amd ? std::string(id.substr(dash + 1)) : "";
}

// Code that does not mention a feature runs with it on or off.
bool runs_on(const std::string& code_target, const std::string& device_target) {
  const std::vector<std::string> needs = core::split(code_target, ':');
  const std::vector<std::string> has = core::split(device_target, ':');
  return !needs.empty() && std::ranges::all_of(needs, [&](const std::string& need) {
    return std::ranges::count(has, need) != 0;
  });
}

[[noreturn]] void refuse_targets(const std::vector<std::string>& found, const std::string& target) {
  refuse(codes::no_binary_for_gpu, "the image has nothing for this {} device: it holds {}", target,
         found.empty() ? "no AMD code" : core::join(found, ", "));
}

Bytes unbundle(Bytes bundle, const std::string& target) {
  auto count = read_at<std::uint64_t>(bundle, bundle_magic.size(), "the bundle's header");
  if (count > max_bundle_entries) malformed("the bundle claims {} entries", count);
  std::vector<std::string> others;
  for (std::uint64_t at = first_bundle_entry; count > 0; --count) {
    const auto entry = read_at<BundleEntryHeader>(bundle, at, "an entry of the bundle");
    std::string its_target =
        target_in(as_text(slice(bundle, at + sizeof entry, entry.id_size, "an entry's id")));
    if (runs_on(its_target, target)) {
      return slice(bundle, entry.offset, entry.size, "the bundle's code object");
    }
    if (!its_target.empty()) others.push_back(std::move(its_target));
    at += sizeof entry + entry.id_size;
  }
  refuse_targets(others, target);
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

ModuleInterface read_elf(Bytes image, const std::string& target) {
  if (!is_elf(image)) {
    malformed("the image is neither an ELF code object nor a clang offload bundle");
  }
  ElfFile elf(image);
  if (elf.header().e_machine != EM_AMDGPU) {
    malformed("the ELF file is for machine {}, not for AMDGPU", elf.header().e_machine);
  }
  if (elf.header().e_type != ET_DYN) malformed("the code object has not been linked");
  Metadata metadata = read_metadata(find_metadata(elf));
  ModuleInterface module{.kernels = std::move(metadata.kernels), .variables = read_variables(elf)};
  const std::string its_target = target_in(metadata.triple);
  if (!its_target.empty() && !runs_on(its_target, target)) refuse_targets({its_target}, target);
  return module;
}

}  // namespace

Bytes measure(const void* image, ReadableTest is_readable) {
  ReadablePrefix prefix(image, is_readable);
  const Bytes magic = prefix.text(bundle_magic.size());
  if (is_elf(magic)) {
    prefix.cover_elf();
  } else if (as_text(magic) == bundle_magic) {
    cover_bundle(prefix);
  } else {
    return magic;
  }
  return prefix.bytes();
}

Outcome load(Bytes image, const std::string& target) {
  return catch_refusal([&] {
    if (as_text(image).starts_with(compressed_bundle_magic)) {
      refuse(codes::not_supported, "a compressed offload bundle");
    }
    return read_elf(as_text(image).starts_with(bundle_magic) ? unbundle(image, target) : image,
                    target);
  });
}

}  // namespace gpumock::device_code::amdgpu
