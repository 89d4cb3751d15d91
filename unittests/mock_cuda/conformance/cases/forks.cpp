// What a forked child gets from a driver that its parent has started.
#include "support/api_table.hpp"

namespace conformance::forks {

static void start_and_allocate() {
  SEE(cuDriverGetVersion(out));
  SEE(cuDeviceGetCount(out));
  SEE(cuInit(0));
  SEE(cuDeviceGetCount(out));
  SEE(cuCtxGetCurrent(made));
  SEE(cuCtxCreate(made, nullptr, 0, 0));
  SEE(cuMemAlloc(made, 4));
  SEE(cuGetErrorName(CUDA_SUCCESS, out));
  SEE(cuGetProcAddress("cuInit", made, 12000, 0, nullptr));
}

CASE(fork_before_cuinit) {
  cuDriverGetVersion(out);
  cuDeviceGetCount(out);
  in_child(start_and_allocate);
}

CASE(fork_after_cuinit) {
  cuInit(0);
  in_child([] {
    start_and_allocate();
    const Label label("grandchild");
    in_child(start_and_allocate);
  });
  const Label label("parent");
  start_and_allocate();
}

CASE(calls_in_a_fork) {
  set_up_api_table();
  for (const Api& api : all_calls()) {
    // It crashes the real driver.
    if (std::string(api.text).starts_with("cuStreamDestroy")) continue;
    api.prepare();
    cuCtxSynchronize();
    in_child([&] { OBSERVE(api.text, api.call()); });
  }
  in_child([] {
    SEE(cuEventDestroy(e));
    SEE(cuMemFree(d));
    SEE(cuMemFreeHost(pinned));
    SEE(cuModuleUnload(mod));
    SEE(cuLibraryUnload(lib));
    SEE(cuGraphExecDestroy(x));
    SEE(cuGraphDestroy(g));
    SEE(cuCtxPopCurrent(out));
    SEE(cuCtxDestroy(ctx));
    SEE(cuDevicePrimaryCtxRelease(0));
  });
  SEE(cuMemsetD32(d, 5, 1));
  SEE(word(d));
}

}  // namespace conformance::forks
