#include "streams/code_image.hpp"

#include <elf.h>
#include <nlohmann/json.hpp>

#include <cstdint>
#include <cstring>

#include <gpumock/runtime/error.hpp>

namespace gpumock::rt::detail::streams {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";
constexpr std::uint32_t amdgpu_metadata_note = 32;

struct unreadable {};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw unreadable{};
  return bytes.substr(offset, size);
}

std::string_view take_bytes(std::string_view& bytes, std::uint64_t size) {
  const std::string_view taken = part_of(bytes, 0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <typename T>
T take(std::string_view& bytes) {
  T value;
  std::memcpy(&value, take_bytes(bytes, sizeof value).data(), sizeof value);
  return value;
}

// Checks on the way that every section and segment lies inside.
std::vector<std::string_view> note_sections(std::string_view elf) {
  std::string_view start = elf;
  const auto header = take<Elf64_Ehdr>(start);
  auto segments = part_of(elf, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  while (!segments.empty()) {
    const auto segment = take<Elf64_Phdr>(segments);
    part_of(elf, segment.p_offset, segment.p_filesz);
  }
  std::vector<std::string_view> notes;
  auto sections = part_of(elf, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  while (!sections.empty()) {
    const auto section = take<Elf64_Shdr>(sections);
    // Some of the vendors' own types take no room in the file either.
    if (section.sh_type == SHT_NOBITS || section.sh_type >= SHT_LOPROC) continue;
    const std::string_view contents = part_of(elf, section.sh_offset, section.sh_size);
    if (section.sh_type == SHT_NOTE) notes.push_back(contents);
  }
  return notes;
}

// The image itself, or those in its bundle.
std::vector<std::string_view> elf_files_in(std::string_view image) {
  if (image.starts_with(ELFMAG)) return {image};
  if (!image.starts_with(bundle_magic)) return {};
  std::vector<std::string_view> files;
  std::string_view table = image.substr(bundle_magic.size());
  for (auto count = take<std::uint64_t>(table); count > 0; --count) {
    const auto offset = take<std::uint64_t>(table);
    const std::string_view entry = part_of(image, offset, take<std::uint64_t>(table));
    take_bytes(table, take<std::uint64_t>(table));  // the target's name
    if (entry.starts_with(ELFMAG)) files.push_back(entry);
  }
  return files;
}

void check_fatbin(std::string_view image) {
  std::string_view fields = part_of(image, 6, 10);
  const auto header_size = take<std::uint16_t>(fields);
  part_of(image, header_size, take<std::uint64_t>(fields));
}

// Version 1 does not give its size. Version 2 has it in 32 bits, and later ones in 64.
void check_compressed_bundle(std::string_view image) {
  std::string_view fields = part_of(image, 4, 12);
  const auto version = take<std::uint16_t>(fields);
  take<std::uint16_t>(fields);  // the method
  if (version < 2) return;
  part_of(image, 0, version == 2 ? take<std::uint32_t>(fields) : take<std::uint64_t>(fields));
}

std::optional<std::vector<std::size_t>> find_kernel(std::string_view metadata,
                                                    std::string_view wanted) {
  auto document = nlohmann::json::from_msgpack(metadata, /*strict=*/false);
  for (auto& kernel : document["amdhsa.kernels"]) {
    if (kernel.value(".name", "") != wanted) continue;
    std::vector<std::size_t> sizes;
    for (const auto& argument : kernel[".args"]) {
      // The driver supplies the hidden ones.
      if (!argument.value(".value_kind", "").starts_with("hidden_"))
        sizes.push_back(argument.at(".size"));
    }
    return sizes;
  }
  return std::nullopt;
}

std::string_view find_metadata(std::string_view elf) {
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (std::string_view notes : note_sections(elf)) {
    while (!notes.empty()) {
      const auto note = take<Elf64_Nhdr>(notes);
      const std::string_view owner = take_bytes(notes, padded(note.n_namesz));
      const std::string_view contents = take_bytes(notes, padded(note.n_descsz));
      if (note.n_type == amdgpu_metadata_note && owner.starts_with("AMDGPU")) return contents;
    }
  }
  throw unreadable{};
}

[[noreturn]] void reject_image(const std::string& reason) {
  throw build_error(exception(errc::build, "the code cannot be loaded"), reason);
}

}  // namespace

void require_whole_image(code_format format, std::string_view image) {
  const bool is_cuda = format != code_format::hip_code_object;
  try {
    if (is_cuda && image.starts_with(fatbin_magic)) {
      check_fatbin(image);
    } else if (!is_cuda && image.starts_with(compressed_bundle_magic)) {
      check_compressed_bundle(image);
    } else if (image.starts_with(ELFMAG) || (!is_cuda && image.starts_with(bundle_magic))) {
      for (const std::string_view elf : elf_files_in(image)) note_sections(elf);
    } else if (format != code_format::ptx) {
      reject_image(is_cuda ? "it is neither a cubin nor a fatbin"
                           : "it is neither a code object nor an offload bundle");
    }
  } catch (const unreadable&) {
    reject_image("it is truncated: a part lies outside its " + std::to_string(image.size()) +
                 " bytes");
  }
}

std::optional<std::vector<std::size_t>> read_hip_parameter_sizes(std::string_view image,
                                                                 std::string_view kernel_name) {
  try {
    for (const std::string_view elf : elf_files_in(image)) {
      if (auto sizes = find_kernel(find_metadata(elf), kernel_name)) return sizes;
    }
  } catch (const unreadable&) {
    // The driver has accepted the image, and may know a format that this does not.
  } catch (const nlohmann::json::exception&) {
    // Likewise.
  }
  return std::nullopt;
}

}  // namespace gpumock::rt::detail::streams
