// What an executable's file says about how it will run.
#pragma once

#include <optional>
#include <string>

namespace gpumock::cli {

struct ProgramFile {
  unsigned machine = 0;
  std::string interpreter;  // the dynamic linker
  bool is_dynamic = false;
  bool has_source_lines = false;
  std::string sanitizer;  // "AddressSanitizer"; empty for none
};

// Nothing unless it is a sound 64-bit ELF file.
std::optional<ProgramFile> read_program_file(const std::string& path);

}  // namespace gpumock::cli
