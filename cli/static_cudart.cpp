#include "cli/static_cudart.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "core/images/elf_file.hpp"
#include "core/process/libraries.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

// Its symbols may have been stripped, but its error texts stay.
bool has_static_cudart(core::images::Bytes image) try {
  const core::images::ElfFile file(image);
  const auto* constants = file.find(".rodata");
  if (!constants) return false;
  const std::string_view text = core::images::as_text(file.contents(*constants));
  return text.find("cuGetExportTable") != std::string_view::npos &&
         text.find("insufficient for CUDA runtime version") != std::string_view::npos;
} catch (const core::images::Malformed&) {
  return false;
}

bool file_has_static_cudart(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  const int file = error ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return false;
  const core::images::Bytes image(static_cast<const std::byte*>(bytes), size);
  const bool found = core::images::is_elf(image) && has_static_cudart(image);
  munmap(bytes, size);
  return found;
}

}  // namespace

void warn_of_static_cudart(const std::string& program) {
  // This program has those texts too.
  std::error_code error;
  if (std::filesystem::equivalent(program, "/proc/self/exe", error)) return;
  if (!file_has_static_cudart(program)) return;
  core::write_to_stderr(fmt::format(
      "gpumock: {} has NVIDIA's CUDA runtime linked in, whose calls fail on the fake driver.\n"
      "  To run it, relink it in one of these ways:\n"
      "    nvcc -cudart shared ...\n"
      "    cmake -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared ...\n"
      "    nvcc -L{} ...   (gpumock's libcudart_static.a)\n",
      program, core::fakes_folder()));
}

}  // namespace gpumock::cli
