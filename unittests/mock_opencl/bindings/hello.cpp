// The first program of a user of Khronos's C++ bindings, which build it with -cl-std=CL2.0.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <iostream>

constexpr const char* source = R"(
  kernel void hello(global int* out, int first) { out[get_global_id(0)] = first + get_global_id(0); })";

int main() try {
  const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
  const cl::Program program(context, source, true);
  cl::CommandQueue queue(context);
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, 4 * sizeof(int));
  cl::KernelFunctor<cl::Buffer, int>(program, "hello")(cl::EnqueueArgs(queue, 4), out, 7).wait();
  std::cout << program.getInfo<CL_PROGRAM_KERNEL_NAMES>() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << " failed\n";
  return 1;
}
