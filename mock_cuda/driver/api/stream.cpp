#include "mock_cuda/driver/objects/stream.hpp"

#include <algorithm>

#include "core/sim/executor.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"

namespace gpumock::cuda {
namespace {

Result<> require_stream_attribute(CUstreamAttrID id) {
  return require_one_of(
      number(id), {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                   CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                   CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN});
}

}  // namespace

Result<> stream_create_with_priority(CUstream* handle, unsigned flags, int priority) {
  TRY(given(handle, "phStream"));
  REQUIRE_VALID(flags <= CU_STREAM_NON_BLOCKING, "flags is {:#x}", flags);
  Stream& stream = create<Stream>(TRY(current_context()),
                                  flags == 0 ? Stream::Role::blocking : Stream::Role::non_blocking);
  stream.attributes.set_priority(priority);
  return give(handle, handle_of(stream));
}

Result<> stream_create(CUstream* handle, unsigned flags) {
  return stream_create_with_priority(handle, flags, 0);
}

Result<> stream_destroy(CUstream handle) {
  // The real driver crashes instead.
  TRY(refuse_forked_child());
  Stream* stream = is_default_stream(handle) ? nullptr : &TRY(lookup_for_destroy<Stream>(handle));
  // A stale handle may have been given to a default stream since.
  REQUIRE(stream && !stream->is_driver_owned(), CUDA_ERROR_INVALID_HANDLE,
          "a default stream cannot be destroyed");
  stream->release();
  return {};
}

Result<> stream_query(CUstream handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  auto& owner = stream.context();
  return owner.answer_poll(core::executor().query(stream.unfinished()));
}

Result<> stream_synchronize(CUstream handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return synchronize(stream.context(), stream.unfinished());
}

Result<> stream_get_flags(CUstream handle, unsigned* flags) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::execute));
  return give(flags, stream.is_non_blocking() ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT);
}

Result<> stream_get_priority(CUstream handle, int* priority) {
  return give(priority, TRY(use_stream(handle, StreamUse::record)).attributes.priority());
}

Result<> stream_get_id(CUstream handle, unsigned long long* id) {
  return give(id, TRY(use_stream(handle, StreamUse::execute)).identity().id);
}

Result<> stream_get_device(CUstream handle, CUdevice* device) {
  return give(device, TRY(use_stream(handle, StreamUse::execute)).context().device().ordinal());
}

Result<> stream_get_ctx(CUstream handle, CUcontext* context) {
  return give(context, handle_of(TRY(use_stream(handle, StreamUse::record)).context()));
}

Result<> stream_get_ctx_v2(CUstream handle, CUcontext* context, CUgreenCtx* green_context) {
  TRY(stream_get_ctx(handle, context));
  give_if_asked(green_context, nullptr);
  return {};
}

Result<> stream_get_attribute(CUstream handle, CUstreamAttrID id, CUstreamAttrValue* value) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(require_stream_attribute(id));
  return give(value, stream.attributes.get(number(id)));
}

Result<> stream_set_attribute(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue* value) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(require_stream_attribute(id));
  return stream.attributes.set(number(id), TRY(given(value, "value")));
}

Result<> stream_copy_attributes(CUstream destination_handle, CUstream source_handle) {
  Stream& destination = TRY(use_stream(destination_handle, StreamUse::record));
  const Stream& source = TRY(use_stream(source_handle, StreamUse::record));
  TRY(require_same_context(source, source.context(), destination, CUDA_ERROR_INVALID_VALUE));
  destination.attributes = source.attributes;
  return {};
}

}  // namespace gpumock::cuda
