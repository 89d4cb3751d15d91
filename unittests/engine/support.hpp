// Building and launching OpenCL kernels in a few words.
#pragma once

#include <CL/cl_ext.h>

#include <cstddef>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

#define EXTENSION_FUNCTION(gpu, function) \
  reinterpret_cast<decltype(function)*>(  \
      clGetExtensionFunctionAddressForPlatform((gpu).platform, #function))

namespace engine_tests {

using gpumock::IsFinding;
using gpumock::take_findings;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Ints = std::vector<cl_int>;

// These throw, which ends the test.
void check(cl_int status);
cl_platform_id platform_named(const std::string& part);

// Empty if there is no such file.
std::string contents_of(const char* path);
Ints counting(std::size_t count, cl_int first = 0);

// Its message has that text, and it names the line of the source that ends with "// here".
gpumock::FindingMatcher IsKernelFinding(const std::string& rule, const std::string& source,
                                        const std::string& text);

struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;   // empty for the driver's choice
  std::vector<std::size_t> offset;  // empty for none
};

struct Local {
  std::size_t bytes;
};

// A context and an in-order queue. It releases all that it makes.
class Gpu {
 public:
  explicit Gpu(cl_platform_id chosen = platform_named(""));
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  template <typename Handle>
  Handle keep(Handle handle, cl_int (*release)(Handle)) {
    check(handle ? CL_SUCCESS : CL_INVALID_VALUE);
    clean_ups_.emplace_back([=] { release(handle); });
    return handle;
  }

  cl_command_queue another_queue();
  cl_program unbuilt(const std::string& source);
  cl_program built(cl_program program, const std::string& options = "-cl-std=CL3.0");
  cl_kernel kernel_of(cl_program program, const char* name = "k");
  // The source's kernel "k".
  cl_kernel kernel(const std::string& source) { return kernel_of(built(unbuilt(source))); }

  template <typename T = cl_int>
  cl_mem buffer(std::vector<T> values) {
    return keep(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T),
                               values.data(), nullptr),
                clReleaseMemObject);
  }
  cl_mem zeros(std::size_t count) { return buffer(Ints(count)); }
  // Of four floats to an element.
  cl_mem image(std::size_t width, std::size_t height, std::vector<float> values);
  // Zeros that the host and kernels share, with atomics.
  cl_int* shared_ints(std::size_t count);

  template <typename T = cl_int>
  std::vector<T> read(cl_mem memory) const {
    std::vector<T> values(size_of(memory) / sizeof(T));
    check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size_of(memory), values.data(), 0, nullptr,
                              nullptr));
    return values;
  }

  template <typename... Arguments>
  static void bind([[maybe_unused]] cl_kernel code, const Arguments&... arguments) {
    [[maybe_unused]] cl_uint index = 0;
    (set_argument(code, index++, arguments), ...);
  }
  cl_event enqueue(cl_command_queue on, cl_kernel code, const Range& range);
  // Returns the command's final status.
  static cl_int wait_for(cl_event event);

  template <typename... Arguments>
  cl_int run(cl_kernel code, const Range& range, const Arguments&... arguments) {
    bind(code, arguments...);
    return wait_for(enqueue(queue, code, range));
  }
  // What a kernel writes to its only argument, which has an int for each work-item.
  Ints results_of(const std::string& source, std::size_t items, std::size_t group_size);

  cl_platform_id platform;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  static std::size_t size_of(cl_mem memory);

  template <typename T>
  static void set_argument(cl_kernel code, cl_uint index, const T& value) {
    check(clSetKernelArg(code, index, sizeof value, &value));
  }
  static void set_argument(cl_kernel code, cl_uint index, Local local);
  static void set_argument(cl_kernel code, cl_uint index, cl_int* shared);

  std::vector<std::function<void()>> clean_ups_;
};

class KernelTest : public gpumock::FakeTest {
 protected:
  Gpu gpu;
};

}  // namespace engine_tests
