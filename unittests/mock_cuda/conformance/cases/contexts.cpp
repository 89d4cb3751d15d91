// Primary and created contexts, their settings, and each thread's stack.
#include "support/fixture.hpp"

namespace conformance::contexts {

CASE(primary_flags) {
  cuInit(0);
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  SEE(cuDevicePrimaryCtxGetState(0, nullptr, out));
  SEE(cuDevicePrimaryCtxGetState(0, out, nullptr));
  EACH(int, device, 1, -1) {
    SEE(cuDevicePrimaryCtxGetState(device, out, out2));
    SEE(cuDevicePrimaryCtxRetain(made, device));
    SEE(cuDevicePrimaryCtxRetain(nullptr, device));
    SEE(cuDevicePrimaryCtxRelease(device));
    SEE(cuDevicePrimaryCtxReset(device));
    SEE(cuDevicePrimaryCtxSetFlags(device, 0x100));
  }
  SEE(cuDevicePrimaryCtxRetain(nullptr, 0));
  SEE(cuDevicePrimaryCtxReset(0));
  EACH(unsigned, flags, 1, 2, 3, 7, 8, 0x10, 0x80, 0x100, 4) {
    SEE(cuDevicePrimaryCtxSetFlags(0, flags));
    SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  }
  cuDevicePrimaryCtxRetain(&ctx, 0);
  cuCtxSetCurrent(ctx);
  SEE(cuCtxGetFlags(out));
  EACH(unsigned, flags, 1, 3, 8, 0x10, 0x80, 0x100, 0, 2) {
    SEE(cuDevicePrimaryCtxSetFlags(0, flags));
    SEE(cuCtxGetFlags(out));
    SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  }
  EACH(unsigned, flags, 1, 3, 8, 0x10, 0x80, 0x100, 0, 4) {
    SEE(cuCtxSetFlags(flags));
    SEE(cuCtxGetFlags(out));
    SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  }
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  cuDevicePrimaryCtxSetFlags(0, 1);
  SEE(cuDevicePrimaryCtxReset(0));
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
}

CASE(primary_reset) {
  set_up();
  unsigned long long before = 0, after = 0;
  cuCtxGetId(ctx, &before);
  cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048);
  cuDevicePrimaryCtxSetFlags(0, 4);
  const CUdeviceptr pooled = new_pooled(s);
  cuCtxSynchronize();
  SEE(cuDevicePrimaryCtxRetain(out, 0));
  SEE(cuDevicePrimaryCtxReset(0));
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  SEE(cuCtxGetCurrent(out));
  SEE(cuMemAlloc(made, 4));
  SEE(cuCtxGetDevice(out));
  SEE(cuCtxGetApiVersion(ctx, out));
  SEE(cuCtxGetId(ctx, made));
  SEE(cuCtxSynchronize());
  SEE(cuCtxSetCurrent(ctx));
  SEE(cuMemAlloc(made, 4));
  SEE(cuCtxPushCurrent(ctx));
  SEE(cuCtxPopCurrent(out));
  SEE(cuDevicePrimaryCtxReset(0));
  SEE(cuDevicePrimaryCtxRetain(out, 0));
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  SEE(cuCtxGetLimit(out, CU_LIMIT_STACK_SIZE));
  SEE(cuMemGetAddressRange(nullptr, out, d));
  SEE(cuMemHostGetFlags(out, pinned));
  SEE(cuMemGetAddressRange(nullptr, out, pooled));
  SEE(cuDeviceGetDefaultMemPool(out, 0));
  SEE(cuGraphGetNodes(g, nullptr, out));
  cuCtxGetId(ctx, &after);
  SEE(after > before);
  RANGE(release, 1, 4) {
    SEE(cuDevicePrimaryCtxRelease(0));
    SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  }
}

CASE(primary_release) {
  set_up();
  SEE(cuCtxDestroy(ctx));
  SEE(cuCtxGetCurrent(out));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(cuCtxGetCurrent(out));
  SEE(cuCtxGetFlags(out));
  SEE(cuStreamCreate(&t, 0));
  SEE(cuMemFree(0));
  SEE(cuPointerGetAttribute(out.as<int>(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, d));
  SEE(cuCtxPopCurrent(out));
  SEE(cuCtxPushCurrent(ctx));
  SEE(cuCtxSetCurrent(ctx));
  SEE(cuMemAlloc(made, 4));
  SEE(cuCtxDestroy(ctx));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(cuDevicePrimaryCtxRetain(out, 0));
  SEE(cuMemFree(d));
  SEE(cuMemAlloc(made, 4));
}

CASE(context_creation) {
  cuInit(0);
  SEE(cuCtxCreate(nullptr, nullptr, 0, 0));
  SEE(cuCtxCreate(made, nullptr, 0, 1));
  SEE(cuCtxCreate(made, nullptr, 0x100, 1));
  SEE(cuCtxCreate(nullptr, nullptr, 0, 1));
  SEE(cuCtxDestroy(nullptr));
  EACH(unsigned, flags, 3, 7, 0x100, 0, 0x9c) {
    SEE(cuCtxCreate(made, nullptr, flags, 0));
    SEE(cuCtxGetFlags(out));
  }
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  SEE(cuCtxGetApiVersion(nullptr, out));
  CUctxCreateParams params{};
  SEE(cuCtxCreate(made, &params, 0, 0));
}

CASE(context_stack) {
  set_up();
  CUcontext a = new_context(), b = new_context();
  NAME(a);
  NAME(b);
  const auto pop_all = [] {
    std::string text;
    for (CUcontext top; cuCtxPopCurrent(&top) == CUDA_SUCCESS;) text += show(top) + " ";
    return text + "end";
  };
  const auto push = [](const std::vector<CUcontext>& contexts) {
    for (CUcontext context : contexts) cuCtxPushCurrent(context);
  };
  on_thread(nullptr, [] { SEE(cuCtxGetCurrent(out)); });
  SEE(pop_all());
  SEE(cuCtxPopCurrent(out));
  SEE(cuCtxPopCurrent(nullptr));
  SEE(cuCtxSetCurrent(nullptr));
  SEE(cuCtxPushCurrent(nullptr));
  SEE(cuCtxGetCurrent(nullptr));
  push({a, a, b, a});
  SEE(pop_all());
  push({a, b});
  SEE(cuCtxSetCurrent(ctx));
  SEE(pop_all());
  push({a, b});
  SEE(cuCtxSetCurrent(nullptr));
  SEE(pop_all());
  push({a, b});
  SEE(cuCtxPopCurrent(nullptr));
  SEE(pop_all());
  EACH(CUcontext, context, a, ctx, nullptr) {
    SEE(cuCtxGetDevice_v2(out, context));
    SEE(cuCtxGetApiVersion(context, out));
    SEE(cuCtxGetId(context, made));
    SEE(cuCtxSynchronize_v2(context));
  }
  push({a, ctx});
  SEE(cuCtxDestroy(a));
  SEE(cuCtxGetCurrent(out));
  SEE(cuCtxPopCurrent(out));
  SEE(cuCtxGetCurrent(out));
  SEE(cuMemAlloc(made, 4));
  SEE(pop_all());
  push({ctx, b, b});
  SEE(cuCtxDestroy(b));
  SEE(cuCtxGetCurrent(out));
  SEE(cuMemAlloc(made, 4));
  SEE(pop_all());
}

CASE(context_attach) {
  set_up();
  SEE(cuCtxAttach(out, 0));
  SEE(cuCtxDetach(ctx));
  SEE(cuCtxGetCurrent(out));
  CUcontext a = new_context();
  NAME(a);
  SEE(cuCtxAttach(out, 1));
  SEE(cuCtxAttach(out, 0));
  SEE(cuCtxDetach(a));
  SEE(cuCtxGetCurrent(out));
  SEE(cuCtxDetach(a));
  SEE(cuCtxGetCurrent(out));
}

CASE(context_settings) {
  set_up();
  RANGE(limit, 0, 10) { SEE(cuCtxGetLimit(out, raw{limit})); }
  RANGE(limit, 0, 10) {
    EACH(size_t, value, 0, 1, 100, 5000, huge_size) {
      SEE(cuCtxSetLimit(raw{limit}, value));
      SEE(cuCtxGetLimit(out, raw{limit}));
    }
  }
  SEE(cuCtxGetCacheConfig(out));
  SEE(cuCtxGetSharedMemConfig(out));
  RANGE(config, 0, 4) {
    SEE(cuCtxSetCacheConfig(raw{config}));
    SEE(cuCtxGetCacheConfig(out));
    SEE(cuCtxSetSharedMemConfig(raw{config}));
    SEE(cuCtxGetSharedMemConfig(out));
  }
  SEE(cuCtxGetStreamPriorityRange(out, out2));
  SEE(cuCtxGetStreamPriorityRange(nullptr, out));
  SEE(cuCtxGetStreamPriorityRange(nullptr, nullptr));
  SEE(cuCtxGetFlags(out));
  SEE(cuCtxGetLimit(nullptr, CU_LIMIT_STACK_SIZE));
  SEE(cuCtxGetCacheConfig(nullptr));
  SEE(cuCtxGetFlags(nullptr));
  SEE(cuCtxGetDevice(nullptr));
  SEE(cuCtxGetId(ctx, nullptr));
  SEE(cuCtxGetApiVersion(ctx, nullptr));
}

CASE(objects_across_contexts) {
  set_up();
  load_kernels();
  CUcontext other = new_context();
  CUstream its_stream = new_stream();
  CUevent its_event = new_event();
  const CUdeviceptr its_memory = new_memory(), its_pooled = new_pooled(its_stream),
                    its_managed = new_managed();
  char* its_pinned = new_pinned();
  char* its_registered = new_registered();
  NAME(other);
  SEE(cuStreamGetCtx(s, out));
  SEE(cuStreamGetCtx(nullptr, out));
  SEE(cuEventRecord(e, its_stream));
  SEE(cuEventRecord(its_event, s));
  SEE(cuEventRecord(e, s));
  SEE(cuEventRecord(its_event, its_stream));
  SEE(cuStreamWaitEvent(its_stream, e, 0));
  SEE(cuEventSynchronize(e));
  SEE(cuEventSynchronize(its_event));
  SEE(cuEventElapsedTime(made, e, its_event));
  SEE(launch(k, its_stream));
  SEE(launch(reinterpret_cast<CUfunction>(kern), its_stream));
  SEE(cuCtxRecordEvent(other, e));
  SEE(cuCtxWaitEvent(other, e));
  SEE(cuMemsetD32(its_memory, 5, 1));
  SEE(cuMemcpyDtoD(d, its_memory, 4));
  SEE(cuMemcpyPeer(d2, ctx, its_memory, other, 4));
  SEE(cuMemcpyPeer(d2, other, its_memory, ctx, 4));
  SEE(word(d));
  SEE(word(d2));
  SEE(cuMemHostRegister(pinned, usual_size, 0));
  SEE(cuCtxDestroy(other));
  SEE(cuMemGetAddressRange(nullptr, out, its_memory));
  SEE(cuMemGetAddressRange(nullptr, out, its_pooled));
  SEE(cuMemGetAddressRange(nullptr, out, its_managed));
  SEE(cuMemHostGetFlags(out, its_pinned));
  SEE(cuMemHostUnregister(its_registered));
  SEE(cuMemFree(its_memory));
  SEE(cuMemFree(its_pooled));
}

}  // namespace conformance::contexts
