#include "cli/static_cudart.hpp"

#include <filesystem>

#include "core/os/libraries.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"
#include "device_code/cuda/static_runtime.hpp"

namespace gpumock::cli {

bool file_has_static_cudart(const std::string& path) {
  // This program has those texts too.
  std::error_code error;
  if (std::filesystem::equivalent(path, "/proc/self/exe", error)) return false;
  return device_code::has_static_cudart(path);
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
