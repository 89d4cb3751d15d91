#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <cstdlib>
#include <initializer_list>

#include "gpu.hpp"

#define EXTENSION(name) \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))

namespace gpu {
namespace {

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queues[2];
cl_event newest[2];

// For the event of the queue's next command.
cl_event* next_event(Queue queue) {
  if (newest[queue]) clReleaseEvent(newest[queue]);
  return &newest[queue];
}

}  // namespace

void open() {
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr);
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  for (auto& queue : queues)
    queue = clCreateCommandQueueWithProperties(context, device, timed, nullptr);
}

void close() {
  for (const Queue queue : {first, second}) {
    next_event(queue);
    clReleaseCommandQueue(queues[queue]);
  }
  clReleaseContext(context);
}

void* allocate_on_device(std::size_t size) {
  return EXTENSION(clDeviceMemAllocINTEL)(context, device, nullptr, size, 0, nullptr);
}

void* allocate_pinned(std::size_t size) {
  return EXTENSION(clHostMemAllocINTEL)(context, nullptr, size, 0, nullptr);
}

void free_memory(void* memory) { EXTENSION(clMemBlockingFreeINTEL)(context, memory); }

void copy(Queue queue, void* to, const void* from, std::size_t size) {
  const auto enqueue = EXTENSION(clEnqueueMemcpyINTEL);
  enqueue(queues[queue], CL_FALSE, to, from, size, 0, nullptr, next_event(queue));
  clFlush(queues[queue]);
}

void fill(Queue queue, void* to, char value, std::size_t size) {
  const auto enqueue = EXTENSION(clEnqueueMemFillINTEL);
  enqueue(queues[queue], to, &value, 1, size, 0, nullptr, next_event(queue));
  clFlush(queues[queue]);
}

void wait(Queue queue) { clFinish(queues[queue]); }

bool is_idle(Queue queue) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(newest[queue], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status == CL_COMPLETE;
}

void time_a_fill(void* to, bool (*is_done)(bool)) {
  fill(first, to, 1, 64);
  cl_ulong end = 0;
  while (!is_done(clGetEventProfilingInfo(newest[first], CL_PROFILING_COMMAND_END, sizeof end, &end,
                                          nullptr) == CL_SUCCESS))
    continue;
}

void call_back(Queue queue, void (*function)()) {
  const auto call = [](cl_event /*event*/, cl_int /*status*/, void* data) {
    reinterpret_cast<void (*)()>(data)();
  };
  clSetEventCallback(newest[queue], CL_COMPLETE, call, reinterpret_cast<void*>(function));
}

void record_copy(void* /*to*/, const void* /*from*/, std::size_t /*size*/) { std::abort(); }

void replay() { std::abort(); }

}  // namespace gpu
