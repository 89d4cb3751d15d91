// The many spellings of a copy.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/copy.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/array.hpp"
#include "mock_cuda/driver/objects/stream.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

CopySide device_side(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
CopySide host_side(const void* pointer) { return {CU_MEMORYTYPE_HOST, as_device(pointer)}; }
CopySide unified_side(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
CopySide array_side(CUarray array, size_t offset) {
  return {CU_MEMORYTYPE_ARRAY, 0, array, offset};
}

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
    copy.srcLOD = p.srcLOD;
    copy.srcHeight = p.srcHeight;
    copy.dstZ = p.dstZ;
    copy.dstLOD = p.dstLOD;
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

// Its widths count the elements of its arrays, or bytes if it has none.
Result<CUDA_MEMCPY3D> box_in_batch(const CUDA_MEMCPY3D_BATCH_OP& operation) {
  size_t element = 0;
  for (const CUmemcpy3DOperand* side : {&operation.src, &operation.dst}) {
    TRY(require_between("an operand's type", number(side->type), CU_MEMCPY_OPERAND_TYPE_POINTER,
                        CU_MEMCPY_OPERAND_TYPE_ARRAY));
    if (side->type == CU_MEMCPY_OPERAND_TYPE_POINTER) continue;
    const size_t own =
        TRY(lookup_array(side->op.array.array, "an operand", CUDA_ERROR_INVALID_VALUE))
            .shape()
            .element_size();
    REQUIRE_VALID(element == 0 || element == own, "the arrays' elements have {} and {} bytes",
                  element, own);
    element = own;
  }
  const auto in_bytes = [&](size_t count) {
    return core::saturating_multiply(count, std::max<size_t>(element, 1));
  };
  const auto side_of = [&](const CUmemcpy3DOperand& side) {
    return side.type == CU_MEMCPY_OPERAND_TYPE_POINTER
               ? unified_side(side.op.ptr.ptr)
               : array_side(side.op.array.array, in_bytes(side.op.array.offset.x));
  };
  const auto place = [&](const CUmemcpy3DOperand& side, size_t& y, size_t& z, size_t& pitch,
                         size_t& height) {
    if (side.type == CU_MEMCPY_OPERAND_TYPE_POINTER) {
      pitch = in_bytes(side.op.ptr.rowLength);
      height = side.op.ptr.layerHeight;
    } else {
      y = side.op.array.offset.y;
      z = side.op.array.offset.z;
    }
  };
  CUDA_MEMCPY3D copy =
      linear_copy(side_of(operation.dst), side_of(operation.src), in_bytes(operation.extent.width));
  copy.Height = operation.extent.height;
  copy.Depth = operation.extent.depth;
  place(operation.src, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight);
  place(operation.dst, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight);
  return copy;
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
DEFINE_COPIES(memcpy_htoa, linear_copy(array_side(to, offset), host_side(from), size), CUarray to,
              size_t offset, const void* from, size_t size)
DEFINE_COPIES(memcpy_atoh, linear_copy(host_side(to), array_side(from, offset), size), void* to,
              CUarray from, size_t offset, size_t size)
DEFINE_COPIES(memcpy_2d, TRY(widened(p)), const CUDA_MEMCPY2D* p)
DEFINE_COPIES(memcpy_3d, TRY(given(p, "pCopy")), const CUDA_MEMCPY3D* p)

#undef DEFINE_COPIES

Result<> memcpy_dtoa(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
  return copy_now(linear_copy(array_side(to, offset), device_side(from), size));
}

Result<> memcpy_atod(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
  return copy_now(linear_copy(device_side(to), array_side(from, offset), size));
}

Result<> memcpy_atoa(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size) {
  return copy_now(linear_copy(array_side(to, to_offset), array_side(from, from_offset), size));
}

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
    TRY(copy_in_batch(TRY(box_in_batch(operation)), operation.srcAccessOrder, stream));
  }
  return {};
}

}  // namespace gpumock::cuda
