// What the runtime's tests share.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include <gpumock/gtest.hpp>
#include <gpumock/runtime/opencl.hpp>

namespace runtime_tests {

namespace rt = gpumock::rt;
inline constexpr rt::backend opencl = rt::backend::opencl;
inline constexpr rt::backend level_zero = rt::backend::level_zero;
inline constexpr rt::backend cuda = rt::backend::cuda;
inline constexpr rt::backend hip = rt::backend::hip;

template <rt::backend Backend, typename Object, typename Native>
constexpr bool maps_to = std::is_same_v<rt::backend_return_t<Backend, Object>, Native>&&
    std::is_same_v<rt::backend_input_t<Backend, Object>, Native>;

struct Release {
  void operator()(cl_device_id handle) const { clReleaseDevice(handle); }
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// The reference that get_native gives to its caller.
template <typename Object>
auto native_of(const Object& object) {
  return Owned<rt::backend_return_t<opencl, Object>>(rt::get_native<opencl>(object));
}

// Holds back the commands that depend on it, at most until it is destroyed.
class Gate {
 public:
  explicit Gate(const rt::context& context);
  ~Gate() { open(); }

  const rt::event& event() const { return event_; }
  void open(cl_int status = CL_COMPLETE);

 private:
  Owned<cl_event> closed_;
  rt::event event_;
};

// The parameter of the kernel `affine`.
struct Affine {
  std::int8_t sign;
  std::int32_t factor;
  std::int64_t offset;
  std::int16_t last;
};

// Builds those in kernels/, and gives the fake CUDA and HIP their stand-ins.
rt::program build_kernels(const rt::context& context);
rt::program build_kernels(const rt::context& context, rt::code_format format);
rt::code_format usual_format(rt::backend which);
// Skips the test if the build had no compiler for it.
std::string kernels_code(rt::code_format format);

// Ends the test as skipped, also from a constructor or a helper.
[[noreturn]] void skip(const std::string& reason);
bool is_fake(rt::backend which);
// The last of the first platform, so that with two it is not the one that drivers default to.
// Skips the test if a real machine has none.
rt::device test_device(rt::backend which);
// Skip the test unless the device has them.
rt::command_graph new_graph(const rt::queue& like);
rt::command_graph new_recording(const rt::queue& like);
// The fakes warn of each call that they reject.
void allow_rejected_calls();

// The runtime's exception, if the action throws one.
std::optional<rt::exception> error_of(const std::function<void()>& action);
testing::AssertionResult throws(rt::errc code, const std::string& text,
                                const std::function<void()>& action);

// A queue on the first device of whichever OpenCL driver is in use.
class QueueTest : public gpumock::Test {
 protected:
  rt::device device = rt::device::first(opencl);
  rt::queue queue{device};
  rt::context context = queue.get_context();
};

// A queue, and a buffer of four ints, on one back end.
class DeviceTest : public gpumock::Test {
 protected:
  using Values = std::array<int, 4>;

  explicit DeviceTest(rt::backend under_test) : which(under_test) {}

  Values download(const rt::buffer& source) const;
  rt::kernel kernel(const std::string& name) const;

  const rt::backend which;
  const Values input{1, 2, 3, 4};
  rt::device device = test_device(which);
  rt::queue queue{device};
  rt::context context = queue.get_context();
  rt::buffer buffer{context, sizeof input};
};

class BackendTest : public testing::WithParamInterface<rt::backend>, public DeviceTest {
 protected:
  BackendTest() : DeviceTest(GetParam()) {}
};

}  // namespace runtime_tests

#define INSTANTIATE_FOR_BACKENDS(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), testing::PrintToStringParamName())
#define INSTANTIATE_FOR_ALL_BACKENDS(suite) \
  INSTANTIATE_FOR_BACKENDS(suite, opencl, level_zero, cuda, hip)

// The statement must throw an rt::exception of this code, whose message contains `text`.
#define EXPECT_RT_ERROR(code, text, ...) \
  EXPECT_TRUE(::runtime_tests::throws(::gpumock::rt::errc::code, text, [&] { __VA_ARGS__; }))
