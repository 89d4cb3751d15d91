#include <cuda.h>

#include "work.h"

static void enter_context(void) {
  CUcontext context = NULL;
  CHECK(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxPushCurrent(context));
}

static void leave_context(void) { CHECK(cuCtxPopCurrent(NULL) || cuDevicePrimaryCtxRelease(0)); }

static void do_nothing(void* data) { (void)data; }

void work(int has_mistakes) {
  enter_context();
  CUstream streams[queue_count];
  CUdeviceptr buffers[buffer_count];
  CUevent last = NULL;
  CHECK(cuEventCreate(&last, 0));
  for (int i = 0; i < buffer_count; ++i) CHECK(cuMemAlloc(&buffers[i], byte_count));
  for (int q = 0; q < queue_count; ++q) {
    CHECK(cuStreamCreate(&streams[q], CU_STREAM_NON_BLOCKING));
    if (!has_mistakes) CHECK(cuStreamWaitEvent(streams[q], last, 0));
    for (int i = 0; i < buffer_count; ++i) {
      CHECK(cuMemsetD8Async(buffers[i], q, byte_count, streams[q]));
      if (i == 1) CHECK(cuLaunchHostFunc(streams[q], do_nothing, NULL));
    }
    CHECK(cuEventRecord(last, streams[q]));
  }
  CHECK(cuCtxSynchronize());
  for (int q = has_mistakes; q < queue_count; ++q) CHECK(cuStreamDestroy(streams[q]));
  for (int i = has_mistakes ? 2 : 0; i < buffer_count; ++i) CHECK(cuMemFree(buffers[i]));
  CHECK(cuEventDestroy(last));
  if (!has_mistakes) leave_context();
}

void call_on_driver_thread(void (*function)(void*)) {
  enter_context();
  CHECK(cuLaunchHostFunc(NULL, function, NULL) || cuStreamSynchronize(NULL));
  leave_context();
}
