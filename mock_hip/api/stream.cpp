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

// The mask is kept, and limits nothing.
Result<> ext_stream_create_with_cu_mask(hipStream_t* handle, uint32_t words,
                                        const uint32_t* given_mask) {
  REQUIRE(handle, hipErrorInvalidHandle, "stream is null");
  REQUIRE_VALID(words > 0, "cuMaskSize is 0");
  const auto mask = TRY(given_array(given_mask, words, "cuMask"));
  TRY(stream_create(handle));
  TRY(lookup<Stream>(*handle)).compute_unit_mask.assign(mask.begin(), mask.end());
  return {};
}

Result<> ext_stream_get_cu_mask(hipStream_t handle, uint32_t words, uint32_t* output) {
  const unsigned units = limit(hipDeviceAttributeMultiprocessorCount);
  std::vector<std::uint32_t> all((units + 31) / 32);
  for (unsigned unit = 0; unit < units; ++unit) all[unit / 32] |= 1U << unit % 32;
  REQUIRE_VALID(words >= all.size(), "cuMaskSize is {}, but the mask has {} words", words,
                all.size());
  TRY(given_array(output, all.size(), "cuMask"));
  std::vector<std::uint32_t> own = TRY(resolve_stream(handle)).compute_unit_mask;
  own.resize(std::min(own.size(), all.size()));
  std::ranges::transform(own, all, own.begin(), std::bit_and{});
  std::ranges::copy(std::ranges::any_of(own, std::identity{}) ? own : all, output);
  return {};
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
