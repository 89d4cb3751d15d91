// Streams, events, host functions and memory operations in a stream.
#include "support/fixture.hpp"

namespace conformance::streams {

CASE(stream_properties) {
  set_up();
  EACH(unsigned, flags, 0, 1, 2, 3) {
    SEE(cuStreamCreate(made, flags));
    SEE(cuStreamCreateWithPriority(made, flags, 0));
  }
  EACH(int, priority, 1, 0, -1, -5, -6, -100) {
    CUstream stream = nullptr;
    SEE(cuStreamCreateWithPriority(&stream, 0, priority));
    SEE(cuStreamGetPriority(stream, out));
  }
  EACH(CUstream, stream, nullptr, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, nb, s) {
    SEE(cuStreamGetFlags(stream, out));
    SEE(cuStreamGetPriority(stream, out));
    SEE(cuStreamGetCtx(stream, out));
    SEE(cuStreamGetCtx_v2(stream, out, out2));
    SEE(cuStreamGetDevice(stream, out));
    SEE(cuStreamQuery(stream));
    SEE(cuStreamDestroy(stream));
  }
  SEE(cuStreamCreate(nullptr, 0));
  SEE(cuStreamGetFlags(t, nullptr));
  SEE(cuStreamGetPriority(t, nullptr));
  SEE(cuStreamGetCtx(t, nullptr));
  SEE(cuStreamGetId(t, nullptr));
  SEE(cuStreamGetDevice(t, nullptr));
  const auto id = [](CUstream stream) {
    unsigned long long value = 0;
    cuStreamGetId(stream, &value);
    return value;
  };
  const auto own = id(CU_STREAM_PER_THREAD), legacy = id(nullptr);
  SEE(id(CU_STREAM_LEGACY) == legacy);
  SEE(own == legacy);
  SEE(id(new_stream()) > id(t));
  on_thread(ctx, [&] {
    SEE(id(CU_STREAM_PER_THREAD) == own);
    SEE(id(nullptr) == legacy);
  });
}

CASE(stream_attributes) {
  set_up();
  const auto get = [](CUstream stream, int attribute) {
    CUstreamAttrValue value{};
    const CUresult result = cuStreamGetAttribute(stream, raw{attribute}, &value);
    return show(result) + " " + show(value.priority);
  };
  RANGE(attribute, 0, 17) {
    SEE(get(s, attribute));
    EACH(int, number, 0, 1, -2, 99) {
      if (attribute == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW && number != 0) continue;
      CUstreamAttrValue value{};
      value.priority = number;
      SEE(cuStreamSetAttribute(s, raw{attribute}, &value));
    }
    SEE(get(s, attribute));
  }
  CUstreamAttrValue value{};
  value.priority = -2;
  cuStreamSetAttribute(s, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
  SEE(cuStreamGetPriority(s, out));
  SEE(cuStreamCopyAttributes(t, s));
  SEE(cuStreamGetPriority(t, out));
  SEE(get(t, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY));
}

CASE(event_arguments) {
  set_up();
  RANGE(flags, 0, 8) { SEE(cuEventCreate(made, flags)); }
  RANGE(flags, 0, 2) {
    SEE(cuEventRecordWithFlags(e, s, flags));
    SEE(cuStreamWaitEvent(t, e, flags));
    SEE(cuStreamWaitEvent(t, f, flags));
    SEE(cuEventRecordWithFlags(nullptr, s, flags));
    SEE(cuStreamWaitEvent(t, nullptr, flags));
  }
  SEE(cuEventCreate(nullptr, 0));
  SEE(cuEventRecord(nullptr, s));
  SEE(cuEventQuery(nullptr));
  SEE(cuEventSynchronize(nullptr));
  SEE(cuEventDestroy(nullptr));
  SEE(cuCtxRecordEvent(ctx, nullptr));
  SEE(cuCtxRecordEvent(nullptr, e));
  SEE(cuCtxWaitEvent(ctx, nullptr));
  SEE(cuCtxWaitEvent(nullptr, e));
}

CASE(elapsed_time) {
  set_up();
  CUevent done = new_event(), unrecorded = new_event(),
          untimed = new_event(CU_EVENT_DISABLE_TIMING), pending = new_event();
  NAME(done);
  NAME(unrecorded);
  NAME(untimed);
  NAME(pending);
  cuEventRecord(done, s);
  cuEventRecord(untimed, s);
  cuStreamSynchronize(s);
  float ms = -1;
  {
    const Hold hold(s);
    cuEventRecord(pending, s);
    EACH(CUevent, start, done, unrecorded, untimed, pending, nullptr) {
      SEE(cuEventQuery(start));
      EACH(CUevent, end, done, unrecorded, untimed, pending, nullptr) {
        SEE(cuEventElapsedTime(made, start, end));
      }
    }
    SEE(cuEventElapsedTime(nullptr, done, done));
    SEE(cuEventElapsedTime(nullptr, nullptr, done));
  }
  cuStreamSynchronize(s);
  SEE(cuEventElapsedTime(&ms, done, pending));
  SEE(ms > 0);
  SEE(cuEventElapsedTime(&ms, pending, done));
  SEE(ms < 0);
}

CASE(events_follow_their_last_record) {
  set_up();
  {
    const Hold hold(s);
    cuEventRecord(e, s);
    SEE(cuStreamWaitEvent(t, e, 0));
    SEE(cuStreamQuery(t));
    SEE(cuEventRecord(e, nb));
    SEE(cuEventSynchronize(e));
    SEE(cuEventQuery(e));
    SEE(cuStreamQuery(t));
    SEE(cuEventDestroy(e));
    SEE(cuCtxRecordEvent(ctx, f));
    SEE(cuEventQuery(f));
    SEE(cuMemsetD32Async(d, 4, 1, t));
    SEE(cuStreamDestroy(t));
  }
  SEE(word(d));
  SEE(cuEventQuery(f));
}

CASE(host_functions) {
  set_up();
  static std::string order;
  static thread_local bool is_caller;
  is_caller = true;
  EACH(CUstream, stream, s, nullptr, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD) {
    order.clear();
    cuLaunchHostFunc(
        stream, [](void*) { order += is_caller ? "calling thread" : "driver thread"; }, nullptr);
    cuStreamAddCallback(
        stream,
        [](CUstream given, CUresult result, void* data) {
          order += ", then " + show(given) + " " + show(int{result}) + " " + show(data);
        },
        pageable, 0);
    cuStreamSynchronize(stream);
    SEE(order);
  }
  SEE(cuLaunchHostFunc(s, nullptr, nullptr));
  SEE(cuStreamAddCallback(s, nullptr, nullptr, 0));
  SEE(cuStreamAddCallback(s, no_callback, nullptr, 1));
  SEE(cuCtxSynchronize());
}

// Every wait here is already satisfied, or is satisfied by the host at once.
CASE(stream_values) {
  set_up();
  SEE(cuStreamWriteValue32(s, d, 5, 0));
  SEE(cuStreamWriteValue64(s, d + 8, 0x100000002, 0));
  SEE(bytes(d, 16));
  SEE(cuStreamWaitValue32(s, d, 4, CU_STREAM_WAIT_VALUE_GEQ));
  SEE(cuStreamWaitValue32(s, d, 5, CU_STREAM_WAIT_VALUE_EQ));
  SEE(cuStreamWaitValue32(s, d, 4, CU_STREAM_WAIT_VALUE_AND));
  SEE(cuStreamWaitValue32(s, d, 0, CU_STREAM_WAIT_VALUE_NOR));
  SEE(cuStreamWaitValue32(s, d, 5, CU_STREAM_WAIT_VALUE_FLUSH));
  SEE(cuStreamWaitValue32(s, d, 5, 4));
  SEE(cuStreamWaitValue64(s, d + 8, 2, CU_STREAM_WAIT_VALUE_GEQ));
  SEE(cuStreamSynchronize(s));
  RANGE(flags, 1, 2) { SEE(cuStreamWriteValue32(s, d, 5, flags)); }
  const CUdeviceptr managed = new_managed();
  NAME(managed);
  EACH(CUdeviceptr, p, d2 + 1, d2 + 4, at(pinned), at(pageable), managed, 0) {
    SEE(cuStreamWriteValue32(s, p, 0, 0));
    SEE(cuStreamWriteValue64(s, p, 0, 0));
  }
  std::vector<CUstreamBatchMemOpParams> ops(257, write_op(d, 9));
  EACH(unsigned, count, 0, 1, 255, 256, 257) { SEE(cuStreamBatchMemOp(s, count, ops.data(), 0)); }
  SEE(cuStreamBatchMemOp(s, 1, ops.data(), 1));
  ops[0].operation = raw{99};
  SEE(cuStreamBatchMemOp(s, 1, ops.data(), 0));
  SEE(word(d));
  cuStreamWaitValue32(s, at(pinned), 1, CU_STREAM_WAIT_VALUE_EQ);
  const CUresult before_the_write = cuStreamQuery(s);
  *pinned = 1;
  SEE(before_the_write);
  SEE(cuStreamSynchronize(s));
}

}  // namespace conformance::streams
