// Copies, and when they make the host wait.
#include "core/sim/executor.hpp"
#include "core/sim/transfers.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/registration.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/array.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

enum class Form { synchronous, asynchronous };

bool is_empty(const hipExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

// With an array, a copy counts its width and that array's x in elements.
Result<size_t> element_size_of(const hipMemcpy3DParms& p) {
  size_t size = 0;
  for (hipArray_t handle : {p.srcArray, p.dstArray}) {
    if (!handle) continue;
    const size_t own = TRY(lookup_array(handle, "an array of the copy", hipErrorInvalidValue))
                           .shape()
                           .element_size();
    REQUIRE_VALID(size == 0 || size == own, "the arrays have elements of {} and {} bytes", size,
                  own);
    size = own;
  }
  return std::max<size_t>(size, 1);
}

Result<cuda_hip::Operand> resolve_side(const char* name, hipArray_t handle,
                                       const hipPitchedPtr& base, const hipPos& at,
                                       const core::Extent& extent, bool for_graph) {
  REQUIRE_VALID(!handle != !base.ptr, "the {} must have either an array or a pointer", name);
  if (handle) {
    const Array& array = TRY(lookup_array(handle));
    return array.resolve(name, core::saturating_multiply(at.x, array.shape().element_size()), at.y,
                         at.z, extent);
  }
  const bool has_slices = extent.depth > 1 || at.z > 0;
  return cuda_hip::resolve(
      driver, {name, base.ptr, false, at.x, at.y, at.z, base.pitch, has_slices ? base.ysize : 0},
      extent, for_graph);
}

// Rows go from pageable memory to a device with no wait for the stream, unlike a plain run of
// bytes.
bool takes_source_at_once(const core::Copy& copy) {
  return !copy.source.owner && copy.destination.owner && copy.extent.bytes() > copy.extent.width &&
         copy.extent.bytes() <= core::long_transfer_bytes;
}

// Any other copy with pageable memory waits, and one within a device's own memory never does.
bool makes_host_wait(const core::Copy& copy, Form form) {
  const Memory* destination = cuda_hip::Operand{copy.destination}.memory();
  const Memory* source = cuda_hip::Operand{copy.source}.memory();
  if (!destination || !source) return true;
  const bool stays_on_device = destination->location() == Location::device &&
                               source->location() == Location::device &&
                               &destination->device() == &source->device();
  return form == Form::synchronous &&
         (!stays_on_device || destination->synchronizes_memops || source->synchronizes_memops);
}

Result<> submit_copy(Stream& stream, const hipMemcpy3DParms& parameters, Form form) {
  if (is_empty(parameters.extent)) return {};
  core::Work work = TRY(copy_work(parameters, stream.capture() != nullptr));
  const core::Copy& copy = std::get<core::Copy>(work.commands[0].action);
  const bool is_staged =
      !stream.capture() && form == Form::asynchronous && takes_source_at_once(copy);
  const bool waits = !stream.capture() && !is_staged && makes_host_wait(copy, form);
  if (is_staged) work.commands[0] = core::staged(copy);
  stream.add(std::move(work));
  return waits ? stream.await_work() : Result<>{};
}

Result<> copy_now(const hipMemcpy3DParms& parameters) {
  return submit_copy(TRY(use_default_stream()), parameters, Form::synchronous);
}

Result<> copy_on(hipStream_t stream, const hipMemcpy3DParms& parameters,
                 Form form = Form::asynchronous) {
  return submit_copy(TRY(use_stream(stream, StreamUse::record)), parameters, form);
}

Result<hipMemcpy3DParms> planar_copy(void* destination, size_t destination_pitch,
                                     const void* source, size_t source_pitch, size_t width,
                                     size_t height, hipMemcpyKind kind) {
  REQUIRE(height == 0 || width <= std::min(destination_pitch, source_pitch),
          hipErrorInvalidPitchValue, "width is {}, but the pitches are {} and {}", width,
          destination_pitch, source_pitch);
  return hipMemcpy3DParms{.srcPtr = {const_cast<void*>(source), source_pitch, width, height},
                          .dstPtr = {destination, destination_pitch, width, height},
                          .extent = {width, height, 1},
                          .kind = kind};
}

Result<void*> symbol_range(const void* symbol, size_t size, size_t offset) {
  const Memory& variable = TRY(registered_variable(symbol));
  TRY(core::require_within(variable, variable.size(), offset, size, hipErrorInvalidValue));
  return static_cast<void*>(static_cast<std::byte*>(variable.pointer()) + offset);
}

Result<> check_symbol_direction(int kind, hipMemcpyKind with_host) {
  REQUIRE(kind == with_host || kind >= hipMemcpyDeviceToDevice, hipErrorInvalidMemcpyDirection,
          "kind is {}, but the symbol is on the device", kind);
  return {};
}

using Side = v6::BoxCopy::Side;

Result<hipMemcpy3DParms> from_bytes(const v6::BoxCopy& copy,
                                    hipMemcpyKind kind = hipMemcpyDefault) {
  hipMemcpy3DParms p{.extent = {copy.width, copy.height, copy.depth}, .kind = kind};
  const auto read = [&](const Side& side, hipArray_t& array, hipPos& at,
                        hipPitchedPtr& base) -> Result<> {
    at = {side.x, side.y, side.z};
    if (side.type == v6::array_memory) {
      const size_t element =
          TRY(lookup_array(side.array, "an array of the copy", hipErrorInvalidValue))
              .shape()
              .element_size();
      array = side.array;
      at.x /= element;
      p.extent.width = copy.width / element;
      return {};
    }
    REQUIRE_VALID(side.type == v6::host_memory || side.type == v6::device_memory ||
                      side.type == v6::unified_memory,
                  "a memory type is {}", side.type);
    REQUIRE_VALID(std::cmp_less(side.pitch, limit(hipDeviceAttributeMaxPitch)), "a pitch is {}",
                  side.pitch);
    base = {const_cast<void*>(side.type == v6::host_memory ? side.host : side.device), side.pitch,
            copy.width, side.height};
    return {};
  };
  TRY(read(copy.source, p.srcArray, p.srcPos, p.srcPtr));
  TRY(read(copy.destination, p.dstArray, p.dstPos, p.dstPtr));
  return p;
}

int newer_memory_type(const hipMemoryType& type) {
  constexpr int types[] = {v6::host_memory, v6::device_memory, v6::array_memory,
                           v6::unified_memory};
  const auto raw = static_cast<unsigned>(number(type));
  return is_hip_6() || raw >= std::size(types) ? number(type) : types[raw];
}

Result<hipMemcpy3DParms> plane_copy(const hip_Memcpy2D* parameters) {
  const hip_Memcpy2D& p = TRY(given(parameters, "pCopy"));
  return from_bytes({{p.srcXInBytes, p.srcY, 0, 0, newer_memory_type(p.srcMemoryType), p.srcHost,
                      p.srcDevice, p.srcArray, p.srcPitch},
                     {p.dstXInBytes, p.dstY, 0, 0, newer_memory_type(p.dstMemoryType), p.dstHost,
                      p.dstDevice, p.dstArray, p.dstPitch},
                     p.WidthInBytes,
                     p.Height,
                     1});
}

Result<Side> in_array(hipArray_const_t array, size_t x, size_t y = 0,
                      hipError_t code = hipErrorInvalidHandle) {
  TRY(lookup_array(array, "the array", code));
  return Side{.x = x, .y = y, .type = v6::array_memory, .array = const_cast<hipArray_t>(array)};
}

Result<Side> in_rows(const void* pointer, size_t pitch, size_t width) {
  REQUIRE_VALID(pointer, "the pointer is null");
  REQUIRE(pitch > 0 && pitch >= width, hipErrorInvalidPitchValue,
          "width is {}, but the pitch is {}", width, pitch);
  return Side{.type = v6::unified_memory, .device = pointer, .pitch = pitch};
}

Side packed_at(const void* pointer) { return {.type = v6::unified_memory, .device = pointer}; }

// HIP shares the bytes out among all the rows of the array.
Result<v6::BoxCopy> run_to_array(hipArray_const_t handle, size_t x, size_t y, const void* pointer,
                                 size_t size) {
  const core::Extent whole =
      TRY(lookup_array(handle, "the array", hipErrorInvalidValue)).shape().extent();
  return v6::BoxCopy{packed_at(pointer), TRY(in_array(handle, x, y)), size / whole.height,
                     size / whole.width, 1};
}

}  // namespace

Result<hipMemcpy3DParms> box_copy(const HIP_MEMCPY3D* parameters) {
  if (is_hip_6()) return from_bytes(TRY(given_as<v6::BoxCopy>(parameters, "pCopy")));
  const HIP_MEMCPY3D& p = TRY(given(parameters, "pCopy"));
  return from_bytes({{p.srcXInBytes, p.srcY, p.srcZ, 0, newer_memory_type(p.srcMemoryType),
                      p.srcHost, p.srcDevice, p.srcArray, p.srcPitch, p.srcHeight},
                     {p.dstXInBytes, p.dstY, p.dstZ, 0, newer_memory_type(p.dstMemoryType),
                      p.dstHost, p.dstDevice, p.dstArray, p.dstPitch, p.dstHeight},
                     p.WidthInBytes,
                     p.Height,
                     p.Depth});
}

Result<v6::BoxCopy> in_bytes(const hipMemcpy3DParms& p) {
  const size_t element = TRY(element_size_of(p));
  const auto side = [&](hipArray_t array, const hipPos& at, const hipPitchedPtr& base) -> Side {
    if (array) return {at.x * element, at.y, at.z, 0, v6::array_memory, nullptr, nullptr, array};
    const Memory* memory = cuda_hip::find_memory(driver, base.ptr);
    const bool is_hosts = !memory || memory->location() == Location::pinned;
    return {at.x,
            at.y,
            at.z,
            0,
            is_hosts ? v6::host_memory : v6::device_memory,
            is_hosts ? base.ptr : nullptr,
            is_hosts ? nullptr : base.ptr,
            nullptr,
            base.pitch,
            base.ysize};
  };
  return v6::BoxCopy{side(p.srcArray, p.srcPos, p.srcPtr), side(p.dstArray, p.dstPos, p.dstPtr),
                     p.extent.width * element, p.extent.height, p.extent.depth};
}

hipMemcpy3DParms linear_copy(void* destination, const void* source, size_t size,
                             hipMemcpyKind kind) {
  return planar_copy(destination, size, source, size, size, 1, kind).take();
}

Result<hipMemcpy3DParms> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                        size_t offset, hipMemcpyKind kind) {
  TRY(check_symbol_direction(number(kind), hipMemcpyHostToDevice));
  REQUIRE_VALID(!symbol || source != symbol, "the source is the symbol itself");
  return linear_copy(TRY(symbol_range(symbol, size, offset)), source, size, kind);
}

Result<hipMemcpy3DParms> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                          size_t offset, hipMemcpyKind kind) {
  TRY(check_symbol_direction(number(kind), hipMemcpyDeviceToHost));
  REQUIRE_VALID(!symbol || destination != symbol, "the destination is the symbol itself");
  return linear_copy(destination, TRY(symbol_range(symbol, size, offset)), size, kind);
}

// HIP goes by the pointers, and believes `kind` only where it knows neither.
Result<core::Work> copy_work(const hipMemcpy3DParms& p, bool for_graph) {
  const int kind = number(p.kind);
  REQUIRE((kind >= 0 && kind <= hipMemcpyDefault) || kind == v6::copy_without_compute_units,
          hipErrorInvalidMemcpyDirection, "kind is {}", kind);
  REQUIRE_VALID(!is_empty(p.extent), "the copy is empty");
  const core::Extent extent{core::saturating_multiply(p.extent.width, TRY(element_size_of(p))),
                            p.extent.height, p.extent.depth};
  const auto destination =
      TRY(resolve_side("destination", p.dstArray, p.dstPtr, p.dstPos, extent, for_graph));
  const auto source =
      TRY(resolve_side("source", p.srcArray, p.srcPtr, p.srcPos, extent, for_graph));
  REQUIRE_VALID(destination.memory() || source.memory() || kind == hipMemcpyHostToHost ||
                    kind == hipMemcpyDefault,
                "kind names a device, but both pointers are to pageable memory");
  return core::make_work(core::WorkType::copy,
                         core::Command{core::Copy{destination.place, source.place, extent}}, p);
}

// Each has a twin that takes a stream.
#define DEFINE_COPIES(name, copy, ...)                  \
  Result<> name(__VA_ARGS__) { return copy_now(copy); } \
  Result<> name##_async(__VA_ARGS__, hipStream_t stream) { return copy_on(stream, copy); }

DEFINE_COPIES(memcpy_linear, linear_copy(to, from, size, kind), void* to, const void* from,
              size_t size, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_htod, linear_copy(to, from, size, hipMemcpyHostToDevice), void* to, void* from,
              size_t size)
DEFINE_COPIES(memcpy_dtoh, linear_copy(to, from, size, hipMemcpyDeviceToHost), void* to, void* from,
              size_t size)
DEFINE_COPIES(memcpy_dtod, linear_copy(to, from, size, hipMemcpyDeviceToDevice), void* to,
              void* from, size_t size)
DEFINE_COPIES(memcpy_2d, TRY(planar_copy(to, to_pitch, from, from_pitch, width, height, kind)),
              void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
              size_t height, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_3d, TRY(given(p, "p")), const hipMemcpy3DParms* p)
DEFINE_COPIES(memcpy_to_symbol, TRY(copy_to_symbol(symbol, from, size, offset, kind)),
              const void* symbol, const void* from, size_t size, size_t offset, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_from_symbol, TRY(copy_from_symbol(to, symbol, size, offset, kind)), void* to,
              const void* symbol, size_t size, size_t offset, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_param_2d, TRY(plane_copy(p)), const hip_Memcpy2D* p)
DEFINE_COPIES(drv_memcpy_3d, TRY(box_copy(p)), const HIP_MEMCPY3D* p)
DEFINE_COPIES(memcpy_2d_to_array,
              TRY(from_bytes({TRY(in_rows(from, pitch, width)), TRY(in_array(to, x, y)), width,
                              height, 1},
                             kind)),
              hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
              size_t height, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_2d_from_array,
              TRY(from_bytes({TRY(in_array(from, x, y)), TRY(in_rows(to, pitch, width)), width,
                              height, 1},
                             kind)),
              void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
              size_t height, hipMemcpyKind kind)
DEFINE_COPIES(memcpy_htoa,
              TRY(from_bytes({packed_at(from), TRY(in_array(to, x, 0, hipErrorInvalidValue)), size,
                              1, 1})),
              hipArray_t to, size_t x, const void* from, size_t size)
DEFINE_COPIES(memcpy_atoh,
              TRY(from_bytes({TRY(in_array(from, x, 0, hipErrorInvalidValue)), packed_at(to), size,
                              1, 1})),
              void* to, hipArray_t from, size_t x, size_t size)

#undef DEFINE_COPIES

Result<> memcpy_2d_array_to_array(hipArray_t to, size_t to_x, size_t to_y, hipArray_t from,
                                  size_t from_x, size_t from_y, size_t width, size_t height,
                                  hipMemcpyKind kind) {
  return copy_now(TRY(from_bytes(
      {TRY(in_array(from, from_x, from_y)), TRY(in_array(to, to_x, to_y)), width, height, 1},
      kind)));
}

Result<> memcpy_atoa(hipArray_t to, size_t to_x, hipArray_t from, size_t from_x, size_t size) {
  REQUIRE_VALID(to && from, "an array is null");
  return memcpy_2d_array_to_array(to, to_x, 0, from, from_x, 0, size, 1, hipMemcpyDefault);
}

Result<> memcpy_to_array(hipArray_t to, size_t x, size_t y, const void* from, size_t size,
                         hipMemcpyKind kind) {
  return copy_now(TRY(from_bytes(TRY(run_to_array(to, x, y, from, size)), kind)));
}

Result<> memcpy_from_array(void* to, hipArray_const_t from, size_t x, size_t y, size_t size,
                           hipMemcpyKind kind) {
  v6::BoxCopy copy = TRY(run_to_array(from, x, y, to, size));
  std::swap(copy.source, copy.destination);
  return copy_now(TRY(from_bytes(copy, kind)));
}

Result<> memcpy_with_stream(void* destination, const void* source, size_t size, hipMemcpyKind kind,
                            hipStream_t stream) {
  return copy_on(stream, linear_copy(destination, source, size, kind), Form::synchronous);
}

Result<> memcpy_peer_async(void* destination, int destination_device, const void* source,
                           int source_device, size_t size, hipStream_t stream) {
  TRY(lookup_device(destination_device));
  TRY(lookup_device(source_device));
  return memcpy_linear_async(destination, source, size, hipMemcpyDeviceToDevice, stream);
}

// The host does not wait, but the null stream of the destination's device does.
Result<> memcpy_peer(void* destination, int destination_device, const void* source,
                     int source_device, size_t size) {
  TRY(memcpy_peer_async(destination, destination_device, source, source_device, size, nullptr));
  if (const Memory* memory = cuda_hip::find_memory(driver, destination)) {
    const core::Tasks copy = null_stream(current_device()).unfinished();
    null_stream(static_cast<Device&>(memory->device())).enqueue({}, copy);
  }
  return {};
}

}  // namespace gpumock::hip
