// Copies, and when they make the host wait.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/registration.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

enum class Form { synchronous, asynchronous };

bool is_empty(const hipExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

Result<cuda_hip::Operand> resolve_side(const char* name, const hipPitchedPtr& base,
                                       const hipPos& at, const core::Extent& extent,
                                       bool for_graph) {
  const bool has_slices = extent.depth > 1 || at.z > 0;
  return cuda_hip::resolve(
      driver, {name, base.ptr, false, at.x, at.y, at.z, base.pitch, has_slices ? base.ysize : 0},
      extent, for_graph);
}

// Any copy with pageable memory waits, and one within a device's own memory never does.
bool makes_host_wait(const core::Copy& copy, Form form) {
  const Memory* destination = cuda_hip::Operand{copy.destination}.memory();
  const Memory* source = cuda_hip::Operand{copy.source}.memory();
  if (!destination || !source) return true;
  const bool stays_on_device = destination->location() == Location::device &&
                               source->location() == Location::device &&
                               &destination->device() == &source->device();
  return form == Form::synchronous && !stays_on_device;
}

Result<> submit_copy(Stream& stream, const hipMemcpy3DParms& parameters, Form form) {
  if (is_empty(parameters.extent)) return {};
  core::Work work = TRY(copy_work(parameters, stream.capture() != nullptr));
  const bool waits =
      !stream.capture() && makes_host_wait(std::get<core::Copy>(work.commands[0].action), form);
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

}  // namespace

hipMemcpy3DParms linear_copy(void* destination, const void* source, size_t size,
                             hipMemcpyKind kind) {
  return planar_copy(destination, size, source, size, size, 1, kind).take();
}

Result<hipMemcpy3DParms> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                        size_t offset, hipMemcpyKind kind) {
  TRY(check_symbol_direction(number(kind), hipMemcpyHostToDevice));
  return linear_copy(TRY(symbol_range(symbol, size, offset)), source, size, kind);
}

Result<hipMemcpy3DParms> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                          size_t offset, hipMemcpyKind kind) {
  TRY(check_symbol_direction(number(kind), hipMemcpyDeviceToHost));
  return linear_copy(destination, TRY(symbol_range(symbol, size, offset)), size, kind);
}

// HIP goes by the pointers, and believes `kind` only where it knows neither.
Result<core::Work> copy_work(const hipMemcpy3DParms& p, bool for_graph) {
  const int kind = number(p.kind);
  REQUIRE_VALID(!p.srcArray && !p.dstArray, "the copy names an array that this runtime never made");
  REQUIRE((kind >= 0 && kind <= hipMemcpyDefault) || kind == v6::copy_without_compute_units,
          hipErrorInvalidMemcpyDirection, "kind is {}", kind);
  REQUIRE_VALID(!is_empty(p.extent), "the copy is empty");
  const core::Extent extent{p.extent.width, p.extent.height, p.extent.depth};
  const auto destination = TRY(resolve_side("destination", p.dstPtr, p.dstPos, extent, for_graph));
  const auto source = TRY(resolve_side("source", p.srcPtr, p.srcPos, extent, for_graph));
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

#undef DEFINE_COPIES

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
