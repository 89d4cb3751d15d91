// Doubles some numbers on the first device, and makes the mistake that its argument names.
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static const char* source = "kernel void twice(global int* v) { v[get_global_id(0)] *= 2; }";

static cl_context kept_context;

__attribute__((noinline)) static void lose_buffer(cl_context context) {
  clCreateBuffer(context, 0, 64, NULL, NULL);  // lost
}

int main(int count, char** arguments) {
  const char* mistake = count > 1 ? arguments[1] : "";
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 3;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  int values[4] = {1, 2, 3, 4};
  if (strcmp(mistake, "ask") == 0)
    clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS + 0x7000, 0, NULL, NULL);
  if (strcmp(mistake, "vendor") == 0)
    clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof *values, values, NULL);
  cl_int code = 0;
  cl_mem buffer =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);  // made
  if (buffer) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    const size_t items = 4;
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL,
                        NULL);  // fetched
    clFinish(queue);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
  }
  printf("%d %d\n", code, values[3]);
  if (strcmp(mistake, "twice") == 0) clReleaseMemObject(buffer);  // again
  if (strcmp(mistake, "lose") == 0) lose_buffer(context);
  clReleaseCommandQueue(queue);
  if (strcmp(mistake, "keep") == 0 || strcmp(mistake, "lose") == 0) {
    kept_context = context;
  } else {
    clReleaseContext(context);
  }
  return 0;
}
