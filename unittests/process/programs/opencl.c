#include <CL/cl.h>

#include "work.h"

static cl_context make_context(cl_device_id* device) {
  cl_platform_id platform = NULL;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, device, NULL));
  return clCreateContext(NULL, 1, device, NULL, NULL, NULL);
}

static void release_event(cl_event event, cl_int status, void* data) {
  (void)data;
  CHECK(status || clReleaseEvent(event));
}

static void call_function(cl_event event, cl_int status, void* function) {
  (void)status;
  ((void (*)(void*))function)(event);
}

void work(int has_mistakes) {
  cl_device_id device = NULL;
  cl_context context = make_context(&device);
  cl_command_queue queues[queue_count];
  cl_mem buffers[buffer_count];
  cl_event last = NULL;
  for (int i = 0; i < buffer_count; ++i)
    buffers[i] = clCreateBuffer(context, 0, byte_count, NULL, NULL);
  for (int q = 0; q < queue_count; ++q) {
    queues[q] = clCreateCommandQueue(context, device, 0, NULL);
    for (int i = 0; i < buffer_count; ++i) {
      const cl_uint waits = last && !has_mistakes;
      cl_event filled = NULL;
      CHECK(clEnqueueFillBuffer(queues[q], buffers[i], &q, sizeof q, 0, byte_count, waits,
                                waits ? &last : NULL, &filled));
      /* A callback tells the host that its command has finished, which orders the later ones. */
      if (q > 0)
        CHECK(clRetainEvent(filled) ||
              clSetEventCallback(filled, CL_COMPLETE, release_event, NULL));
      if (last && !(has_mistakes && i == 1)) CHECK(clReleaseEvent(last));
      last = filled;
    }
    if (!has_mistakes || q == 1) CHECK(clFlush(queues[q]));
  }
  for (int q = 0; q < queue_count; ++q)
    CHECK(clFinish(queues[q]) || clReleaseCommandQueue(queues[q]));
  for (int i = has_mistakes ? 2 : 0; i < buffer_count; ++i) CHECK(clReleaseMemObject(buffers[i]));
  CHECK(clReleaseEvent(last) || clReleaseContext(context));
}

void call_on_driver_thread(void (*function)(void*)) {
  cl_device_id device = NULL;
  cl_context context = make_context(&device);
  cl_event event = clCreateUserEvent(context, NULL);
  CHECK(clSetEventCallback(event, CL_COMPLETE, call_function, (void*)function));
  CHECK(clSetUserEventStatus(event, CL_COMPLETE) || clWaitForEvents(1, &event));
  CHECK(clReleaseEvent(event) || clReleaseContext(context));
}

void build_program(void) {
  cl_device_id device = NULL;
  cl_context context = make_context(&device);
  const char* source = "kernel void clear(global float* out) { out[get_global_id(0)] = sin(0.f); }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  CHECK(clReleaseProgram(program) || clReleaseContext(context));
}
