#include "cli/static_cudart.hpp"

#include <filesystem>

#include "cli/mapped_file.hpp"
#include "core/os/libraries.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::cli {
namespace {

// Its symbols may have been stripped, but its error texts stay.
bool has_static_cudart(device_code::Bytes image) try {
  const device_code::ElfFile file(image);
  const auto* constants = file.find(".rodata");
  if (!constants) return false;
  const std::string_view text = device_code::as_text(file.contents(*constants));
  return text.find("cuGetExportTable") != std::string_view::npos &&
         text.find("insufficient for CUDA runtime version") != std::string_view::npos;
} catch (const device_code::Refusal&) {
  return false;
}

}  // namespace

bool file_has_static_cudart(const std::string& path) {
  // This program has those texts too.
  std::error_code error;
  if (std::filesystem::equivalent(path, "/proc/self/exe", error)) return false;
  const MappedFile file(path);
  return device_code::is_elf(file.bytes()) && has_static_cudart(file.bytes());
}

std::string ways_to_relink_cudart() {
  return fmt::format(
      "    nvcc -cudart shared ...\n"
      "    cmake -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared ...\n"
      "    nvcc -L{} ...   (gpumock's libcudart_static.a)\n",
      core::printable(core::fakes_folder()));
}

void warn_of_static_cudart(const std::string& program) {
  if (!file_has_static_cudart(program)) return;
  core::write_to_stderr(fmt::format(
      "gpumock: {} has NVIDIA's CUDA runtime linked in, whose calls fail on the fake driver.\n"
      "  To run it, relink it in one of these ways:\n{}",
      core::printable(program), ways_to_relink_cudart()));
}

}  // namespace gpumock::cli
