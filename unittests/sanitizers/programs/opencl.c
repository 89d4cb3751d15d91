#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include "gpu.h"

struct Gpu {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_event last; /* the end of the latest callback */
};

typedef struct {
  void (*function)(void*);
  void* data;
  cl_event done;
} Callback;

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(gpu->platform, #name))

Gpu* gpu_open(void) {
  Gpu* gpu = (Gpu*)calloc(1, sizeof(Gpu));
  CHECK(clGetPlatformIDs(1, &gpu->platform, NULL) == CL_SUCCESS);
  CHECK(clGetDeviceIDs(gpu->platform, CL_DEVICE_TYPE_ALL, 1, &gpu->device, NULL) == CL_SUCCESS);
  gpu->context = clCreateContext(NULL, 1, &gpu->device, NULL, NULL, NULL);
  gpu->queue = clCreateCommandQueueWithProperties(gpu->context, gpu->device, NULL, NULL);
  return gpu;
}

void gpu_close(Gpu* gpu) {
  if (gpu->last) clReleaseEvent(gpu->last);
  clReleaseCommandQueue(gpu->queue);
  clReleaseContext(gpu->context);
  free(gpu);
}

void* gpu_allocate(Gpu* gpu, size_t size) {
  void* memory = EXTENSION(clDeviceMemAllocINTEL)(gpu->context, gpu->device, NULL, size, 0, NULL);
  CHECK(memory);
  return memory;
}

void gpu_free(Gpu* gpu, void* memory) { EXTENSION(clMemFreeINTEL)(gpu->context, memory); }

void gpu_copy(Gpu* gpu, void* to, const void* from, size_t size) {
  EXTENSION(clEnqueueMemcpyINTEL)(gpu->queue, CL_FALSE, to, from, size, 0, NULL, NULL);
}

static void on_complete(cl_event event, cl_int status, void* data) {
  const Callback callback = *(Callback*)data;
  free(data);
  callback.function(callback.data);
  clReleaseEvent(event);
  clSetUserEventStatus(callback.done, status);
  clReleaseEvent(callback.done);
}

void gpu_call_back(Gpu* gpu, void (*function)(void*), void* data) {
  Callback* callback = (Callback*)malloc(sizeof(Callback));
  callback->function = function;
  callback->data = data;
  callback->done = clCreateUserEvent(gpu->context, NULL);
  cl_event marker = NULL;
  if (gpu->last) clReleaseEvent(gpu->last);
  clEnqueueMarkerWithWaitList(gpu->queue, 0, NULL, &marker);
  clEnqueueBarrierWithWaitList(gpu->queue, 1, &callback->done, &gpu->last);
  CHECK(clSetEventCallback(marker, CL_COMPLETE, on_complete, callback) == CL_SUCCESS);
  clFlush(gpu->queue);
}

void gpu_wait(Gpu* gpu) { clFinish(gpu->queue); }

int gpu_is_idle(Gpu* gpu) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(gpu->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status == CL_COMPLETE;
}

/* A build brings clang and LLVM into the process, and a launch the code that they make. */
void gpu_use_specialities(Gpu* gpu) {
  const char* source = "kernel void add(global int* value) { *value += 2; }";
  cl_program program = clCreateProgramWithSource(gpu->context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "add", NULL);
  clReleaseProgram(program);

  cl_mem buffer = clCreateBuffer(gpu->context, 0, sizeof(int), NULL, NULL);
  int* mapped = (int*)clEnqueueMapBuffer(gpu->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int),
                                         0, NULL, NULL, NULL);
  *mapped = 1;
  clEnqueueUnmapMemObject(gpu->queue, buffer, mapped, 0, NULL, NULL);
  const size_t one = 1;
  int sum = 0;
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  clEnqueueNDRangeKernel(gpu->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(gpu->queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
  CHECK(sum == 3);
  clReleaseKernel(kernel);
  clReleaseMemObject(buffer);
}
