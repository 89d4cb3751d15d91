// Uses the runtime from main and from a static destructor, and prints what happens.
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <optional>

#include <gpumock/runtime.hpp>

#ifdef CL_SUCCESS
#error "the runtime's main header must not include a vendor's header"
#endif

namespace {

namespace rt = gpumock::rt;

// Constructed before any static of the runtime or of a driver, and so destroyed after them.
struct LastToGo {
  ~LastToGo() {
    if (!kept) return;
    const rt::queue late(rt::device::first(rt::backend::opencl));
    std::array<int, 1> value{};
    late.copy(*kept, value).wait();
    std::printf("at exit: %d\n", value[0]);
  }

  std::optional<rt::buffer> kept;
} last_to_go;

}  // namespace

int main() {
  const bool linked = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  std::printf("loader linked: %s\n", linked ? "yes" : "no");
  try {
    std::printf("platforms: %zu\n", rt::platform::get_platforms(rt::backend::opencl).size());
    const rt::queue queue(rt::device::first(rt::backend::opencl));
    queue.fill(last_to_go.kept.emplace(queue.get_context(), sizeof(int)), 42).wait();
  } catch (const rt::exception& error) {
    std::printf("%s: %s\n", rt::to_string(error.code()).data(), error.what());
  }
}
