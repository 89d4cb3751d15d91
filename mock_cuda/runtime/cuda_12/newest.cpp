#include "mock_cuda/runtime/cuda_12/newest.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cudart::cuda_12 {
namespace {

const RuntimeInterface* newest_runtime = nullptr;

// By its path, since NVIDIA's library may be loaded under the same name.
[[gnu::constructor]] void open_newest_runtime() {
  const std::string path = core::fakes_folder() + "/" + core::sonames::mock_cudart;
  if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    newest_runtime = static_cast<const RuntimeInterface*>(dlsym(library, "gpumock_cuda_runtime"));
  }
  if (newest_runtime) return;
  core::write_message(fmt::format("gpumock: cannot load a fake driver: {}\n", dlerror()));
  std::_Exit(127);
}

}  // namespace

const RuntimeInterface& newest() { return *newest_runtime; }

}  // namespace gpumock::cudart::cuda_12
