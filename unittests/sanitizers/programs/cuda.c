#include <cuda.h>
#include <sched.h>

#include "gpu.h"

struct Gpu {
  CUcontext context;
  CUstream stream;
};

Gpu* gpu_open(void) {
  Gpu* gpu = (Gpu*)malloc(sizeof(Gpu));
  CHECK(cuInit(0) == CUDA_SUCCESS);
  cuDevicePrimaryCtxRetain(&gpu->context, 0);
  cuCtxSetCurrent(gpu->context);
  CHECK(cuStreamCreate(&gpu->stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
  return gpu;
}

void gpu_close(Gpu* gpu) {
  cuStreamDestroy(gpu->stream);
  cuDevicePrimaryCtxRelease(0);
  free(gpu);
}

void* gpu_allocate(Gpu* gpu, size_t size) {
  CUdeviceptr memory = 0;
  cuCtxSetCurrent(gpu->context);
  CHECK(cuMemAlloc(&memory, size) == CUDA_SUCCESS);
  return (void*)memory;
}

void gpu_free(Gpu* gpu, void* memory) {
  (void)gpu;
  cuMemFree((CUdeviceptr)memory);
}

void gpu_copy(Gpu* gpu, void* to, const void* from, size_t size) {
  cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, gpu->stream);
}

void gpu_call_back(Gpu* gpu, void (*function)(void*), void* data) {
  CHECK(cuLaunchHostFunc(gpu->stream, function, data) == CUDA_SUCCESS);
}

void gpu_wait(Gpu* gpu) { cuStreamSynchronize(gpu->stream); }

int gpu_is_idle(Gpu* gpu) { return cuStreamQuery(gpu->stream) == CUDA_SUCCESS; }

typedef struct {
  cuuint32_t is_asked, is_answered;
  long value;
} Mailbox;

static void answer(void* mailbox) { ((Mailbox*)mailbox)->value *= 2; }

/* The host and the stream take turns through words in memory, with no call in between. */
void gpu_use_specialities(Gpu* gpu) {
  Mailbox* mailbox = NULL;
  CHECK(cuMemAllocHost((void**)&mailbox, sizeof(Mailbox)) == CUDA_SUCCESS);
  mailbox->is_asked = mailbox->is_answered = 0;
  cuStreamWaitValue32(gpu->stream, (CUdeviceptr)&mailbox->is_asked, 1, CU_STREAM_WAIT_VALUE_EQ);
  gpu_call_back(gpu, answer, mailbox);
  cuStreamWriteValue32(gpu->stream, (CUdeviceptr)&mailbox->is_answered, 1, 0);

  mailbox->value = 21;
  __atomic_store_n(&mailbox->is_asked, 1, __ATOMIC_RELEASE);
  while (!__atomic_load_n(&mailbox->is_answered, __ATOMIC_ACQUIRE)) sched_yield();
  CHECK(mailbox->value == 42);
  gpu_wait(gpu);
  cuMemFreeHost(mailbox);
}
