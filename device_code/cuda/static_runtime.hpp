// Recognises a program or a library that has NVIDIA's CUDA runtime inside, and says what its user
// can do if gpumock cannot redirect it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

#include "device_code/cuda/runtime_names.hpp"
#include "device_code/elf_file.hpp"
#include "device_code/mapped_file.hpp"

namespace gpumock::device_code {

enum class StaticRuntime { none, redirectable, stripped, too_old };

// Its symbols may have been stripped, but its error texts stay. This is inline, because every
// binary that has it has those texts too.
inline StaticRuntime static_runtime_of(const std::string& path) try {
  const MappedFile mapped(path);
  if (!is_elf(mapped.bytes())) return StaticRuntime::none;
  ElfFile file(mapped.bytes());
  const auto* constants = file.find(".rodata");
  const std::string_view text = constants ? as_text(file.contents(*constants)) : "";
  if (text.find("cuGetExportTable") == std::string_view::npos ||
      text.find("insufficient for CUDA runtime version") == std::string_view::npos) {
    return StaticRuntime::none;
  }
  RuntimeNames names;
  for (const char* table : {".symtab", ".dynsym"}) {
    if (!file.find(table)) continue;
    for (const ElfSymbol& symbol : file.symbols(table)) {
      if (symbol.entry.st_shndx == SHN_UNDEF) continue;
      names.add(symbol.name, ELF64_ST_BIND(symbol.entry.st_info) == STB_LOCAL);
    }
  }
  if (!names.is_runtime()) return StaticRuntime::stripped;
  return names.major_version() != 0 ? StaticRuntime::redirectable : StaticRuntime::too_old;
} catch (const Refusal&) {
  return StaticRuntime::none;
}

// Whether it lies where a package manager or a CUDA toolkit puts files.
inline bool came_with_a_package(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path file = fs::weakly_canonical(fs::absolute(path, error), error);
  for (const char* folder : {"/usr/bin/", "/usr/lib", "/usr/local/cuda", "/nix/store/"}) {
    if (file.string().starts_with(folder)) return true;
  }
  for (fs::path folder = file; folder != folder.parent_path(); folder = folder.parent_path()) {
    const fs::path prefix = folder.parent_path();
    const bool is_installed_there =
        folder.filename() == "bin" || folder.filename() == "lib" || folder.filename() == "lib64";
    if (is_installed_there && (fs::exists(prefix / "conda-meta", error) ||
                               fs::exists(prefix / "include/cuda_runtime_api.h", error))) {
      return true;
    }
  }
  return std::ranges::any_of(file, [](const fs::path& part) {
    return part == "site-packages" || part == "dist-packages";
  });
}

// These two are for `stripped` and `too_old`. The first follows the name of the file.
inline const char* why_not_redirected(StaticRuntime runtime) {
  return runtime == StaticRuntime::stripped
             ? "has NVIDIA's CUDA runtime linked in, without the symbols by which gpumock "
               "redirects it"
             : "has a CUDA runtime from before CUDA 12, which gpumock cannot redirect";
}

inline const char* remedy_for(StaticRuntime runtime, const std::string& path) {
  if (came_with_a_package(path)) {
    return runtime == StaticRuntime::stripped
               ? "it came with a package, so keep it out of these tests, or run them on a GPU"
               : "install a release of it for CUDA 12 or 13, or keep it out of these tests";
  }
  return runtime == StaticRuntime::stripped
             ? "use a copy that is not stripped; if the build is yours, leave out -s and strip, or "
               "link with nvcc -cudart shared (CMAKE_CUDA_RUNTIME_LIBRARY=Shared)"
             : "use a copy that was built with CUDA 12 or 13";
}

}  // namespace gpumock::device_code
