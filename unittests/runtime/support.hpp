// What the runtime's tests share.
#pragma once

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

// Has these kernels, and gives the fake their stand-ins:
//   scale(global int* values, int factor)
//   group_sizes(global int* out, local int* scratch), which writes the work-group's x and y size
rt::program build_kernels(const rt::context& context);

// The runtime's exception, if the action throws one.
std::optional<rt::exception> error_of(const std::function<void()>& action);
testing::AssertionResult throws(rt::errc code, const std::string& text,
                                const std::function<void()>& action);

// A queue on the first device of whichever driver is in use.
class QueueTest : public gpumock::Test {
 protected:
  rt::device device = rt::device::first(opencl);
  rt::queue queue{device};
  rt::context context = queue.get_context();
};

}  // namespace runtime_tests

// The statement must throw an rt::exception of this code, whose message contains `text`.
#define EXPECT_RT_ERROR(code, text, ...) \
  EXPECT_TRUE(::runtime_tests::throws(::gpumock::rt::errc::code, text, [&] { __VA_ARGS__; }))
