// Every call, made before cuInit, with no usable context, and from a callback.
#include "support/api_table.hpp"

namespace conformance::states {

// Runs each call inside `state`, which takes the observation as its argument.
static void try_calls_in(const std::vector<Api>& calls,
                         const std::function<void(const std::function<void()>&)>& state) {
  for (const Api& api : calls) {
    api.prepare();
    cuCtxSynchronize();
    state([&] { OBSERVE(api.text, api.call()); });
  }
}

// Leaves out a call that crashes the driver in the state at hand.
static std::vector<Api> calls_except(const char* function) {
  std::vector<Api> calls = all_calls();
  std::erase_if(calls, [&](const Api& api) { return std::string(api.text).starts_with(function); });
  return calls;
}

// No object can exist yet, so every handle is null.
CASE(before_init) {
  for (const Api& api : all_calls()) OBSERVE(api.text, api.call());
  SEE(cuDeviceGetCount(out));
  SEE(cuDeviceGetCount(nullptr));
  SEE(cuDeviceGet(out, 99));
  SEE(cuCtxGetCurrent(out));
  SEE(cuMemAlloc(made, 4));
  SEE(cuDriverGetVersion(out));
  SEE(cuDriverGetVersion(nullptr));
  SEE(cuCtxCreate(made, nullptr, 0, 0));
  SEE(cuDevicePrimaryCtxRetain(made, 0));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(cuDevicePrimaryCtxReset(0));
  SEE(cuCtxSetCurrent(nullptr));
  SEE(cuCtxPushCurrent(nullptr));
  SEE(cuCtxPopCurrent(out));
  SEE(cuCtxDestroy(nullptr));
  SEE(cuStreamBeginCapture(CU_STREAM_PER_THREAD, GLOBAL));
  SEE(cuStreamEndCapture(nullptr, made));
  CUstreamCaptureMode mode = RELAXED;
  SEE(cuThreadExchangeStreamCaptureMode(&mode));
  EACH(unsigned, flags, 1, 2, 0x80000000) {
    SEE(cuInit(flags));
    SEE(cuDeviceGetCount(out));
  }
  SEE(cuInit(0));
  SEE(cuInit(0));
  SEE(cuInit(1));
  SEE(cuDeviceGetCount(out));
}

CASE(no_context_default_stream) {
  set_up_api_table();
  try_calls_in(calls_except("cuGraphAddKernelNode"),
               [](const auto& observe) { on_thread(nullptr, observe); });
}

CASE(no_context_explicit_stream) {
  set_up_api_table();
  on = s;
  try_calls_in(stream_calls(), [](const auto& observe) { on_thread(nullptr, observe); });
  cuCtxSetCurrent(nullptr);
  SEE(cuStreamBeginCapture(CU_STREAM_PER_THREAD, GLOBAL));
  SEE(cuStreamBeginCapture(nullptr, GLOBAL));
  SEE(cuStreamBeginCapture(s, GLOBAL));
  SEE(cuMemsetD8Async(d, 1, 4, s));
  SEE(launch(k, s));
  SEE(end_capture(s));
  SEE(cuMemAlloc(made, 4));
  SEE(cuStreamCreate(&t, 0));
  SEE(cuStreamCreate(made, 99));
  SEE(cuStreamCreate(nullptr, 0));
  SEE(cuEventCreate(made, 99));
  SEE(cuEventCreate(nullptr, 0));
  SEE(cuCtxGetDevice(out));
  SEE(cuCtxGetDevice(nullptr));
  SEE(cuMemGetInfo(out, out2));
  SEE(cuModuleLoadData(made, "garbage"));
  SEE(cuModuleLoadData(made, nullptr));
  SEE(cuStreamDestroy(nullptr));
  SEE(cuEventDestroy(nullptr));
}

// The objects belong to the primary context, which lives on.
CASE(destroyed_context_is_current) {
  set_up_api_table();
  CUcontext doomed = new_context();
  on_thread(nullptr, [&] { cuCtxDestroy(doomed); });
  // Preparations need a live context, and making the dead one current again is undefined.
  for (const Api& api : calls_except("cuCtxSetFlags")) {
    on_thread(ctx, [&] {
      api.prepare();
      cuCtxSynchronize();
    });
    OBSERVE(api.text, api.call());
  }
  NAME(doomed);
  SEE(cuCtxGetCurrent(out));
  SEE(cuCtxPopCurrent(out));
  SEE(cuCtxGetCurrent(out));
}

CASE(another_context_is_current) {
  set_up_api_table();
  CUcontext other = new_context();
  cuCtxPopCurrent(nullptr);
  const auto in_other = [&](const auto& observe) {
    on_thread(other, [&] {
      observe();
      cuCtxSynchronize();
    });
  };
  try_calls_in(all_calls(), in_other);
  const Label label("on=s");
  on = s;
  try_calls_in(stream_calls(), in_other);
}

static void in_host_function(const std::function<void()>& body) {
  auto copy = body;
  cuLaunchHostFunc(
      s, [](void* function) { (*static_cast<std::function<void()>*>(function))(); }, &copy);
  cuStreamSynchronize(s);
}

CASE(inside_host_function) {
  set_up_api_table();
  on = nb;
  try_calls_in(all_calls(), in_host_function);
  in_host_function([] {
    SEE(cuInit(0));
    SEE(cuCtxGetCurrent(out));
    SEE(cuCtxSetCurrent(ctx));
    SEE(cuCtxPushCurrent(ctx));
    SEE(cuCtxPopCurrent(out));
    SEE(cuGetErrorName(CUDA_SUCCESS, out));
  });
}

CASE(inside_other_callbacks) {
  set_up();
  static const auto make_calls = [] {
    SEE(cuDriverGetVersion(out));
    SEE(cuDeviceGetCount(out));
    SEE(cuCtxGetCurrent(out));
    SEE(cuMemAlloc(made, 4));
    SEE(cuStreamQuery(nb));
    SEE(cuEventQuery(e));
  };
  cuStreamAddCallback(
      s,
      [](CUstream, CUresult, void*) {
        const Label label("stream callback");
        make_calls();
      },
      nullptr, 0);
  cuStreamSynchronize(s);
  const CUDA_HOST_NODE_PARAMS params{[](void*) {
    const Label label("host node");
    make_calls();
  }};
  CUgraphNode node = nullptr;
  cuGraphAddHostNode(&node, g, nullptr, 0, &params);
  cuGraphLaunch(instantiate(g), s);
  cuStreamSynchronize(s);
}

// Only the context is missing here, so null handles show which check comes first.
CASE(no_context_and_null_handles) {
  cuInit(0);
  for (const Api& api : calls_except("cuGraphAddKernelNode")) OBSERVE(api.text, api.call());
}

}  // namespace conformance::states
