// Commands that write a word, or wait until one has a value. HIP captures neither.
#include "cuda_hip/value_operations.hpp"

#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

// Unlike CUDA, HIP masks the word first, and its counters do not wrap around.
template <typename Word>
Result<> enqueue_wait(hipStream_t handle, void* pointer, Word value, unsigned flags, Word mask) {
  Stream& stream = TRY(resolve_stream(handle));
  REQUIRE_VALID(flags <= hipStreamWaitValueNor, "flags is {:#x}", flags);
  const auto is_met = [=](Word found) {
    switch (flags) {
      case hipStreamWaitValueGte:
        return (found & mask) >= value;
      case hipStreamWaitValueEq:
        return (found & mask) == value;
      case hipStreamWaitValueAnd:
        return (found & mask & value) != 0;
      default:
        return (~(found | value) & mask) != 0;
    }
  };
  stream.enqueue(TRY(cuda_hip::wait_until<Word>(driver, pointer, is_met, /*for_graph=*/false)));
  return {};
}

template <typename Word>
Result<> enqueue_write(hipStream_t handle, void* pointer, Word value) {
  Stream& stream = TRY(resolve_stream(handle));
  stream.enqueue(TRY(cuda_hip::write_value(driver, pointer, value, /*for_graph=*/false)));
  return {};
}

}  // namespace

Result<> stream_wait_value_32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags,
                              uint32_t mask) {
  return enqueue_wait(stream, pointer, value, flags, mask);
}

Result<> stream_wait_value_64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags,
                              uint64_t mask) {
  return enqueue_wait(stream, pointer, value, flags, mask);
}

Result<> stream_write_value_32(hipStream_t stream, void* pointer, uint32_t value,
                               unsigned /*flags*/) {
  return enqueue_write(stream, pointer, value);
}

Result<> stream_write_value_64(hipStream_t stream, void* pointer, uint64_t value,
                               unsigned /*flags*/) {
  return enqueue_write(stream, pointer, value);
}

}  // namespace gpumock::hip
