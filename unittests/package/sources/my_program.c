// Knows nothing of gpumock. It prints its arguments and its machine, and makes a mistake on
// request.
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("<%s>", argv[i]);
  cl_platform_id platform = NULL;
  cl_uint platforms = 0;
  cl_uint devices = 0;
  char name[256] = "none";
  if (clGetPlatformIDs(1, &platform, &platforms) == CL_SUCCESS) {
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &devices);
  }
  printf("platforms: %u, first: %s, devices: %u\n", platforms, name, devices);

  const char* mistake = argc > 1 ? argv[1] : "";
  if (strcmp(mistake, "leak") == 0) {
    clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);  // leaked
  } else if (strcmp(mistake, "bad-call") == 0) {
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL);
  }
  return 0;
}
