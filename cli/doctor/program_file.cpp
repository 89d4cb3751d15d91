#include "cli/doctor/program_file.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/mapped_file.hpp"
#include "core/images/elf_file.hpp"

namespace gpumock::cli {
namespace {

using core::images::Bytes;
using core::images::ElfFile;

constexpr std::pair<std::string_view, const char*> sanitizer_symbols[] = {
    {"__asan_init", "AddressSanitizer"},
    {"__tsan_init", "ThreadSanitizer"},
    {"__msan_init", "MemorySanitizer"}};

// Empty if there is no such section.
Bytes section_bytes(const ElfFile& file, std::string_view name) {
  const auto* section = file.find(name);
  return section ? file.contents(*section) : Bytes{};
}

// The places where reports look for one.
bool has_separate_debug_file(const ElfFile& file, const std::string& path) {
  std::error_code error;
  const std::string folder = std::filesystem::canonical(path, error).parent_path();
  std::vector<std::string> candidates;
  if (const auto link = core::images::before_nul(section_bytes(file, ".gnu_debuglink"));
      !link.empty()) {
    candidates = {fmt::format("{}/{}", folder, link), fmt::format("{}/.debug/{}", folder, link),
                  fmt::format("/usr/lib/debug{}/{}", folder, link)};
  }
  constexpr std::size_t before_id = sizeof(Elf64_Nhdr) + sizeof "GNU";
  if (const Bytes note = section_bytes(file, ".note.gnu.build-id"); note.size() > before_id) {
    std::string id;
    for (const std::byte byte : note.subspan(before_id)) {
      id += fmt::format("{:02x}", static_cast<unsigned>(byte));
    }
    candidates.push_back(fmt::format("/usr/lib/debug/.build-id/{}.debug", id.insert(2, "/")));
  }
  return std::ranges::any_of(candidates, [&](const std::string& candidate) {
    return std::filesystem::exists(candidate, error);
  });
}

}  // namespace

std::optional<ProgramFile> read_program_file(const std::string& path) try {
  const MappedFile mapped(path);
  if (!core::images::is_elf(mapped.bytes())) return std::nullopt;
  ElfFile file(mapped.bytes());
  ProgramFile program{
      .machine = file.header().e_machine,
      .interpreter = std::string(core::images::before_nul(section_bytes(file, ".interp"))),
      .is_dynamic = file.find(".interp") || file.find(".gnu.version_r"),
      .has_source_lines = file.find(".debug_line") || file.find(".zdebug_line") ||
                          has_separate_debug_file(file, path)};
  if (!file.find(".dynsym")) return program;
  for (const core::images::ElfSymbol& symbol : file.symbols(".dynsym")) {
    for (const auto& [name, sanitizer] : sanitizer_symbols) {
      if (symbol.name == name) program.sanitizer = sanitizer;
    }
  }
  return program;
} catch (const core::images::Malformed&) {
  return std::nullopt;
}

}  // namespace gpumock::cli
