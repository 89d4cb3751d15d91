#include "cli/doctor/program_file.hpp"

#include <cstring>
#include <filesystem>

#include "core/report/debug_file.hpp"
#include "device_code/elf_file.hpp"
#include "device_code/mapped_file.hpp"

namespace gpumock::cli {
namespace {

using device_code::Bytes;
using device_code::ElfFile;

constexpr std::pair<std::string_view, const char*> sanitizer_symbols[] = {
    {"__asan_init", "AddressSanitizer"},
    {"__tsan_init", "ThreadSanitizer"},
    {"__msan_init", "MemorySanitizer"}};

// Empty if there is no such section.
Bytes section_bytes(const ElfFile& file, std::string_view name) {
  const auto* section = file.find(name);
  return section ? file.contents(*section) : Bytes{};
}

bool has_linked_debug_file(const ElfFile& file, const std::string& path) {
  const Bytes section = section_bytes(file, ".gnu_debuglink");
  std::uint32_t checksum = 0;
  if (section.size() <= sizeof checksum) return false;
  std::memcpy(&checksum, section.last(sizeof checksum).data(), sizeof checksum);
  const std::string link(device_code::before_nul(section));
  std::error_code error;
  return !core::linked_debug_file(std::filesystem::canonical(path, error), link, checksum).empty();
}

bool has_debug_file_by_build_id(const ElfFile& file) {
  constexpr std::size_t before_id = sizeof(Elf64_Nhdr) + sizeof "GNU";
  const Bytes note = section_bytes(file, ".note.gnu.build-id");
  if (note.size() <= before_id) return false;
  std::string id;
  for (const std::byte byte : note.subspan(before_id)) {
    id += fmt::format("{:02x}", static_cast<unsigned>(byte));
  }
  std::error_code error;
  return std::filesystem::exists("/usr/lib/debug/.build-id/" + id.insert(2, "/") + ".debug", error);
}

}  // namespace

std::optional<ProgramFile> read_program_file(const std::string& path) try {
  const device_code::MappedFile mapped(path);
  if (!device_code::is_elf(mapped.bytes())) return std::nullopt;
  ElfFile file(mapped.bytes());
  ProgramFile program{
      .machine = file.header().e_machine,
      .interpreter = std::string(device_code::before_nul(section_bytes(file, ".interp"))),
      .is_dynamic = file.find(".interp") || file.find(".gnu.version_r"),
      .has_source_lines = file.find(".debug_line") || file.find(".zdebug_line") ||
                          has_linked_debug_file(file, path) || has_debug_file_by_build_id(file)};
  if (!file.find(".dynsym")) return program;
  for (const device_code::ElfSymbol& symbol : file.symbols(".dynsym")) {
    for (const auto& [name, sanitizer] : sanitizer_symbols) {
      if (symbol.name == name) program.sanitizer = sanitizer;
    }
  }
  return program;
} catch (const device_code::Refusal&) {
  return std::nullopt;
}

}  // namespace gpumock::cli
