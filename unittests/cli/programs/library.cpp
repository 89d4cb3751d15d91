#include "library.hpp"

namespace {

StaticContext library_context;
cl_context last_context = nullptr;

[[gnu::destructor]] void release_last_context() {
  if (last_context) clReleaseContext(last_context);
}

}  // namespace

cl_context make_context() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);  // context made
}

void leak_in_library() {
  make_context();  // context leaked
}

void hold_until_static_destructor() { library_context.handle = make_context(); }

void hold_until_destructor_function() { last_context = make_context(); }
