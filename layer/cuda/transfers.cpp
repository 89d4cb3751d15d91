// Copies and memsets. docs/cuda.md says which of them wait.
#include "core/os/guarded_access.hpp"
#include "layer/cuda/allocations.hpp"
#include "layer/host_sides.hpp"

namespace gpumock::layer::cuda {
namespace {

// A pageable source beyond this is not staged.
constexpr std::size_t largest_staged_copy = std::size_t{16} << 20;

// With no address, it is an array.
struct Side {
  const void* address = nullptr;
  std::size_t x = 0, y = 0, z = 0, pitch = 0, height = 0;
};

struct Resolved {
  std::optional<Place>
      place;  // empty for an array, and for device memory that is not in the ledger
  Location location = Location::device;
};

// Empty for a call without `Async`.
using OnStream = std::optional<CUstream>;

Result<Resolved> resolve(const Side& side, const core::Extent& extent, const char* role) {
  if (!side.address || extent.empty()) return Resolved{};
  const std::size_t row = side.pitch != 0 ? side.pitch : extent.width;
  const core::Shape shape{
      extent, row, core::saturating_multiply(row, side.height != 0 ? side.height : extent.height)};
  const void* first =
      static_cast<const char*>(side.address) + side.z * shape.slice_pitch + side.y * row + side.x;
  if (const Ref<Memory> memory = memory_at(side.address)) {
    TRY(core::require_live(*memory, CUDA_ERROR_INVALID_VALUE, role));
    return Resolved{TRY(Place::in(*memory, first, shape, CUDA_ERROR_INVALID_VALUE)),
                    memory->location()};
  }
  const Location location = location_of(side.address);
  if (location == Location::device) return Resolved{};
  Place place = Place::on_host(first, shape);
  place.kernels_may_write = true;
  return Resolved{place, location};
}

bool is_of_other_context(const Resolved& side, const Stream& stream) {
  return side.location == Location::device && side.place &&
         !is_a(*side.place->owner, memory_kinds.pool) &&
         !static_cast<const Memory&>(*side.place->owner).belongs_to(stream.context());
}

Result<> copy(Call& call, const Side& to_side, const Side& from_side, const core::Extent& extent,
              OnStream on) {
  const Resolved to = TRY(resolve(to_side, extent, "destination"));
  const Resolved from = TRY(resolve(from_side, extent, "source"));
  Submission submission(call, on.value_or(nullptr));
  const bool is_staged = from.location == Location::pageable;
  const bool waits =
      on ? to.location == Location::pageable ||
               (to.location >= Location::pinned && from.location >= Location::pinned) ||
               (is_staged && extent.bytes() > largest_staged_copy)
         : to.location != Location::device || (from.location != Location::device && !is_staged);
  const Tasks earlier =
      !on && is_staged && submission.stream() ? submission.stream()->work() : Tasks{};
  // On a default stream, it is ordered with that context's too.
  const bool has_peer = submission.stream() && submission.stream()->is_driver_owned() &&
                        (is_of_other_context(to, *submission.stream()) ||
                         is_of_other_context(from, *submission.stream()));
  if (has_peer) assume_all_finished();
  const Ref<Task> task = TRY(submission.forward({.action = "copy",
                                                 .source = is_staged ? std::nullopt : from.place,
                                                 .destination = to.place,
                                                 .is_blocking = waits}));
  if (!task) return {};
  learn(waits ? std::span(&task, 1) : std::span<const Ref<Task>>(earlier));
  if (has_peer) assume_all_finished();
  if (core::is_recording && from.location == Location::device && to.place && to.place->host) {
    const auto wait = [&] {
      return DRIVERS(cuStreamSynchronize)(call.plain_handle(*on)) == CUDA_SUCCESS;
    };
    record_fetch(*task, *to.place, waits ? std::function<bool()>{} : wait);
  }
  return {};
}

template <typename To, typename From, typename... Async>
Result<> copy_range(Call& call, To to, From from, size_t size, Async... stream) {
  return copy(call, {as_pointer(to)}, {as_pointer(from)}, {size}, OnStream(stream...));
}

template <typename... Async>
Result<> copy_to_peer(Call& call, CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                      CUcontext /*from_context*/, size_t size, Async... stream) {
  return copy(call, {as_pointer(to)}, {as_pointer(from)}, {size}, OnStream(stream...));
}

template <typename From, typename... Async>
Result<> copy_to_array(Call& call, CUarray /*to*/, size_t /*offset*/, From from, size_t size,
                       Async... stream) {
  return copy(call, {}, {as_pointer(from)}, {size}, OnStream(stream...));
}

template <typename To, typename... Async>
Result<> copy_from_array(Call& call, To to, CUarray /*from*/, size_t /*offset*/, size_t size,
                         Async... stream) {
  return copy(call, {as_pointer(to)}, {}, {size}, OnStream(stream...));
}

Result<> copy_between_arrays(Call& call) { return copy(call, {}, {}, {}, {}); }

const void* address_in(CUmemorytype type, const void* host, CUdeviceptr device) {
  return type == CU_MEMORYTYPE_ARRAY  ? nullptr
         : type == CU_MEMORYTYPE_HOST ? host
                                      : as_pointer(device);
}

template <typename Box, typename... Async>
Result<> copy_box(Call& call, const Box* given, Async... stream) {
  if (!core::is_readable(given, sizeof *given)) return call.forward();
  const Box& p = *given;
  Side to{address_in(p.dstMemoryType, p.dstHost, p.dstDevice), p.dstXInBytes, p.dstY, 0,
          p.dstPitch};
  Side from{address_in(p.srcMemoryType, p.srcHost, p.srcDevice), p.srcXInBytes, p.srcY, 0,
            p.srcPitch};
  core::Extent extent{p.WidthInBytes, p.Height};
  if constexpr (requires { p.Depth; }) {
    std::tie(to.z, to.height, from.z, from.height) =
        std::tie(p.dstZ, p.dstHeight, p.srcZ, p.srcHeight);
    extent.depth = p.Depth;
  }
  return copy(call, to, from, extent, OnStream(stream...));
}

Result<> copy_batch(Call& call) {
  distrust_all_host_memory();
  TRY(call.forward());
  assume_all_finished();
  return {};
}

template <typename Value, typename... Async>
Result<> fill_rows(Call& call, CUdeviceptr address, size_t pitch, Value /*value*/, size_t width,
                   size_t height, Async... stream) {
  const core::Extent extent{core::saturating_multiply(width, sizeof(Value)), height};
  const Resolved to =
      TRY(resolve({.address = as_pointer(address), .pitch = pitch}, extent, "dstDevice"));
  const bool waits = sizeof...(Async) == 0 && to.location != Location::device;
  const Ref<Task> task =
      TRY(Submission(call, OnStream(stream...).value_or(nullptr))
              .forward({.action = "fill", .destination = to.place, .is_blocking = waits}));
  if (task && waits) learn({&task, 1});
  return {};
}

template <typename Value, typename... Async>
Result<> fill(Call& call, CUdeviceptr address, Value value, size_t count, Async... stream) {
  return fill_rows(call, address, 0, value, count, 1, stream...);
}

[[gnu::constructor]] void observe_transfers() {
  OBSERVE(cuMemcpy, copy_range<CUdeviceptr, CUdeviceptr>);
  OBSERVE(cuMemcpyAsync, copy_range<CUdeviceptr, CUdeviceptr, CUstream>);
  OBSERVE(cuMemcpyDtoD, copy_range<CUdeviceptr, CUdeviceptr>);
  OBSERVE(cuMemcpyDtoDAsync, copy_range<CUdeviceptr, CUdeviceptr, CUstream>);
  OBSERVE(cuMemcpyHtoD, copy_range<CUdeviceptr, const void*>);
  OBSERVE(cuMemcpyHtoDAsync, copy_range<CUdeviceptr, const void*, CUstream>);
  OBSERVE(cuMemcpyDtoH, copy_range<void*, CUdeviceptr>);
  OBSERVE(cuMemcpyDtoHAsync, copy_range<void*, CUdeviceptr, CUstream>);
  OBSERVE(cuMemcpyPeer, copy_to_peer<>);
  OBSERVE(cuMemcpyPeerAsync, copy_to_peer<CUstream>);
  OBSERVE(cuMemcpyHtoA, copy_to_array<const void*>);
  OBSERVE(cuMemcpyHtoAAsync, copy_to_array<const void*, CUstream>);
  OBSERVE(cuMemcpyAtoH, copy_from_array<void*>);
  OBSERVE(cuMemcpyAtoHAsync, copy_from_array<void*, CUstream>);
  OBSERVE(cuMemcpy2D, copy_box<CUDA_MEMCPY2D>);
  OBSERVE(cuMemcpy2DAsync, copy_box<CUDA_MEMCPY2D, CUstream>);
  OBSERVE(cuMemcpy3D, copy_box<CUDA_MEMCPY3D>);
  OBSERVE(cuMemcpy3DAsync, copy_box<CUDA_MEMCPY3D, CUstream>);
  OBSERVE(cuMemcpy3DPeer, copy_box<CUDA_MEMCPY3D_PEER>);
  OBSERVE(cuMemcpy3DPeerAsync, copy_box<CUDA_MEMCPY3D_PEER, CUstream>);
  OBSERVE(cuMemsetD8, fill<unsigned char>);
  OBSERVE(cuMemsetD8Async, fill<unsigned char, CUstream>);
  OBSERVE(cuMemsetD16, fill<unsigned short>);
  OBSERVE(cuMemsetD16Async, fill<unsigned short, CUstream>);
  OBSERVE(cuMemsetD32, fill<unsigned>);
  OBSERVE(cuMemsetD32Async, fill<unsigned, CUstream>);
  OBSERVE(cuMemsetD2D8, fill_rows<unsigned char>);
  OBSERVE(cuMemsetD2D8Async, fill_rows<unsigned char, CUstream>);
  OBSERVE(cuMemsetD2D16, fill_rows<unsigned short>);
  OBSERVE(cuMemsetD2D16Async, fill_rows<unsigned short, CUstream>);
  OBSERVE(cuMemsetD2D32, fill_rows<unsigned>);
  OBSERVE(cuMemsetD2D32Async, fill_rows<unsigned, CUstream>);
  OBSERVE(cuMemcpy2DUnaligned, copy_box<CUDA_MEMCPY2D>);
  OBSERVE(cuMemcpyDtoA, copy_to_array<CUdeviceptr>);
  OBSERVE(cuMemcpyAtoD, copy_from_array<CUdeviceptr>);
  OBSERVE(cuMemcpyAtoA, copy_between_arrays);
  OBSERVE(cuMemcpyBatchAsync, copy_batch);
  OBSERVE(cuMemcpy3DBatchAsync, copy_batch);
  OBSERVE(older::memcpy_batch_async_v1, copy_batch);
  OBSERVE(older::memcpy_3d_batch_async_v1, copy_batch);
}

}  // namespace
}  // namespace gpumock::layer::cuda
