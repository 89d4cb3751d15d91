#include "unittests/mock_opencl/conformance/support.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace gpumock::conformance {
namespace {

// No call returns a positive code, so this shows a call that never wrote its own.
constexpr cl_int unwritten_code = 1;

void require_success(cl_int code, const std::string& what) {
  if (code != CL_SUCCESS) throw std::runtime_error(what + " gave code " + std::to_string(code));
}

std::string query_name(cl_uint name) {
  std::ostringstream text;
  text << "query 0x" << std::hex << name;
  return text.str();
}

cl_platform_id first_platform() {
  cl_platform_id platform = nullptr;
  require_success(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  return platform;
}

unsigned real_driver_in_use() {
  if (on_fake("opencl")) return 0;
  const std::string name = Info{clGetPlatformInfo, first_platform()}.text(CL_PLATFORM_NAME);
  if (name == "Portable Computing Language") return pocl;
  if (name == "NVIDIA CUDA") return nvidia;
  return 0;
}

std::size_t offset_of(const Placement& placement, std::size_t row, std::size_t layer) {
  return placement.origin[0] + (placement.origin[1] + row) * placement.row_pitch +
         (placement.origin[2] + layer) * placement.slice_pitch;
}

}  // namespace

Bytes counting(std::size_t size, std::uint8_t first) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::uint8_t>((first + i) % 251);
  return bytes;
}

Bytes slice(const Bytes& bytes, std::size_t offset, std::size_t size) {
  return bytes_at(bytes.data() + offset, size);
}

Bytes bytes_at(const void* data, std::size_t size) {
  const auto* first = static_cast<const std::uint8_t*>(data);
  return {first, first + size};
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

Bytes with_box(Bytes target, const Placement& to, const Bytes& source, const Placement& from,
               const Triple& region) {
  for (std::size_t layer = 0; layer < region[2]; ++layer) {
    for (std::size_t row = 0; row < region[1]; ++row) {
      for (std::size_t byte = 0; byte < region[0]; ++byte) {
        target.at(offset_of(to, row, layer) + byte) = source.at(offset_of(from, row, layer) + byte);
      }
    }
  }
  return target;
}

cl_int release(cl_device_id device) { return clReleaseDevice(device); }
cl_int release(cl_context context) { return clReleaseContext(context); }
cl_int release(cl_command_queue queue) { return clReleaseCommandQueue(queue); }
cl_int release(cl_mem memory) { return clReleaseMemObject(memory); }
cl_int release(cl_sampler sampler) { return clReleaseSampler(sampler); }
cl_int release(cl_program program) { return clReleaseProgram(program); }
cl_int release(cl_kernel kernel) { return clReleaseKernel(kernel); }
cl_int release(cl_event event) { return clReleaseEvent(event); }

void expect_code(const Site& site, cl_int expected, cl_int actual) {
  if (actual == expected) return;
  ADD_FAILURE_AT(site.file, site.line) << site.text << " gave " << actual << ", not " << expected;
}

Rejection::Rejection(const Site& site, const char* rule, cl_int& error)
    : site_(site), rule_(rule), error_(error) {
  error = unwritten_code;
  if (on_fake("opencl")) watch_.emplace();
}

void Rejection::expect(cl_int code, cl_int result) const {
  expect_code(site_, code, result);
  // What a real driver refuses, and for which of several mistakes, is its own affair.
  if (!watch_) {
    if (is_checked()) take_findings();
    return;
  }
  const testing::AssertionResult raised = watch_->take_new(rule_);
  if (!raised) ADD_FAILURE_AT(site_.file, site_.line) << site_.text << ": " << raised.message();
}

void Rejection::expect(cl_int code, const void* result) const {
  expect(code, error_);
  if (result && error_ != CL_SUCCESS) {
    ADD_FAILURE_AT(site_.file, site_.line) << site_.text << " failed, but did not return null";
  }
}

bool departs(unsigned drivers, const char* reason) {
  static const unsigned in_use = real_driver_in_use();
  if ((drivers & in_use) == 0) return false;
  std::cout << "[ DEPARTS  ] this driver " << reason << '\n';
  return true;
}

Bytes Info::bytes(cl_uint name) const {
  std::size_t size = SIZE_MAX;
  require_success(query_(name, 0, nullptr, &size), query_name(name));
  constexpr std::size_t spare = 16;
  Bytes value(size + spare, 0xA5);
  std::size_t written = SIZE_MAX;
  require_success(query_(name, value.size(), value.data(), &written), query_name(name));
  EXPECT_EQ(written, size) << query_name(name);
  EXPECT_EQ(slice(value, size, spare), Bytes(spare, 0xA5)) << query_name(name);
  value.resize(size);
  return value;
}

std::string Info::text(cl_uint name) const {
  const Bytes value = bytes(name);
  const auto end = std::find(value.begin(), value.end(), 0);
  EXPECT_EQ(value.end() - end, 1) << query_name(name) << " must end with its only null byte";
  return {value.begin(), end};
}

void Info::read_exactly(cl_uint name, void* value, std::size_t size) const {
  ASSERT_EQ(bytes(name).size(), size) << query_name(name);
  require_success(query_(name, size, value, nullptr), query_name(name));
}

void Info::expect_bad_queries_rejected(cl_uint name) const {
  cl_int error = CL_SUCCESS;
  Bytes value = bytes(name);
  EXPECT_BAD_VALUE(query_(name, value.size() - 1, value.data(), nullptr));
  EXPECT_BAD_VALUE(query_(0x7FFF, value.size(), value.data(), nullptr));
}

cl_int status_of(cl_event event) {
  cl_int status = unwritten_code;
  EXPECT_OK(
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  return status;
}

cl_command_type type_of(cl_event event) {
  return Info{clGetEventInfo, event}.get<cl_command_type>(CL_EVENT_COMMAND_TYPE);
}

void CallbackLog::record(std::intptr_t value) {
  const std::lock_guard lock(mutex_);
  values_.push_back(value);
  changed_.notify_all();
}

std::vector<std::intptr_t> CallbackLog::so_far() { return await(0); }

std::vector<std::intptr_t> CallbackLog::await(std::size_t count) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(20), [&] { return values_.size() >= count; });
  return values_;
}

DeviceTest::DeviceTest() : platform(first_platform()), error(unwritten_code) {
  require_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr),
                  "clGetDeviceIDs");
}

void DeviceTest::require_created(const void* result) {
  require_success(std::exchange(error, unwritten_code), "a call that had to succeed");
  if (!result) throw std::runtime_error("a call succeeded, but returned null");
}

bool DeviceTest::has_extension(const std::string& name) const {
  const auto names = split(Info{clGetDeviceInfo, device}.text(CL_DEVICE_EXTENSIONS), ' ');
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool DeviceTest::can_partition(cl_device_partition_property scheme) const {
  const auto schemes = Info{clGetDeviceInfo, device}.list<cl_device_partition_property>(
      CL_DEVICE_PARTITION_PROPERTIES);
  return std::find(schemes.begin(), schemes.end(), scheme) != schemes.end() &&
         device_value<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2;
}

Context DeviceTest::make_context() {
  return own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error));
}

Queue DeviceTest::make_queue(cl_context owner, cl_command_queue_properties properties) {
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
  return own(
      clCreateCommandQueueWithProperties(owner, device, properties ? list : nullptr, &error));
}

void QueueTest::TearDown() {
  if (queue) EXPECT_OK(clFinish(queue));
}

bool QueueTest::queues_support(cl_command_queue_properties properties) const {
  return (device_value<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) &
          properties) == properties;
}

Memory QueueTest::make_buffer(std::size_t size, cl_mem_flags flags, void* host) {
  return own(clCreateBuffer(context, flags, size, host, &error));
}

Memory QueueTest::buffer_of(Bytes contents, cl_mem_flags flags) {
  return make_buffer(contents.size(), flags | CL_MEM_COPY_HOST_PTR, contents.data());
}

Memory QueueTest::make_sub_buffer(cl_mem parent, cl_buffer_region region, cl_mem_flags flags) {
  return own(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &error));
}

std::size_t QueueTest::sub_buffer_alignment() const {
  return device_value<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

Bytes QueueTest::contents_of(cl_mem buffer) {
  Bytes contents(Info{clGetMemObjectInfo, buffer}.get<std::size_t>(CL_MEM_SIZE));
  EXPECT_OK(
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, contents.size(), contents.data(), NO_EVENTS));
  return contents;
}

Event QueueTest::make_user_event() { return own(clCreateUserEvent(context, &error)); }

Program QueueTest::make_program(const char* source) {
  return own(clCreateProgramWithSource(context, 1, &source, nullptr, &error));
}

Program QueueTest::build(const char* source, const char* options) {
  Program program = make_program(source);
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error(
        "the build failed: " +
        Info{clGetProgramBuildInfo, program, device}.text(CL_PROGRAM_BUILD_LOG));
  }
  return program;
}

Kernel QueueTest::make_kernel(cl_program program, const char* name) {
  return own(clCreateKernel(program, name, &error));
}

}  // namespace gpumock::conformance
