// What the tests of the rules, of core and of the harness share.
#pragma once

#include <CL/cl_icd.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gpumock/gtest.hpp>

// The last three arguments of a command that waits for nothing and returns no event.
#define UNLINKED 0, nullptr, nullptr
// Evaluates a call that fits on one line, and notes that line for traced().
#define TRACE(...) (::gpumock::tests::note_line(__FILE__, __LINE__), __VA_ARGS__)

namespace gpumock::tests {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

void note_line(const char* file, int line);
// "created at leak_test.cpp:12", for the last TRACE.
std::string traced(const std::string& label);
// The label and the innermost line of each stack, in the form of traced().
Lines story_of(const Finding& finding);

// Takes the findings so far, and ends the test unless there is just one, of this rule.
Finding take_only(const std::string& rule);
// What reports call a live object of this test: "cl_mem #7 (64 bytes)", and "#7".
std::string name_of(const void* handle);
std::string number_of(const void* handle);
// The message of the exception that `action` throws.
std::string error_of(const std::function<void()>& action);
// Waits for something that another thread does. It gives up only if that never happens.
bool eventually(const std::function<bool()>& condition);

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& contents);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::vector<cl_platform_id> all_platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform);
// The fake's own table. A loader answers null handles itself, and crashes on garbage.
const cl_icd_dispatch& driver();
cl_context new_context();
cl_int status_of(cl_event event);

template <typename Function>
Function* fetch(cl_platform_id platform, const char* name) {
  return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
}
#define EXTENSION_OF(platform, function) fetch<decltype(function)>(platform, #function)

// A context and an in-order queue. No idle time-out runs commands behind a test's back.
class MachineTest : public FakeTest {
 public:
  static constexpr std::size_t buffer_size = 64;

  // Releases the object when the test ends.
  template <typename Handle>
  Handle keep(Handle handle) {
    keep_object(handle, kind_name<Handle>);
    return handle;
  }

  // These are kept.
  cl_mem make_buffer(cl_context owner = nullptr);
  cl_mem make_image();
  void* make_svm();
  cl_command_queue make_queue(cl_command_queue_properties flags = 0);
  // Has the kernels `scale(global float*, float)`, `sum(global const int*, local int*, global
  // int*)` and `sample(sampler_t)`.
  cl_program built_program();
  cl_kernel make_kernel(const char* name);

  cl_int launch(cl_kernel kernel, std::size_t work_items = 4) const;
  std::vector<cl_int> contents_of(cl_mem buffer) const;

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  void keep_object(void* handle, const char* kind);

  std::vector<std::function<void()>> clean_ups_;
  cl_program program_ = nullptr;
};

// Each function calls the fake's table under TRACE.
struct CountedType {
  const char* kind;
  const char* role;  // what messages call its parameter
  cl_int invalid;
  void* (*create)(MachineTest& test);
  cl_int (*retain)(void* handle);
  cl_int (*release)(void* handle);
  cl_int (*query)(void* handle);
};

std::span<const CountedType> counted_types();
const CountedType& counted_type(const std::string& kind);

}  // namespace gpumock::tests
