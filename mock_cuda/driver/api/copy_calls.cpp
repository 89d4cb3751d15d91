// The many spellings of a copy.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/copy.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/stream.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

CopySide device_side(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
CopySide host_side(const void* pointer) { return {CU_MEMORYTYPE_HOST, as_device(pointer)}; }
CopySide unified_side(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }

// The structs for 2D and peer copies name their members alike.
template <typename Parameters>
Result<CUDA_MEMCPY3D> widened(const Parameters* pointer) {
  const Parameters& p = TRY(given(pointer, "pCopy"));
  CUDA_MEMCPY3D copy{.srcXInBytes = p.srcXInBytes,
                     .srcY = p.srcY,
                     .srcMemoryType = p.srcMemoryType,
                     .srcHost = p.srcHost,
                     .srcDevice = p.srcDevice,
                     .srcArray = p.srcArray,
                     .srcPitch = p.srcPitch,
                     .dstXInBytes = p.dstXInBytes,
                     .dstY = p.dstY,
                     .dstMemoryType = p.dstMemoryType,
                     .dstHost = p.dstHost,
                     .dstDevice = p.dstDevice,
                     .dstArray = p.dstArray,
                     .dstPitch = p.dstPitch,
                     .WidthInBytes = p.WidthInBytes,
                     .Height = p.Height,
                     .Depth = 1};
  if constexpr (requires { p.Depth; }) {
    copy.srcZ = p.srcZ;
    copy.srcHeight = p.srcHeight;
    copy.dstZ = p.dstZ;
    copy.dstHeight = p.dstHeight;
    copy.Depth = p.Depth;
  }
  return copy;
}

Result<Stream&> begin_batch(CUstream handle, size_t count) {
  REQUIRE_VALID(!is_legacy_stream(handle), "a batch cannot use the legacy default stream");
  TRY(pass(Gate::ready));
  REQUIRE_VALID(!this_thread().contexts.empty(), "a batch needs a current context");
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  // Unlike other such calls, this one leaves the capture valid.
  if (stream.capture()) {
    return core::reject(Rule::capture_violation, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                        "a batch of copies cannot be captured");
  }
  REQUIRE_VALID(count > 0, "the batch is empty");
  return stream;
}

Result<> check_batch_options(CUmemcpySrcAccessOrder order, unsigned flags) {
  REQUIRE_VALID(flags <= CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE, "flags is {:#x}", flags);
  return require_between("srcAccessOrder", number(order), CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
                         CU_MEMCPY_SRC_ACCESS_ORDER_ANY);
}

Result<> copy_in_batch(const CUDA_MEMCPY3D& copy, CUmemcpySrcAccessOrder order, CUstream handle) {
  REQUIRE_VALID(copy.WidthInBytes > 0 && copy.Height > 0 && copy.Depth > 0,
                "a copy of the batch is empty");
  TRY(copy_on_stream(copy, handle));
  // The source may go once the call returns.
  if (order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL) {
    return TRY(use_stream(handle, StreamUse::record)).await_work();
  }
  return {};
}

}  // namespace

// Each has a twin that takes a stream.
#define DEFINE_COPIES(name, copy, ...)                  \
  Result<> name(__VA_ARGS__) { return copy_now(copy); } \
  Result<> name##_async(__VA_ARGS__, CUstream stream) { return copy_on_stream(copy, stream); }

DEFINE_COPIES(memcpy_unified, linear_copy(unified_side(to), unified_side(from), size),
              CUdeviceptr to, CUdeviceptr from, size_t size)
DEFINE_COPIES(memcpy_htod, linear_copy(device_side(to), host_side(from), size), CUdeviceptr to,
              const void* from, size_t size)
DEFINE_COPIES(memcpy_dtoh, linear_copy(host_side(to), device_side(from), size), void* to,
              CUdeviceptr from, size_t size)
DEFINE_COPIES(memcpy_dtod, linear_copy(device_side(to), device_side(from), size), CUdeviceptr to,
              CUdeviceptr from, size_t size)
DEFINE_COPIES(memcpy_2d, TRY(widened(p)), const CUDA_MEMCPY2D* p)
DEFINE_COPIES(memcpy_3d, TRY(given(p, "pCopy")), const CUDA_MEMCPY3D* p)

#undef DEFINE_COPIES

// With unified addressing, the driver ignores the contexts of a peer copy.

Result<> memcpy_peer(CUdeviceptr destination, CUcontext /*destination_context*/, CUdeviceptr source,
                     CUcontext /*source_context*/, size_t size) {
  return memcpy_dtod(destination, source, size);
}

Result<> memcpy_peer_async(CUdeviceptr destination, CUcontext /*destination_context*/,
                           CUdeviceptr source, CUcontext /*source_context*/, size_t size,
                           CUstream stream) {
  return copy_on_stream(linear_copy(device_side(destination), device_side(source), size), stream,
                        /*can_be_captured=*/false);
}

Result<> memcpy_2d_unaligned(const CUDA_MEMCPY2D* copy) { return memcpy_2d(copy); }

Result<> memcpy_3d_peer(const CUDA_MEMCPY3D_PEER* copy) { return copy_now(TRY(widened(copy))); }

Result<> memcpy_3d_peer_async(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copy_on_stream(TRY(widened(copy)), stream, /*can_be_captured=*/false);
}

// In both batches, the copies before a bad one stay queued.

Result<> memcpy_batch_async(CUdeviceptr* destinations, CUdeviceptr* sources, size_t* sizes,
                            size_t count, CUmemcpyAttributes* attributes, size_t* first_copies,
                            size_t attribute_count, CUstream stream) {
  TRY(begin_batch(stream, count));
  REQUIRE_VALID(attribute_count > 0 && attribute_count <= count, "numAttrs is {}, but count is {}",
                attribute_count, count);
  TRY(given_array(destinations, count, "dsts"));
  TRY(given_array(sources, count, "srcs"));
  TRY(given_array(sizes, count, "sizes"));
  TRY(given_array(attributes, attribute_count, "attrs"));
  TRY(given_array(first_copies, attribute_count, "attrsIdxs"));
  for (size_t i = 0; i < attribute_count; ++i) {
    REQUIRE_VALID(first_copies[i] < count &&
                      (i == 0 ? first_copies[i] == 0 : first_copies[i] > first_copies[i - 1]),
                  "attrsIdxs must start at 0, rise, and stay below count");
    TRY(check_batch_options(attributes[i].srcAccessOrder, attributes[i].flags));
  }
  for (size_t i = 0, group = 0; i < count; ++i) {
    if (group + 1 < attribute_count && first_copies[group + 1] == i) ++group;
    TRY(copy_in_batch(
        linear_copy(unified_side(destinations[i]), unified_side(sources[i]), sizes[i]),
        attributes[group].srcAccessOrder, stream));
  }
  return {};
}

Result<> memcpy_3d_batch_async(size_t count, CUDA_MEMCPY3D_BATCH_OP* list, unsigned long long flags,
                               CUstream stream) {
  TRY(begin_batch(stream, count));
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  for (const CUDA_MEMCPY3D_BATCH_OP& operation : TRY(given_array(list, count, "opList"))) {
    TRY(check_batch_options(operation.srcAccessOrder, operation.flags));
    REQUIRE_VALID(number(operation.src.type) == CU_MEMCPY_OPERAND_TYPE_POINTER &&
                      number(operation.dst.type) == CU_MEMCPY_OPERAND_TYPE_POINTER,
                  "an operand is no pointer, and this driver has made no arrays");
    const auto& source = operation.src.op.ptr;
    const auto& destination = operation.dst.op.ptr;
    CUDA_MEMCPY3D copy = linear_copy(unified_side(destination.ptr), unified_side(source.ptr),
                                     operation.extent.width);
    copy.Height = operation.extent.height;
    copy.Depth = operation.extent.depth;
    copy.srcPitch = source.rowLength;
    copy.srcHeight = source.layerHeight;
    copy.dstPitch = destination.rowLength;
    copy.dstHeight = destination.layerHeight;
    TRY(copy_in_batch(copy, operation.srcAccessOrder, stream));
  }
  return {};
}

}  // namespace gpumock::cuda
