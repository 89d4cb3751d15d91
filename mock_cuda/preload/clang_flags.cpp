#include "mock_cuda/preload/clang_flags.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace gpumock::preload {

void keep_ptx_in_clang(std::span<char* const> arguments) {
  const auto names_cuda = [](std::string_view argument) {
    return argument.ends_with(".cu") || argument.starts_with("--cuda-gpu-arch=") ||
           argument.starts_with("--offload-arch=sm_");
  };
  if (std::ranges::none_of(arguments, names_cuda)) return;
  // The first mark keeps it from printing its edits, and each other puts a word in front.
  setenv("CCC_OVERRIDE_OPTIONS",
         "# ^--end-no-unused-arguments ^--cuda-include-ptx=all ^--start-no-unused-arguments",
         /*overwrite=*/0);
}

}  // namespace gpumock::preload
