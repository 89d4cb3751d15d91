#include "unittests/engine/support.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace engine_tests {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL gave " + std::to_string(status));
}

cl_platform_id platform_named(const std::string& part) {
  cl_platform_id platforms[8] = {};
  cl_uint count = 0;
  check(clGetPlatformIDs(std::size(platforms), platforms, &count));
  for (cl_uint index = 0; index < count; ++index) {
    char name[256] = {};
    check(clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, nullptr));
    if (std::string_view(name).find(part) != std::string_view::npos) return platforms[index];
  }
  throw std::runtime_error("no platform is called " + part);
}

std::string contents_of(const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Ints counting(std::size_t count, cl_int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

gpumock::FindingMatcher IsKernelFinding(const std::string& rule, const std::string& source,
                                        const std::string& text) {
  const auto line_of = [](const gpumock::Finding& finding) {
    const bool has_line = !finding.stacks.empty() && finding.stacks[0].label == "in the kernel";
    return has_line ? finding.stacks[0].frames.at(0).line : 0;
  };
  const std::string above = source.substr(0, source.find("// here"));
  const int line = 1 + static_cast<int>(std::ranges::count(above, '\n'));
  return AllOf(IsFinding(rule, HasSubstr(text)), testing::ResultOf(line_of, line));
}

Gpu::Gpu(cl_platform_id chosen) : platform(chosen) {
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = keep(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
  queue = another_queue();
}

Gpu::~Gpu() {
  for (; !clean_ups_.empty(); clean_ups_.pop_back()) clean_ups_.back()();
}

cl_command_queue Gpu::another_queue() {
  return keep(clCreateCommandQueueWithProperties(context, device, nullptr, nullptr),
              clReleaseCommandQueue);
}

cl_program Gpu::unbuilt(const std::string& source) {
  const char* text = source.c_str();
  return keep(clCreateProgramWithSource(context, 1, &text, nullptr, nullptr), clReleaseProgram);
}

cl_program Gpu::built(cl_program program, const std::string& options) {
  if (clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS)
    return program;
  std::vector<char> log(1 << 16);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
  throw std::runtime_error(log.data());
}

cl_kernel Gpu::kernel_of(cl_program program, const char* name) {
  return keep(clCreateKernel(program, name, nullptr), clReleaseKernel);
}

cl_mem Gpu::image(std::size_t width, std::size_t height, std::vector<float> values) {
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height};
  values.resize(4 * width * height);
  return keep(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, values.data(), nullptr),
              clReleaseMemObject);
}

cl_int* Gpu::shared_ints(std::size_t count) {
  auto* values = static_cast<cl_int*>(EXTENSION_FUNCTION(*this, clSharedMemAllocINTEL)(
      context, device, nullptr, count * sizeof(cl_int), 0, nullptr));
  check(values ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
  clean_ups_.emplace_back([this, values] {
    EXTENSION_FUNCTION(*this, clMemBlockingFreeINTEL)(context, values);
  });
  std::fill_n(values, count, 0);
  return values;
}

cl_event Gpu::enqueue(cl_command_queue on, cl_kernel code, const Range& range) {
  const auto or_null = [](const auto& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(on, code, range.global.size(), or_null(range.offset),
                               range.global.data(), or_null(range.local), 0, nullptr, &event));
  check(clFlush(on));
  return keep(event, clReleaseEvent);
}

cl_int Gpu::wait_for(cl_event event) {
  clWaitForEvents(1, &event);
  cl_int status = CL_QUEUED;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

Ints Gpu::results_of(const std::string& source, std::size_t items, std::size_t group_size) {
  cl_mem results = zeros(items);
  check(run(kernel(source), {{items}, {group_size}}, results));
  return read(results);
}

std::size_t Gpu::size_of(cl_mem memory) {
  std::size_t size = 0;
  check(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr));
  return size;
}

void Gpu::set_argument(cl_kernel code, cl_uint index, Local local) {
  check(clSetKernelArg(code, index, local.bytes, nullptr));
}

void Gpu::set_argument(cl_kernel code, cl_uint index, cl_int* shared) {
  check(clSetKernelArgSVMPointer(code, index, shared));
}

}  // namespace engine_tests
