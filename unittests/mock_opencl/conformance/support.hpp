// What the OpenCL behaviour tests share. They use the public API alone, so one binary runs on the
// fake and on real drivers.
#pragma once

#include <CL/cl.h>

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

namespace gpumock::conformance {

using Bytes = std::vector<std::uint8_t>;
using Triple = std::array<std::size_t, 3>;

// Bytes that count up from `first`. The period is prime, so a misplaced row or slice shows.
Bytes counting(std::size_t size, std::uint8_t first = 1);
Bytes slice(const Bytes& bytes, std::size_t offset, std::size_t size);
Bytes bytes_at(const void* data, std::size_t size);
std::vector<std::string> split(const std::string& text, char separator);

// Where a box lies in linear memory. The first coordinate counts bytes.
struct Placement {
  Triple origin;
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

// The reference for every rectangular transfer: `target`, with the box copied into it.
Bytes with_box(Bytes target, const Placement& to, const Bytes& source, const Placement& from,
               const Triple& region);

cl_int release(cl_device_id device);
cl_int release(cl_context context);
cl_int release(cl_command_queue queue);
cl_int release(cl_mem memory);
cl_int release(cl_sampler sampler);
cl_int release(cl_program program);
cl_int release(cl_kernel kernel);
cl_int release(cl_event event);

struct Site {
  const char* file;
  int line;
  const char* text;
};

void expect_code(const Site& site, cl_int expected, cl_int actual);

#define CONFORMANCE_SITE(...) (::gpumock::conformance::Site{__FILE__, __LINE__, #__VA_ARGS__})
// For answers that are no mistake of the caller's, and so raise no finding.
#define EXPECT_CODE(code, ...) expect_code(CONFORMANCE_SITE(__VA_ARGS__), code, __VA_ARGS__)
#define EXPECT_OK(...) expect_code(CONFORMANCE_SITE(__VA_ARGS__), CL_SUCCESS, __VA_ARGS__)
// The last three arguments of a command that waits for nothing and returns no event.
#define NO_EVENTS 0, nullptr, nullptr

template <typename Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { reset(); }

  operator Handle() const { return handle_; }
  Handle get() const { return handle_; }
  // As a list of one, or as a kernel argument.
  const Handle* address() const { return &handle_; }
  // For a call to fill in.
  Handle* out() {
    reset();
    return &handle_;
  }
  void reset() {
    if (handle_) EXPECT_OK(release(std::exchange(handle_, nullptr)));
  }

 private:
  Handle handle_ = nullptr;
};

using Context = Owned<cl_context>;
using Device = Owned<cl_device_id>;
using Event = Owned<cl_event>;
using Kernel = Owned<cl_kernel>;
using Memory = Owned<cl_mem>;
using Program = Owned<cl_program>;
using Queue = Owned<cl_command_queue>;

// Made before a call that must fail, to tell which findings it adds.
class Rejection {
 public:
  Rejection(const Site& site, const char* rule, cl_int& error);
  void expect(cl_int code, cl_int result) const;
  // For calls that return an object or a pointer, and their code through `&error`.
  void expect(cl_int code, const void* result) const;

 private:
  Site site_;
  const char* rule_;
  const cl_int& error_;
  std::optional<detail::FindingWatch> watch_;
};

// The call must fail with this code and, on the fake, raise a finding of this rule.
#define EXPECT_REJECTED_AS(rule, code, ...) \
  Rejection(CONFORMANCE_SITE(__VA_ARGS__), rule, error).expect(code, __VA_ARGS__)
#define EXPECT_REJECTED(code, ...) EXPECT_REJECTED_AS("invalid-call", code, __VA_ARGS__)
#define EXPECT_BAD_VALUE(...) EXPECT_REJECTED(CL_INVALID_VALUE, __VA_ARGS__)
#define EXPECT_OUT_OF_BOUNDS(...) EXPECT_REJECTED_AS("out-of-bounds", CL_INVALID_VALUE, __VA_ARGS__)
#define EXPECT_WRONG_CONTEXT(...) \
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_CONTEXT, __VA_ARGS__)

enum RealDriver : unsigned { pocl = 1, nvidia = 2 };

// Whether one of these drivers is in use. If so, the reason goes into the test's output.
bool departs(unsigned drivers, const char* reason);

// Where a real driver departs from the specification, the test keeps the specification's answer.
// EXCEPT_ON leaves the next statement or block out on that driver, and SKIP_ON the whole test.
#define EXCEPT_ON(drivers, reason) if (!departs(drivers, reason))
#define SKIP_ON(drivers, reason) \
  if (departs(drivers, reason)) GTEST_SKIP() << (reason)
#define NEEDS_FEATURE(present, feature) \
  if (!(present)) GTEST_SKIP() << "needs " feature

// One object's clGet*Info. Every read checks the size protocol: Info{clGetDeviceInfo, device}.
class Info {
 public:
  template <typename Function, typename... Subjects>
  explicit Info(Function* function, const Subjects&... subjects)
      : query_([function, ... raw = borrow(subjects)](cl_uint name, std::size_t size, void* value,
                                                      std::size_t* size_out) {
          return function(raw..., name, size, value, size_out);
        }) {}

  Bytes bytes(cl_uint name) const;
  std::string text(cl_uint name) const;

  template <typename T>
  T get(cl_uint name) const {
    T value{};
    read_exactly(name, &value, sizeof value);
    return value;
  }

  template <typename T>
  std::vector<T> list(cl_uint name) const {
    std::vector<T> values(bytes(name).size() / sizeof(T));
    read_exactly(name, values.data(), values.size() * sizeof(T));
    return values;
  }

  // An unknown name, and too little room for the answer to `name`, must both be rejected.
  void expect_bad_queries_rejected(cl_uint name) const;

 private:
  template <typename T>
  static T borrow(T value) {
    return value;
  }
  template <typename Handle>
  static Handle borrow(const Owned<Handle>& owned) {
    return owned;
  }
  void read_exactly(cl_uint name, void* value, std::size_t size) const;

  std::function<cl_int(cl_uint, std::size_t, void*, std::size_t*)> query_;
};

cl_int status_of(cl_event event);
cl_command_type type_of(cl_event event);

// Collects values from callbacks, which may come on any thread and after the call that caused them.
class CallbackLog {
 public:
  void record(std::intptr_t value);
  std::vector<std::intptr_t> so_far();
  // Waits for `count` values. If they never come, it gives up and returns fewer.
  std::vector<std::intptr_t> await(std::size_t count);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::intptr_t> values_;
};

// The first device of the first platform.
class DeviceTest : public Test {
 protected:
  DeviceTest();

  // Takes over what a call returned, and ends the test unless it set `error` to CL_SUCCESS.
  template <typename Handle>
  Owned<Handle> own(Handle handle) {
    require_created(handle);
    return Owned<Handle>{handle};
  }
  void require_created(const void* result);

  template <typename T>
  T device_value(cl_device_info name) const {
    return Info{clGetDeviceInfo, device}.get<T>(name);
  }
  bool has_extension(const std::string& name) const;
  bool can_partition(cl_device_partition_property scheme) const;

  Context make_context();
  Queue make_queue(cl_context owner, cl_command_queue_properties properties = 0);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_int error = CL_SUCCESS;
};

// The same, with a context and an in-order queue.
class QueueTest : public DeviceTest {
 protected:
  void TearDown() override;

  bool queues_support(cl_command_queue_properties properties) const;

  Memory make_buffer(std::size_t size, cl_mem_flags flags = 0, void* host = nullptr);
  Memory buffer_of(Bytes contents, cl_mem_flags flags = 0);
  Memory make_sub_buffer(cl_mem parent, cl_buffer_region region, cl_mem_flags flags = 0);
  // The step between the offsets at which sub-buffers may begin.
  std::size_t sub_buffer_alignment() const;
  Bytes contents_of(cl_mem buffer);

  Event make_user_event();
  Program make_program(const char* source);
  Program build(const char* source, const char* options = "");
  Kernel make_kernel(cl_program program, const char* name);

  Context context = make_context();
  Queue queue = make_queue(context);
};

}  // namespace gpumock::conformance
