/* For the CUDA runtime, and for HIP. */
#ifdef WORK_ON_HIP
#include <hip/hip_runtime_api.h>
#define API(name) hip##name
#else
#include <cuda_runtime_api.h>
#define API(name) cuda##name
#endif

#include "work.h"

static void call_function(API(Stream_t) stream, API(Error_t) status, void* function) {
  (void)status;
  if (function) ((void (*)(void*))function)(stream);
}

void work(int has_mistakes) {
  API(Stream_t) streams[queue_count];
  void* buffers[buffer_count];
  API(Event_t) last = NULL;
  CHECK(API(EventCreate)(&last));
  for (int i = 0; i < buffer_count; ++i) CHECK(API(Malloc)(&buffers[i], byte_count));
  for (int q = 0; q < queue_count; ++q) {
    CHECK(API(StreamCreateWithFlags)(&streams[q], API(StreamNonBlocking)));
    if (!has_mistakes) CHECK(API(StreamWaitEvent)(streams[q], last, 0));
    for (int i = 0; i < buffer_count; ++i) {
      CHECK(API(MemsetAsync)(buffers[i], q, byte_count, streams[q]));
      if (i == 1) CHECK(API(StreamAddCallback)(streams[q], call_function, NULL, 0));
    }
    CHECK(API(EventRecord)(last, streams[q]));
  }
  CHECK(API(DeviceSynchronize)());
  for (int q = has_mistakes; q < queue_count; ++q) CHECK(API(StreamDestroy)(streams[q]));
  for (int i = has_mistakes ? 2 : 0; i < buffer_count; ++i) CHECK(API(Free)(buffers[i]));
  CHECK(API(EventDestroy)(last));
}

void call_on_driver_thread(void (*function)(void*)) {
  CHECK(API(StreamAddCallback)(NULL, call_function, (void*)function, 0));
  CHECK(API(StreamSynchronize)(NULL));
}
