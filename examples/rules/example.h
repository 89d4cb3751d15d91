// What the examples of the rules share. They ignore error codes, to stay short.
#pragma once

#include <CL/cl_ext.h>

// Each example defines these two. `gpumock explain` prints its file.
void wrong(void);
void right(void);

// The first OpenCL device, with an in-order queue. main() creates and releases them.
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

// The one kernel in `source`, which the caller releases.
cl_kernel build_kernel(const char* source);
// Runs the one kernel in `source` as a single work-group, with `buffer` as its argument, and waits.
void run_kernel(const char* source, cl_mem buffer, size_t work_items);
