// Built twice: as a library that `scenario` links, and as a plug-in.
#pragma once

#include <CL/cl.h>

// Constructed before the first OpenCL call, and so destroyed after whatever that call set up.
struct StaticContext {
  ~StaticContext() {
    if (handle) clReleaseContext(handle);
  }
  cl_context handle = nullptr;
};

extern "C" {
cl_context make_context();
void leak_in_library();
void hold_until_static_destructor();
void hold_until_destructor_function();
}
