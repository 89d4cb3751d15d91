// get_native and make_*: OpenCL calls on the runtime's queue, and the runtime on an OpenCL buffer.
#include <CL/cl_ext.h>

#include <array>
#include <cstdio>

#include <gpumock/runtime/opencl.hpp>

namespace rt = gpumock::rt;
constexpr rt::backend opencl = rt::backend::opencl;

int main() try {
  const rt::queue queue(rt::device::first(opencl));
  std::array<int, 2> values{};

  cl_context context = rt::get_native<opencl>(queue.get_context());  // retained for us
  cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, nullptr, nullptr);
  clReleaseContext(context);

  const rt::buffer buffer = rt::make_buffer<opencl>(memory, queue.get_context());  // retains it
  queue.fill(buffer, 21);

  cl_command_queue native = rt::get_native<opencl>(queue);
  const auto migrate = rt::opencl::get_extension_function<clEnqueueMigrateMemObjectEXT_fn>(
      queue.get_device(), "cl_ext_migrate_memobject", "clEnqueueMigrateMemObjectEXT");
  if (migrate) migrate(native, 1, &memory, 0, 0, nullptr, nullptr);
  const cl_int code = clEnqueueReadBuffer(native, memory, CL_TRUE, 0, sizeof values, values.data(),
                                          0, nullptr, nullptr);
  clReleaseCommandQueue(native);
  clReleaseMemObject(memory);

  std::printf("read %d and %d\n", values[0], values[1]);
  return code == CL_SUCCESS ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
