#include "mock_hip/objects/stream.hpp"

#include "core/sim/executor.hpp"
#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

constexpr int greatest_priority = -1;
constexpr int least_priority = 1;

}  // namespace

Result<> stream_create_with_priority(hipStream_t* handle, unsigned flags, int priority) {
  TRY(given(handle, "stream"));
  REQUIRE_VALID(flags <= hipStreamNonBlocking, "flags is {:#x}", flags);
  const auto role = flags == hipStreamDefault ? Stream::Role::blocking : Stream::Role::non_blocking;
  return give(handle,
              handle_of(create<Stream>(current_device(), role,
                                       std::clamp(priority, greatest_priority, least_priority))));
}

Result<> stream_create_with_flags(hipStream_t* handle, unsigned flags) {
  return stream_create_with_priority(handle, flags, 0);
}

Result<> stream_create(hipStream_t* handle) {
  return stream_create_with_flags(handle, hipStreamDefault);
}

Result<> device_get_stream_priority_range(int* least, int* greatest) {
  give_if_asked(least, least_priority);
  give_if_asked(greatest, greatest_priority);
  return {};
}

Result<> stream_destroy(hipStream_t handle) {
  Stream* stream = is_default_handle(handle) ? nullptr : &TRY(lookup_for_destroy<Stream>(handle));
  // A stale handle may have been given to a default stream since.
  REQUIRE(stream && !stream->is_driver_owned(), hipErrorInvalidHandle,
          "a default stream cannot be destroyed");
  stream->release();
  return {};
}

Result<> stream_query(hipStream_t handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  auto& owner = stream.device();
  return owner.answer_poll(core::executor().query(stream.unfinished()));
}

Result<> stream_synchronize(hipStream_t handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return stream.device().synchronize(stream.unfinished());
}

Result<> stream_get_flags(hipStream_t handle, unsigned* flags) {
  REQUIRE_VALID(!is_legacy_handle(handle), "HIP does not tell the null stream's flags");
  const Stream& stream = TRY(resolve_stream(handle));
  return give(flags, stream.is_non_blocking() ? hipStreamNonBlocking : hipStreamDefault);
}

Result<> stream_get_priority(hipStream_t handle, int* priority) {
  return give(priority, TRY(resolve_stream(handle)).priority());
}

Result<> stream_get_device(hipStream_t handle, hipDevice_t* device) {
  return give(device, TRY(resolve_stream(handle)).device().ordinal());
}

Result<int> get_stream_device_id(hipStream_t handle) {
  auto stream = resolve_stream(handle);
  return stream.ok() ? stream.take().device().ordinal() : -1;
}

}  // namespace gpumock::hip
