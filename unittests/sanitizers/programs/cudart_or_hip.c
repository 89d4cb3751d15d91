/* The two runtimes differ in little but their prefix. */
#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define API(name) hip##name
#else
#include <cuda_runtime_api.h>
#define API(name) cuda##name
#endif

#include "gpu.h"

#define CALL(name, ...) CHECK(API(name)(__VA_ARGS__) == API(Success))

struct Gpu {
  API(Stream_t) stream;
};

typedef struct {
  void (*function)(void*);
  void* data;
} Callback;

Gpu* gpu_open(void) {
  Gpu* gpu = (Gpu*)malloc(sizeof(Gpu));
  CALL(StreamCreateWithFlags, &gpu->stream, API(StreamNonBlocking));
  return gpu;
}

void gpu_close(Gpu* gpu) {
  CALL(StreamDestroy, gpu->stream);
  free(gpu);
}

void* gpu_allocate(Gpu* gpu, size_t size) {
  (void)gpu;
  void* memory = NULL;
  CALL(Malloc, &memory, size);
  return memory;
}

void gpu_free(Gpu* gpu, void* memory) {
  (void)gpu;
  (void)API(Free)(memory);
}

void gpu_copy(Gpu* gpu, void* to, const void* from, size_t size) {
  CALL(MemcpyAsync, to, from, size, API(MemcpyDefault), gpu->stream);
}

static void on_reached(API(Stream_t) stream, API(Error_t) status, void* data) {
  (void)stream;
  (void)status;
  const Callback callback = *(Callback*)data;
  free(data);
  callback.function(callback.data);
}

void gpu_call_back(Gpu* gpu, void (*function)(void*), void* data) {
  Callback* callback = (Callback*)malloc(sizeof(Callback));
  callback->function = function;
  callback->data = data;
  CALL(StreamAddCallback, gpu->stream, on_reached, callback, 0);
}

void gpu_wait(Gpu* gpu) { CALL(StreamSynchronize, gpu->stream); }

int gpu_is_idle(Gpu* gpu) { return API(StreamQuery)(gpu->stream) == API(Success); }

/* Managed memory, and the stream that each thread has for as long as it lives. */
void gpu_use_specialities(Gpu* gpu) {
  char* managed = NULL;
  CALL(MallocManaged, (void**)&managed, 64, API(MemAttachGlobal));
  CALL(MemsetAsync, managed, 3, 64, API(StreamPerThread));
  CALL(StreamSynchronize, API(StreamPerThread));
  CHECK(managed[63] == 3);
  gpu_free(gpu, managed);
}
