#include "unittests/mock_opencl/findings/support.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace gpumock::tests {
namespace {

const char* noted_file = "";
int noted_line = 0;

const char* kernels_source = R"(
  kernel void scale(global float* values, float factor) {}
  kernel void sum(global const int* terms, local int* scratch, global int* total) { *total = terms[0] + terms[1]; }
  kernel void sample(sampler_t sampler) {})";

std::string story_line(const std::string& label, const std::string& file, int line) {
  return label + " " + file.substr(file.rfind('/') + 1) + ":" + std::to_string(line);
}

Object object_at(const void* handle) {
  for (const Object& object : live_objects()) {
    if (object.handle == handle) return object;
  }
  throw std::logic_error("the test has no such live object");
}

void* create_sub_device(MachineTest& test) {
  const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  TRACE(clCreateSubDevices(test.device, one_unit, 1, &part, nullptr));
  return part;
}
void* create_context(MachineTest& test) {
  return TRACE(clCreateContext(nullptr, 1, &test.device, nullptr, nullptr, nullptr));
}
void* create_queue(MachineTest& test) {
  return TRACE(clCreateCommandQueue(test.context, test.device, 0, nullptr));
}
void* create_buffer(MachineTest& test) {
  return TRACE(clCreateBuffer(test.context, 0, MachineTest::buffer_size, nullptr, nullptr));
}
void* create_sampler(MachineTest& test) {
  return TRACE(clCreateSamplerWithProperties(test.context, nullptr, nullptr));
}
void* create_program(MachineTest& test) {
  return TRACE(clCreateProgramWithSource(test.context, 1, &kernels_source, nullptr, nullptr));
}
void* create_kernel(MachineTest& test) {
  cl_program program = test.built_program();
  return TRACE(clCreateKernel(program, "scale", nullptr));
}
void* create_event(MachineTest& test) { return TRACE(clCreateUserEvent(test.context, nullptr)); }

template <typename Handle, typename... Rest>
cl_int call_with(cl_int (*function)(Handle, Rest...), void* handle,
                 std::type_identity_t<Rest>... rest) {
  return TRACE(function(static_cast<Handle>(handle), rest...));
}

}  // namespace

void note_line(const char* file, int line) {
  noted_file = file;
  noted_line = line;
}

std::string traced(const std::string& label) { return story_line(label, noted_file, noted_line); }

Lines story_of(const Finding& finding) {
  Lines story;
  for (const Stack& stack : finding.stacks) {
    story.push_back(story_line(stack.label, stack.frames.at(0).file, stack.frames.at(0).line));
  }
  return story;
}

Finding take_only(const std::string& rule) {
  const std::vector<Finding> found = take_findings();
  if (found.size() == 1 && found[0].rule == rule) return found[0];
  throw std::logic_error("expected one " + rule + ", but found " + testing::PrintToString(found));
}

std::string name_of(const void* handle) { return object_at(handle).description; }
std::string number_of(const void* handle) { return "#" + std::to_string(object_at(handle).id); }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 30'000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

TemporaryFile::TemporaryFile(const std::string& contents)
    : path_(testing::TempDir() + "gpumock-test-XXXXXX") {
  close(mkstemp(path_.data()));
  std::ofstream(path_, std::ios::binary) << contents;
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

std::vector<cl_platform_id> all_platforms() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  return devices;
}

const cl_icd_dispatch& driver() {
  static const cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(all_platforms().at(0));
  return *table;
}

cl_context new_context() {
  cl_device_id device = devices_of(all_platforms().at(0)).at(0);
  return TRACE(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
}

cl_int status_of(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

void MachineTest::SetUp() {
  set_option("idle-ms", "86400000");
  device = devices_of(all_platforms().at(0)).at(0);
  context = keep(new_context());
  queue = make_queue();
}

void MachineTest::TearDown() {
  for (; !clean_ups_.empty(); clean_ups_.pop_back()) clean_ups_.back()();
}

void MachineTest::keep_object(void* handle, const char* kind) {
  if (!handle) throw std::logic_error(std::string("the fake made no ") + kind);
  clean_ups_.emplace_back([=] { counted_type(kind).release(handle); });
}

cl_mem MachineTest::make_buffer(cl_context owner) {
  return keep(TRACE(clCreateBuffer(owner ? owner : context, 0, buffer_size, nullptr, nullptr)));
}

cl_mem MachineTest::make_image() {
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  return keep(TRACE(clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, nullptr)));
}

void* MachineTest::make_svm() {
  void* pointer = TRACE(clSVMAlloc(context, 0, buffer_size, 0));
  clean_ups_.emplace_back([this, pointer] { clSVMFree(context, pointer); });
  return pointer;
}

cl_command_queue MachineTest::make_queue(cl_command_queue_properties flags) {
  return keep(TRACE(clCreateCommandQueue(context, device, flags, nullptr)));
}

cl_program MachineTest::built_program() {
  if (!program_) {
    program_ = keep(static_cast<cl_program>(create_program(*this)));
    EXPECT_EQ(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
  }
  return program_;
}

cl_kernel MachineTest::make_kernel(const char* name) {
  cl_program program = built_program();
  return keep(TRACE(clCreateKernel(program, name, nullptr)));
}

cl_int MachineTest::launch(cl_kernel kernel, std::size_t work_items) const {
  return TRACE(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &work_items, nullptr, UNLINKED));
}

std::vector<cl_int> MachineTest::contents_of(cl_mem buffer) const {
  std::vector<cl_int> words(buffer_size / sizeof(cl_int), -1);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, buffer_size, words.data(), UNLINKED);
  return words;
}

// clang-format off
#define COUNTED_TYPE(kind, role, invalid, create, Noun, count_query)                             \
  {kind, role, invalid, create,                                                                  \
   [](void* handle) { return call_with(driver().clRetain##Noun, handle); },                      \
   [](void* handle) { return call_with(driver().clRelease##Noun, handle); },                     \
   [](void* handle) {                                                                            \
     return call_with(driver().clGet##Noun##Info, handle, count_query, 0, nullptr, nullptr); }}
// clang-format on

std::span<const CountedType> counted_types() {
  static const CountedType types[] = {
      COUNTED_TYPE("cl_device_id", "device", CL_INVALID_DEVICE, create_sub_device, Device,
                   CL_DEVICE_REFERENCE_COUNT),
      COUNTED_TYPE("cl_context", "context", CL_INVALID_CONTEXT, create_context, Context,
                   CL_CONTEXT_REFERENCE_COUNT),
      COUNTED_TYPE("cl_command_queue", "command_queue", CL_INVALID_COMMAND_QUEUE, create_queue,
                   CommandQueue, CL_QUEUE_REFERENCE_COUNT),
      COUNTED_TYPE("cl_mem", "memobj", CL_INVALID_MEM_OBJECT, create_buffer, MemObject,
                   CL_MEM_REFERENCE_COUNT),
      COUNTED_TYPE("cl_sampler", "sampler", CL_INVALID_SAMPLER, create_sampler, Sampler,
                   CL_SAMPLER_REFERENCE_COUNT),
      COUNTED_TYPE("cl_program", "program", CL_INVALID_PROGRAM, create_program, Program,
                   CL_PROGRAM_REFERENCE_COUNT),
      COUNTED_TYPE("cl_kernel", "kernel", CL_INVALID_KERNEL, create_kernel, Kernel,
                   CL_KERNEL_REFERENCE_COUNT),
      COUNTED_TYPE("cl_event", "event", CL_INVALID_EVENT, create_event, Event,
                   CL_EVENT_REFERENCE_COUNT),
  };
  return types;
}

#undef COUNTED_TYPE

const CountedType& counted_type(const std::string& kind) {
  return *std::ranges::find(counted_types(), kind, &CountedType::kind);
}

}  // namespace gpumock::tests
