// usage: sines FILE.cl|FILE.spv [overrun]
// Computes sines with OpenCL, and checks them. With "overrun", its buffer is one value too small.
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { count = 64 };

static cl_program load_program(cl_context context, const char* path) {
  static char bytes[1 << 16];
  FILE* file = fopen(path, "rb");
  if (!file) return NULL;
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  const char* text = bytes;
  return strstr(path, ".spv") ? clCreateProgramWithIL(context, bytes, size, NULL)
                              : clCreateProgramWithSource(context, 1, &text, &size, NULL);
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const size_t items = count;
  const size_t stored = argc > 2 ? count - 1 : count;
  float values[count] = {0};

  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device = NULL;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = load_program(context, argv[1]);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "sines", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, stored * sizeof(float), NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);  // launch
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, stored * sizeof(float), values, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  size_t right = 0;
  for (size_t i = 0; i < stored; ++i)
    right += fabs(values[i] - sin((double)i * acos(-1) / 180)) < 1e-6;
  printf("%zu of %zu values are right\n", right, stored);
  return right != stored;
}
