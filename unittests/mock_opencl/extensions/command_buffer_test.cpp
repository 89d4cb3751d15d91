// These go by the revision that the device reports, and run again on the profile of revision 0.9.0.
#include <gpumock/objects.hpp>

#include "mock_opencl/command_buffer_api.hpp"
#include "unittests/mock_opencl/extensions/support.hpp"

namespace gpumock::conformance::command_buffer {
namespace {

namespace revision = opencl::revision;
using Buffer = cl_command_buffer_khr;
using Point = cl_sync_point_khr;

#define CALL(function) fetch<decltype(opencl::function)>(#function)
#define RECORD(function, ...) record<decltype(opencl::function)>(#function, __VA_ARGS__)
// The last four arguments of a command that waits for nothing and gives nothing.
#define NO_POINTS 0U, nullptr, nullptr, nullptr

constexpr std::size_t size = 16;
constexpr std::size_t zero = 0;
constexpr std::size_t one = 1;

class ClCommandBuffer : public ExtensionTest {
 protected:
  void SetUp() override { NEEDS_FEATURE(version != 0, "cl_khr_command_buffer"); }
  void TearDown() override {
    ExtensionTest::TearDown();
    for (Buffer buffer : kept_) EXPECT_OK(CALL(clReleaseCommandBufferKHR)(buffer));
  }

  Buffer create(cl_command_queue on, std::vector<cl_properties> properties = {}) {
    return CALL(clCreateCommandBufferKHR)(1, &on, properties.empty() ? nullptr : properties.data(),
                                          &error);
  }
  Buffer make(cl_command_queue on = nullptr, std::vector<cl_properties> properties = {}) {
    Buffer buffer = create(on ? on : queue, std::move(properties));
    require_created(buffer);
    return kept_.emplace_back(buffer);
  }

  template <typename Signature, typename... Rest>
  cl_int record(const char* name, Buffer buffer, const Rest&... rest) {
    if (version >= revision::command_properties) {
      return fetch<Signature>(name)(buffer, nullptr, nullptr, rest...);
    }
    using Early = typename opencl::WithoutProperties<Signature>::Signature;
    return fetch<Early>(name)(buffer, nullptr, rest...);
  }
  cl_int fill(Buffer buffer, cl_mem memory, std::uint8_t byte, Point* point = nullptr) {
    return RECORD(clCommandFillBufferKHR, buffer, memory, &byte, one, zero, size, 0U, nullptr,
                  point, nullptr);
  }
  cl_int copy(Buffer buffer, cl_mem from, cl_mem to, const Point* after = nullptr) {
    return RECORD(clCommandCopyBufferKHR, buffer, from, to, zero, zero, size, after ? 1U : 0U,
                  after, nullptr, nullptr);
  }
  cl_int launch(Buffer buffer, cl_kernel kernel, cl_command_queue on = nullptr,
                const cl_properties* properties = nullptr) {
    return CALL(clCommandNDRangeKernelKHR)(buffer, on, properties, kernel, 1, nullptr, &size,
                                           nullptr, NO_POINTS);
  }
  cl_int finalize(Buffer buffer) { return CALL(clFinalizeCommandBufferKHR)(buffer); }
  cl_int enqueue(Buffer buffer, cl_command_queue on = nullptr, const cl_event* after = nullptr,
                 cl_event* event = nullptr) {
    return CALL(clEnqueueCommandBufferKHR)(on ? 1 : 0, on ? &on : nullptr, buffer, after ? 1 : 0,
                                           after, event);
  }
  Info info_on(Buffer buffer) { return Info{CALL(clGetCommandBufferInfoKHR), buffer}; }
  cl_uint state_of(Buffer buffer) {
    return info_on(buffer).get<cl_uint>(CL_COMMAND_BUFFER_STATE_KHR);
  }

  const cl_version version = version_of("cl_khr_command_buffer");
  Memory first = buffer_of(counting(size));
  Memory second = buffer_of(Bytes(size));

 private:
  std::vector<Buffer> kept_;
};

TEST_F(ClCommandBuffer, RunsOnlyWhenEnqueuedAndAsOften) {
  const Kernel kernel = make_add_one();
  Buffer buffer = make();
  EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), first.address()));
  EXPECT_OK(launch(buffer, kernel));
  Point launched = 0;
  EXPECT_OK(RECORD(clCommandBarrierWithWaitListKHR, buffer, 0U, nullptr, &launched, nullptr));
  EXPECT_OK(copy(buffer, first, second, &launched));
  EXCEPT_ON(pocl, "crashes or gives wrong bytes if an argument changes after recording") {
    EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), second.address()));
  }
  EXPECT_OK(finalize(buffer));
  EXPECT_EQ(contents_of(first), counting(size));
  for (std::uint8_t run = 1; run <= 3; ++run) {
    Event event;
    EXPECT_OK(enqueue(buffer, nullptr, nullptr, event.out()));
    EXPECT_EQ(type_of(event), CL_COMMAND_COMMAND_BUFFER_KHR);
    EXPECT_EQ(contents_of(second), counting(size, 1 + run));
  }
}

TEST_F(ClCommandBuffer, RectanglesAndImages) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const auto make_image = [&] {
    return own(clCreateImage2D(context, 0, &format, 2, 2, 0, nullptr, &error));
  };
  const Memory source = make_image();
  const Memory target = make_image();
  const std::size_t origin[] = {0, 0, 0};
  const std::size_t whole[] = {2, 2, 1};
  const std::size_t pixel[] = {1, 1, 1};
  const cl_uint color[] = {50, 60, 70, 80};
  const std::size_t row = 8;
  Buffer buffer = make();
  const auto barrier = [&] { return RECORD(clCommandBarrierWithWaitListKHR, buffer, NO_POINTS); };
  EXPECT_OK(
      RECORD(clCommandCopyBufferToImageKHR, buffer, first, source, zero, origin, whole, NO_POINTS));
  EXPECT_OK(barrier());
  EXPECT_OK(RECORD(clCommandFillImageKHR, buffer, source, color, origin, pixel, NO_POINTS));
  EXPECT_OK(
      RECORD(clCommandCopyImageKHR, buffer, source, target, origin, origin, whole, NO_POINTS));
  EXPECT_OK(
      RECORD(clCommandCopyImageToBufferKHR, buffer, target, first, origin, whole, zero, NO_POINTS));
  EXPECT_OK(RECORD(clCommandCopyBufferRectKHR, buffer, first, second, origin, origin, whole, row,
                   zero, zero, zero, NO_POINTS));
  EXPECT_OK(finalize(buffer));
  EXPECT_OK(enqueue(buffer));
  EXPECT_EQ(slice(contents_of(second), 0, 5), (Bytes{50, 60, 9, 10, 0}));
}

TEST_F(ClCommandBuffer, SvmCommandsComeWithTheirRevision) {
  GPUMOCK_NEEDS_FAKE();
  if (version < revision::svm_commands) {
    EXPECT_EQ(CALL(clCommandSVMMemcpyKHR), nullptr);
    return;
  }
  auto* svm = static_cast<char*>(clSVMAlloc(context, 0, size, 0));
  Buffer buffer = make();
  EXPECT_OK(RECORD(clCommandSVMMemFillKHR, buffer, svm, "x", one, one, NO_POINTS));
  EXPECT_OK(RECORD(clCommandSVMMemcpyKHR, buffer, svm + 1, svm, one, NO_POINTS));
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP,
                  RECORD(clCommandSVMMemcpyKHR, buffer, svm, svm, one, NO_POINTS));
  EXPECT_OK(finalize(buffer));
  EXPECT_OK(enqueue(buffer));
  EXPECT_OK(clFinish(queue));
  EXPECT_STREQ(svm, "xx");
  clSVMFree(context, svm);
}

TEST_F(ClCommandBuffer, SyncPointsAndBarriersOrderAnOutOfOrderQueue) {
  NEEDS_FEATURE(queues_support(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), "out-of-order queues");
  const Queue unordered = make_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Buffer buffer = make(unordered);
  Point filled = 0;
  EXPECT_OK(fill(buffer, first, 7, &filled));
  EXPECT_OK(copy(buffer, first, second, &filled));
  EXPECT_OK(RECORD(clCommandBarrierWithWaitListKHR, buffer, NO_POINTS));
  EXPECT_OK(fill(buffer, first, 8));
  EXPECT_OK(finalize(buffer));
  set_option("schedule", "random");
  for (int run = 0; run < 20; ++run) {
    Event event;
    EXPECT_OK(enqueue(buffer, nullptr, nullptr, event.out()));
    EXPECT_OK(clWaitForEvents(1, event.address()));
    EXPECT_EQ(contents_of(first), Bytes(size, 8));
    EXPECT_EQ(contents_of(second), Bytes(size, 7));
  }
}

TEST_F(ClCommandBuffer, Queries) {
  const std::vector<cl_properties> properties{CL_COMMAND_BUFFER_FLAGS_KHR, 0, 0};
  Buffer buffer = make(queue, properties);
  const Info info = info_on(buffer);
  EXPECT_EQ(info.get<cl_uint>(CL_COMMAND_BUFFER_NUM_QUEUES_KHR), 1U);
  EXCEPT_ON(pocl, "gives a wrong queue and wrong properties, and accepts too little room") {
    EXPECT_EQ(info.get<cl_command_queue>(CL_COMMAND_BUFFER_QUEUES_KHR), queue.get());
    EXPECT_EQ(info.list<cl_properties>(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR), properties);
    info.expect_bad_queries_rejected(CL_COMMAND_BUFFER_STATE_KHR);
  }
  EXPECT_OK(CALL(clRetainCommandBufferKHR)(buffer));
  EXPECT_EQ(info.get<cl_uint>(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR), 2U);
  EXPECT_OK(CALL(clReleaseCommandBufferKHR)(buffer));
  EXPECT_EQ(state_of(buffer), CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
  EXPECT_OK(finalize(buffer));
  EXPECT_EQ(state_of(buffer), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
  std::size_t length = 0;
  if (version >= revision::supported_queue_properties) {
    EXPECT_EQ(info.get<cl_context>(CL_COMMAND_BUFFER_CONTEXT_KHR), context.get());
    EXPECT_NE(device_value<cl_bitfield>(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR),
              0U);
  } else if (version < revision::context_query) {
    EXPECT_BAD_VALUE(CALL(clGetCommandBufferInfoKHR)(buffer, CL_COMMAND_BUFFER_CONTEXT_KHR, 0,
                                                     nullptr, &length));
    EXPECT_BAD_VALUE(clGetDeviceInfo(
        device, CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, 0, nullptr, &length));
  }
}

TEST_F(ClCommandBuffer, ThePendingStateGoesByRevision) {
  Buffer buffer = make();
  Buffer shared =
      make(queue, {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0});
  const Event gate = make_user_event();
  for (Buffer each : {buffer, shared}) {
    EXPECT_OK(fill(each, first, 5));
    EXPECT_OK(finalize(each));
    EXPECT_OK(enqueue(each, nullptr, gate.address()));
  }
  EXPECT_OK(enqueue(shared));
  if (version < revision::no_pending_state) {
    EXPECT_EQ(state_of(buffer), CL_COMMAND_BUFFER_STATE_PENDING_KHR);
    EXPECT_REJECTED(CL_INVALID_OPERATION, enqueue(buffer));
  } else {
    EXPECT_EQ(state_of(buffer), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    EXPECT_OK(enqueue(buffer));
  }
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(state_of(buffer), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
}

TEST_F(ClCommandBuffer, AFailureStopsTheCommandsAfterIt) {
  GPUMOCK_NEEDS_FAKE();
  Buffer buffer = make();
  EXPECT_OK(fill(buffer, first, 5));
  EXPECT_OK(copy(buffer, first, second));
  EXPECT_OK(finalize(buffer));
  const Event gate = make_user_event();
  for (const bool by_user_event : {true, false}) {
    Event run;
    if (!by_user_event) set_option("fail-command", "fill@1");
    EXPECT_OK(enqueue(buffer, nullptr, by_user_event ? gate.address() : nullptr, run.out()));
    if (by_user_event) EXPECT_OK(clSetUserEventStatus(gate, -1));
    EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, run.address()));
    EXPECT_EQ(contents_of(first), counting(size));
    EXPECT_EQ(contents_of(second), Bytes(size));
  }
}

TEST_F(ClCommandBuffer, ItsEventSpansAllItsCommands) {
  GPUMOCK_NEEDS_FAKE();
  const Queue timed = make_queue(context, CL_QUEUE_PROFILING_ENABLE);
  const auto duration_of = [&](int fills) {
    Buffer buffer = make(timed);
    for (int i = 0; i < fills; ++i) EXPECT_OK(fill(buffer, first, 5));
    EXPECT_OK(finalize(buffer));
    Event run;
    EXPECT_OK(enqueue(buffer, nullptr, nullptr, run.out()));
    EXPECT_OK(clFinish(timed));
    const Info times{clGetEventProfilingInfo, run};
    return times.get<cl_ulong>(CL_PROFILING_COMMAND_END) -
           times.get<cl_ulong>(CL_PROFILING_COMMAND_START);
  };
  EXPECT_LT(duration_of(0), duration_of(3));
}

TEST_F(ClCommandBuffer, CreationErrors) {
  const auto create_for = CALL(clCreateCommandBufferKHR);
  const cl_command_queue two[] = {queue, queue};
  EXPECT_BAD_VALUE(create_for(0, two, nullptr, &error));
  EXPECT_BAD_VALUE(create_for(1, nullptr, nullptr, &error));
  EXPECT_BAD_VALUE(create_for(2, two, nullptr, &error));
  constexpr cl_properties flags = CL_COMMAND_BUFFER_FLAGS_KHR;
  EXPECT_BAD_VALUE(create(queue, {0x7fff, 0, 0}));
  EXCEPT_ON(pocl, "accepts a property twice") {
    EXPECT_BAD_VALUE(create(queue, {flags, 0, flags, 0, 0}));
  }
  EXPECT_BAD_VALUE(create(queue, {flags, 1 << 20, 0}));
  GPUMOCK_NEEDS_FAKE();
  EXPECT_REJECTED(CL_INVALID_COMMAND_QUEUE, create(nullptr));
  if (version_of("cl_khr_command_buffer_mutable_dispatch") != 0) return;
  EXPECT_REJECTED(CL_INVALID_PROPERTY, create(queue, {flags, CL_COMMAND_BUFFER_MUTABLE_KHR, 0}));
}

TEST_F(ClCommandBuffer, RecordingErrors) {
  const Kernel kernel = make_add_one();
  Buffer buffer = make();
  EXCEPT_ON(pocl, "crashes on a kernel without its arguments") {
    EXPECT_REJECTED(CL_INVALID_KERNEL_ARGS, launch(buffer, kernel));
  }
  EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), first.address()));
  EXPECT_REJECTED(CL_INVALID_COMMAND_BUFFER_KHR, launch(nullptr, kernel));
  EXPECT_REJECTED(CL_INVALID_COMMAND_QUEUE, launch(buffer, kernel, queue));
  const cl_properties unknown[] = {0x7fff, 0, 0};
  EXCEPT_ON(pocl, "accepts unknown properties") {
    EXPECT_BAD_VALUE(launch(buffer, kernel, nullptr, unknown));
  }
  cl_mutable_command_khr edit = nullptr;
  EXPECT_BAD_VALUE(RECORD(clCommandBarrierWithWaitListKHR, buffer, 0U, nullptr, nullptr, &edit));
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(buffer, first, first));
  EXPECT_OUT_OF_BOUNDS(copy(buffer, first, make_buffer(size - 1)));
  EXPECT_WRONG_CONTEXT(
      copy(buffer, first, own(clCreateBuffer(make_context(), 0, size, nullptr, &error))));

  constexpr cl_int bad_list = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
  Point foreign = 0;
  EXPECT_OK(fill(make(), first, 1, &foreign));
  EXCEPT_ON(pocl, "accepts another buffer's sync point") {
    EXPECT_REJECTED(bad_list, copy(buffer, first, second, &foreign));
  }
  EXPECT_REJECTED(bad_list,
                  RECORD(clCommandBarrierWithWaitListKHR, buffer, 1U, nullptr, nullptr, nullptr));
  EXPECT_REJECTED(bad_list,
                  RECORD(clCommandBarrierWithWaitListKHR, buffer, 0U, &foreign, nullptr, nullptr));

  EXPECT_OK(finalize(buffer));
  EXPECT_REJECTED(CL_INVALID_OPERATION, fill(buffer, first, 1));
  if (version >= revision::single_finalization) {
    EXPECT_REJECTED(CL_INVALID_OPERATION, finalize(buffer));
  } else {
    EXPECT_OK(finalize(buffer));
  }
}

TEST_F(ClCommandBuffer, ExecutionQueuesAndTheirErrors) {
  Buffer buffer = make();
  EXPECT_OK(fill(buffer, first, 3));
  EXPECT_REJECTED(CL_INVALID_OPERATION, enqueue(buffer));
  EXPECT_OK(finalize(buffer));
  const auto enqueue_on = CALL(clEnqueueCommandBufferKHR);
  cl_command_queue two[] = {queue, queue};
  EXPECT_REJECTED(CL_INVALID_COMMAND_BUFFER_KHR, enqueue(nullptr));
  EXPECT_BAD_VALUE(enqueue_on(1, nullptr, buffer, NO_EVENTS));
  EXPECT_BAD_VALUE(enqueue_on(0, two, buffer, NO_EVENTS));
  EXPECT_BAD_VALUE(enqueue_on(2, two, buffer, NO_EVENTS));
  EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, enqueue_on(0, nullptr, buffer, 1, nullptr, nullptr));
  EXPECT_WRONG_CONTEXT(enqueue(buffer, make_queue(make_context())));

  Queue other = make_queue(context, CL_QUEUE_PROFILING_ENABLE);
  if (version < revision::queues_checked_on_enqueue) {
    EXPECT_REJECTED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, enqueue(buffer, other));
    other = make_queue(context);
  }
  EXPECT_OK(enqueue(buffer, other));
  EXPECT_OK(clFinish(other));
  EXPECT_EQ(contents_of(first), Bytes(size, 3));
}

TEST_F(ClCommandBuffer, AQueueOfAnotherDeviceIsRefused) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  const Context both =
      own(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, &error));
  cl_device_id other = Info{clGetContextInfo, both}.list<cl_device_id>(CL_CONTEXT_DEVICES).at(1);
  Buffer buffer = make(make_queue(both));
  EXPECT_OK(finalize(buffer));
  EXPECT_REJECTED_AS("wrong-context",
                     version < revision::queues_checked_on_enqueue
                         ? CL_INCOMPATIBLE_COMMAND_QUEUE_KHR
                         : CL_INVALID_DEVICE,
                     enqueue(buffer, own(clCreateCommandQueue(both, other, 0, &error))));
}

TEST_F(ClCommandBuffer, TheProfileChoosesCapabilities) {
  GPUMOCK_NEEDS_OPTIONS(PROFILE_OPTION("limited.json"));
  constexpr cl_bitfield profiling = CL_QUEUE_PROFILING_ENABLE;
  EXPECT_REJECTED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, create(queue));
  EXPECT_REJECTED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
                  create(make_queue(context, profiling | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)));
  const Queue fitting = make_queue(context, profiling);
  EXPECT_REJECTED(
      CL_INVALID_PROPERTY,
      create(fitting, {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0}));
  // Revision 0.9.4 alone has the SVM commands without properties.
  char byte = 0;
  EXPECT_OK(RECORD(clCommandSVMMemFillKHR, make(fitting), &byte, "x", one, one, NO_POINTS));
}

TEST_F(ClCommandBuffer, KeepsItsObjectsButNoKernelArgument) {
  GPUMOCK_NEEDS_FAKE();
  Kernel kernel = make_add_one();
  Memory argument = make_buffer(size);
  Buffer buffer = create(make_queue(context));
  EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), argument.address()));
  EXPECT_OK(copy(buffer, first, second));
  EXPECT_OK(launch(buffer, kernel));
  EXPECT_OK(finalize(buffer));
  const void* source = first;
  first.reset();
  kernel.reset();
  EXPECT_THAT(source, IsLive());
  EXPECT_OK(enqueue(buffer, queue));
  EXPECT_EQ(contents_of(second), counting(size));

  argument.reset();
  EXPECT_FINDING(IsFinding("use-after-release", testing::HasSubstr("node 1 (kernel \"add_one\")")),
                 enqueue(buffer, queue));
  EXPECT_OK(CALL(clReleaseCommandBufferKHR)(buffer));
  EXPECT_THAT(source, testing::Not(IsLive()));
  EXPECT_REJECTED_AS("double-release", CL_INVALID_COMMAND_BUFFER_KHR,
                     CALL(clReleaseCommandBufferKHR)(buffer));
}

TEST_F(ClCommandBuffer, ACallerOfTheWrongRevisionIsToldSo) {
  GPUMOCK_NEEDS_FAKE();
  NEEDS_FEATURE(version >= revision::command_properties, "revision 0.9.5 or later");
  // What a caller of revision 0.9.0 has in the place of the properties.
  const auto* source = reinterpret_cast<const cl_properties*>(first.get());
  EXPECT_FINDING(IsFinding("invalid-call", testing::HasSubstr("before revision 0.9.5")),
                 CALL(clCommandCopyBufferKHR)(make(), nullptr, source, second, nullptr, 0, size, 0,
                                              NO_POINTS));
}

#undef CALL
#undef RECORD

}  // namespace
}  // namespace gpumock::conformance::command_buffer
