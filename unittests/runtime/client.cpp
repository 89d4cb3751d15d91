// Uses the back end that its argument names, or OpenCL, from main and from a static destructor.
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <optional>
#include <string_view>

#include <gpumock/runtime.hpp>

#if defined(CL_SUCCESS) || defined(CUDA_VERSION) || defined(HIP_VERSION) || defined(ZE_APICALL)
#error "the runtime's main header must not include a vendor's header"
#endif

namespace {

namespace rt = gpumock::rt;

rt::backend chosen = rt::backend::opencl;

// Constructed before any static of the runtime or of a driver, and so destroyed after them.
struct LastToGo {
  ~LastToGo() {
    if (!kept) return;
    const rt::queue late(rt::device::first(chosen));
    std::array<int, 1> value{};
    late.copy(*kept, value).wait();
    std::printf("at exit: %d\n", value[0]);
  }

  std::optional<rt::buffer> kept;
} last_to_go;

}  // namespace

int main(int argc, char** argv) {
  for (const rt::backend each : {rt::backend::level_zero, rt::backend::cuda, rt::backend::hip}) {
    if (argc > 1 && rt::to_string(each) == argv[1]) chosen = each;
  }
  const bool linked = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  std::printf("loader linked: %s\n", linked ? "yes" : "no");
  try {
    std::printf("platforms: %zu\n", rt::platform::get_platforms(chosen).size());
    const rt::queue queue(rt::device::first(chosen));
    queue.fill(last_to_go.kept.emplace(queue.get_context(), sizeof(int)), 42).wait();
  } catch (const rt::exception& error) {
    std::printf("%s: %s\n", rt::to_string(error.code()).data(), error.what());
  }
}
