#include "mock_cuda/runtime/copies.hpp"

#include <optional>

#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/arrays.hpp"
#include "mock_cuda/runtime/registry.hpp"

namespace gpumock::cudart {
namespace {

struct Direction {
  CUmemorytype from, to;
  bool operator==(const Direction&) const = default;
};

// By cudaMemcpyKind.
constexpr Direction directions[] = {{CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},
                                    {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
                                    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},
                                    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
                                    {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED}};

Result<Direction> direction_of(const cudaMemcpyKind& kind) {
  REQUIRE(static_cast<size_t>(number(kind)) < std::size(directions),
          cudaErrorInvalidMemcpyDirection, "kind is {}", number(kind));
  return directions[number(kind)];
}

bool is_empty(const cudaExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

Result<> check_pitch(const char* side, const cudaPitchedPtr& box, const cudaExtent& extent) {
  REQUIRE(extent.width <= box.pitch || (extent.height == 1 && extent.depth == 1),
          cudaErrorInvalidPitchValue, "the width is {}, but the {}'s pitch is {}", extent.width,
          side, box.pitch);
  REQUIRE(extent.height <= box.ysize || extent.depth == 1, cudaErrorInvalidPitchValue,
          "the height is {}, but the {}'s ysize is {}", extent.height, side, box.ysize);
  return {};
}

// What a width counts: the elements of the copy's arrays, or bytes if it has none.
Result<size_t> element_size_of(CUarray source, CUarray destination) {
  if (!source && !destination) return size_t{1};
  const size_t first = TRY(shape_of(source ? source : destination)).element_size();
  const size_t second = TRY(shape_of(destination ? destination : source)).element_size();
  REQUIRE_VALID(first == second, "the arrays' elements have {} and {} bytes", first, second);
  return first;
}

template <typename Parameters>
Result<> require_array_or_pointer(const Parameters& p) {
  REQUIRE_VALID(!p.srcArray != !p.srcPtr.ptr && !p.dstArray != !p.dstPtr.ptr,
                "each side of the copy must have either an array or a pointer");
  return {};
}

Result<CUDA_MEMCPY3D> driver_form(const cudaMemcpy3DParms& p) {
  if (is_empty(p.extent)) return CUDA_MEMCPY3D{};
  Direction direction = TRY(direction_of(p.kind));
  REQUIRE_VALID(!p.srcArray || direction.from != CU_MEMORYTYPE_HOST,
                "kind is {}, but the source is an array", number(p.kind));
  if (p.srcArray) direction.from = CU_MEMORYTYPE_ARRAY;
  if (p.dstArray) direction.to = CU_MEMORYTYPE_ARRAY;
  if (!p.srcArray) TRY(check_pitch("source", p.srcPtr, p.extent));
  if (!p.dstArray) TRY(check_pitch("destination", p.dstPtr, p.extent));
  const size_t element = TRY(element_size_of(driver_array(p.srcArray), driver_array(p.dstArray)));
  const auto in_bytes = [&](size_t count) { return core::saturating_multiply(count, element); };
  const bool from_host = direction.from == CU_MEMORYTYPE_HOST;
  const bool to_host = direction.to == CU_MEMORYTYPE_HOST;
  return CUDA_MEMCPY3D{.srcXInBytes = p.srcArray ? in_bytes(p.srcPos.x) : p.srcPos.x,
                       .srcY = p.srcPos.y,
                       .srcZ = p.srcPos.z,
                       .srcMemoryType = direction.from,
                       .srcHost = from_host ? p.srcPtr.ptr : nullptr,
                       .srcDevice = from_host ? 0 : as<CUdeviceptr>(p.srcPtr.ptr),
                       .srcArray = driver_array(p.srcArray),
                       .srcPitch = p.srcPtr.pitch,
                       .srcHeight = p.srcPtr.ysize,
                       .dstXInBytes = p.dstArray ? in_bytes(p.dstPos.x) : p.dstPos.x,
                       .dstY = p.dstPos.y,
                       .dstZ = p.dstPos.z,
                       .dstMemoryType = direction.to,
                       .dstHost = to_host ? p.dstPtr.ptr : nullptr,
                       .dstDevice = to_host ? 0 : as<CUdeviceptr>(p.dstPtr.ptr),
                       .dstArray = driver_array(p.dstArray),
                       .dstPitch = p.dstPtr.pitch,
                       .dstHeight = p.dstPtr.ysize,
                       .WidthInBytes = in_bytes(p.extent.width),
                       .Height = p.extent.height,
                       .Depth = p.extent.depth};
}

Result<void*> place_in_symbol(const void* symbol, size_t offset, size_t size, cudaMemcpyKind kind,
                              CUmemorytype Direction::*side) {
  const Variable variable = TRY(lookup_variable(symbol));
  auto* place =
      reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(variable.address) + offset);
  // CUDA promises no layout, so only a program that has asked where another variable is can mean
  // it.
  if (!core::fits_within(offset, size, variable.size) && !is_in_located_variable(place, size)) {
    return core::reject(core::Rule::out_of_bounds, cudaErrorInvalidValue,
                        fmt::format("{} bytes at offset {} leave the symbol \"{}\", which has {}",
                                    size, offset, variable.name, variable.size));
  }
  REQUIRE(TRY(direction_of(kind)).*side != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection,
          "kind is {}, but the symbol is on the device", number(kind));
  return place;
}

Result<> perform(const cudaMemcpy3DPeerParms& p,
                 std::optional<cudaStream_t> stream = std::nullopt) {
  if (is_empty(p.extent)) return {};
  if (!is_empty(p.extent)) TRY(require_array_or_pointer(p));
  const CUDA_MEMCPY3D copy = TRY(driver_form({p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos,
                                              p.dstPtr, p.extent, cudaMemcpyDeviceToDevice}));
  // The contexts are where the other struct has reserved members.
  auto between = std::bit_cast<CUDA_MEMCPY3D_PEER>(copy);
  between.srcContext = TRY(gpumock_cuda_driver.hold_primary_context(p.srcDevice));
  between.dstContext = TRY(gpumock_cuda_driver.hold_primary_context(p.dstDevice));
  return stream ? driver(&Driver::cuMemcpy3DPeerAsync, &between, *stream)
                : driver(&Driver::cuMemcpy3DPeer, &between);
}

cudaMemcpy3DPeerParms linear_peer_copy(void* destination, int to, const void* source, int from,
                                       size_t size) {
  return {.srcPtr = {const_cast<void*>(source)},
          .srcDevice = from,
          .dstPtr = {destination},
          .dstDevice = to,
          .extent = {size, 1, 1}};
}

}  // namespace

Result<CUDA_MEMCPY3D> row_copy(void* destination, size_t destination_pitch, const void* source,
                               size_t source_pitch, size_t width, size_t height,
                               cudaMemcpyKind kind) {
  return driver_form({.srcPtr = {const_cast<void*>(source), source_pitch},
                      .dstPtr = {destination, destination_pitch},
                      .extent = {width, height, 1},
                      .kind = kind});
}

Result<> perform(const CUDA_MEMCPY3D& copy, std::optional<cudaStream_t> stream) {
  if (copy.WidthInBytes == 0) return {};
  return stream ? driver(&Driver::cuMemcpy3DAsync, &copy, *stream)
                : driver(&Driver::cuMemcpy3D, &copy);
}

Result<CUDA_MEMCPY3D> box_copy(const cudaMemcpy3DParms* parameters) {
  const cudaMemcpy3DParms& p = TRY(given(parameters, "the copy's parameters"));
  if (is_empty(p.extent)) return CUDA_MEMCPY3D{};
  TRY(direction_of(p.kind));
  TRY(require_array_or_pointer(p));
  return driver_form(p);
}

Result<CUDA_MEMCPY3D> linear_copy(void* destination, const void* source, size_t size,
                                  cudaMemcpyKind kind) {
  return row_copy(destination, 0, source, 0, size, 1, kind);
}

Result<CUDA_MEMCPY3D> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                     size_t offset, cudaMemcpyKind kind) {
  return linear_copy(TRY(place_in_symbol(symbol, offset, size, kind, &Direction::to)), source, size,
                     kind);
}

Result<CUDA_MEMCPY3D> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                       size_t offset, cudaMemcpyKind kind) {
  return linear_copy(
      destination, TRY(place_in_symbol(symbol, offset, size, kind, &Direction::from)), size, kind);
}

Result<cudaMemcpy3DParms> runtime_form(const CUDA_MEMCPY3D& p) {
  CUarray source = p.srcMemoryType == CU_MEMORYTYPE_ARRAY ? p.srcArray : nullptr;
  CUarray destination = p.dstMemoryType == CU_MEMORYTYPE_ARRAY ? p.dstArray : nullptr;
  const size_t element = TRY(element_size_of(source, destination));
  const Direction direction{source ? CU_MEMORYTYPE_DEVICE : p.srcMemoryType,
                            destination ? CU_MEMORYTYPE_DEVICE : p.dstMemoryType};
  const auto kind = std::ranges::find(directions, direction) - directions;
  const auto pointer = [](CUmemorytype type, const void* host, CUdeviceptr device) {
    return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : as<void*>(device);
  };
  return cudaMemcpy3DParms{
      .srcArray = as<cudaArray_t>(source),
      .srcPos = {p.srcXInBytes / (source ? element : 1), p.srcY, p.srcZ},
      .srcPtr = {pointer(p.srcMemoryType, p.srcHost, p.srcDevice), p.srcPitch, 0, p.srcHeight},
      .dstArray = as<cudaArray_t>(destination),
      .dstPos = {p.dstXInBytes / (destination ? element : 1), p.dstY, p.dstZ},
      .dstPtr = {pointer(p.dstMemoryType, p.dstHost, p.dstDevice), p.dstPitch, 0, p.dstHeight},
      .extent = {p.WidthInBytes / element, p.Height, p.Depth},
      .kind = kind < cudaMemcpyDefault ? static_cast<cudaMemcpyKind>(kind) : cudaMemcpyDefault};
}

Result<> memcpy_linear(void* destination, const void* source, size_t size, cudaMemcpyKind kind) {
  return perform(TRY(linear_copy(destination, source, size, kind)));
}

Result<> memcpy_async(void* destination, const void* source, size_t size, cudaMemcpyKind kind,
                      cudaStream_t stream) {
  // As a captured node shows.
  const size_t pitch = number(kind) == cudaMemcpyHostToHost ? size : 0;
  return perform(TRY(row_copy(destination, pitch, source, pitch, size, 1, kind)), stream);
}

// Each has a twin that takes a stream.
#define DEFINE_COPIES(name, copy, ...)                 \
  Result<> name(__VA_ARGS__) { return perform(copy); } \
  Result<> name##_async(__VA_ARGS__, cudaStream_t stream) { return perform(copy, stream); }

DEFINE_COPIES(memcpy_2d, TRY(row_copy(to, to_pitch, from, from_pitch, width, height, kind)),
              void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
              size_t height, cudaMemcpyKind kind)
DEFINE_COPIES(memcpy_3d, TRY(box_copy(p)), const cudaMemcpy3DParms* p)
DEFINE_COPIES(memcpy_peer, linear_peer_copy(to, to_device, from, from_device, size), void* to,
              int to_device, const void* from, int from_device, size_t size)
DEFINE_COPIES(memcpy_3d_peer, TRY(given(p, "p")), const cudaMemcpy3DPeerParms* p)
DEFINE_COPIES(memcpy_to_symbol,
              size == 0 ? CUDA_MEMCPY3D{} : TRY(copy_to_symbol(symbol, from, size, offset, kind)),
              const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind)
DEFINE_COPIES(memcpy_from_symbol,
              size == 0 ? CUDA_MEMCPY3D{} : TRY(copy_from_symbol(to, symbol, size, offset, kind)),
              void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind)

#undef DEFINE_COPIES

}  // namespace gpumock::cudart
