// usage: engine_client VALUE [PREAMBLE]
// Builds a kernel that writes VALUE, and prints what it wrote and whether clang was needed.
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static int has_loaded_clang(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  int found = 0;
  for (char line[4096]; fgets(line, sizeof line, maps);)
    found |= strstr(line, "libgpumock_clang") != 0;
  fclose(maps);
  return found;
}

int main(int argc, char** argv) {
  const char* source[] = {argc > 2 ? argv[2] : "",
                          "\nkernel void k(global int* v) { *v = ", argv[1], "; }"};
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 4, source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);

  int value = 0;
  const size_t items = 1;
  cl_mem buffer = clCreateBuffer(context, 0, sizeof value, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  printf("%d %s\n", value, has_loaded_clang() ? "compiled" : "cached");

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
