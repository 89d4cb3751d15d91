#include "mock_cuda/driver/api/copy.hpp"

#include "core/sim/transfers.hpp"
#include "mock_cuda/driver/objects/array.hpp"
#include "mock_cuda/driver/objects/memory.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

// The real driver stages 1 MiB, and waits for 64 MiB.
constexpr size_t largest_staged_copy = size_t{16} << 20;

core::Extent extent_of(const CUDA_MEMCPY3D& p) { return {p.WidthInBytes, p.Height, p.Depth}; }

// The box has the device's address, which `type` may replace with the host's or with an array.
Result<Operand> resolve_box(int type, const void* host, CUarray array, size_t level,
                            cuda_hip::Box box, const core::Extent& extent, bool for_graph) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    REQUIRE_VALID(level == 0, "the {}'s LOD is {}, but must be 0", box.name, level);
    const Array& found = TRY(lookup_array(array, box.name, CUDA_ERROR_INVALID_VALUE));
    return Operand{TRY(found.resolve(box.name, box.x, box.y, box.z, extent))};
  }
  TRY(require_between("the memory type", type, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_UNIFIED));
  if (type == CU_MEMORYTYPE_HOST) box.base = host;
  box.must_be_known = type == CU_MEMORYTYPE_DEVICE;
  return Operand{TRY(cuda_hip::resolve(driver, box, extent, for_graph))};
}

struct ResolvedCopy {
  Operand destination;
  Operand source;
  core::Extent extent;

  core::Command command() const { return {core::Copy{destination.place, source.place, extent}}; }
  bool synchronizes_memops() const {
    const auto asks = [](const Operand& side) {
      return side.memory() && side.memory()->synchronizes_memops;
    };
    return asks(destination) || asks(source);
  }
};

Result<ResolvedCopy> resolve_copy(const CUDA_MEMCPY3D& p, bool for_graph) {
  ResolvedCopy copy{.extent = extent_of(p)};
  copy.destination = TRY(resolve_box(number(p.dstMemoryType), p.dstHost, p.dstArray, p.dstLOD,
                                     {"destination", as_host(p.dstDevice), false, p.dstXInBytes,
                                      p.dstY, p.dstZ, p.dstPitch, p.dstHeight, /*is_written=*/true},
                                     copy.extent, for_graph));
  copy.source = TRY(resolve_box(number(p.srcMemoryType), p.srcHost, p.srcArray, p.srcLOD,
                                {"source", as_host(p.srcDevice), false, p.srcXInBytes, p.srcY,
                                 p.srcZ, p.srcPitch, p.srcHeight},
                                copy.extent, for_graph));
  return copy;
}

// Null for memory that the host has as well, and for a pool's if its device has no primary context.
Context* home_of(const Operand& side) {
  if (side.location() != Location::device) return nullptr;
  const Memory& memory = *side.memory();
  Context* home = memory.context() ? memory.context() : memory.device().primary_context;
  return home && home->is_usable() ? home : nullptr;
}

// A copy on a default stream is also on that of each other context whose memory it touches.
void enqueue_copy(Stream& stream, CUstream handle, const ResolvedCopy& copy,
                  core::Command&& command) {
  std::vector<Stream*> others;
  core::Tasks earlier;
  for (Context* home : {home_of(copy.destination), home_of(copy.source)}) {
    if (!is_default_stream(handle) || !home || home == &stream.context()) continue;
    others.push_back(&default_stream(*home, handle));
    earlier.push_back(others.back()->enqueue({}));
  }
  const Ref<core::Task> task = stream.enqueue(std::move(command), earlier);
  for (Stream* other : others) other->enqueue({}, {&task, 1});
}

// Reads the source now, so that the application may change it as soon as the call returns.
Result<> enqueue_staged(CUstream handle, const CUDA_MEMCPY3D& parameters, ResolvedCopy copy,
                        Stream* stream) {
  core::Command command = core::staged({copy.destination.place, copy.source.place, copy.extent});
  if (copy.extent.bytes() > core::long_transfer_bytes) {
    // Another thread had its chance to end the stream or the destination meanwhile.
    stream = &TRY(use_stream(handle, StreamUse::execute));
    copy = TRY(resolve_copy(parameters, false));
    std::get<core::Copy>(command.action).destination = copy.destination.place;
  }
  enqueue_copy(*stream, handle, copy, std::move(command));
  return {};
}

}  // namespace

CUDA_MEMCPY3D linear_copy(CopySide destination, CopySide source, size_t size) {
  const bool from_host = source.type == CU_MEMORYTYPE_HOST;
  const bool to_host = destination.type == CU_MEMORYTYPE_HOST;
  return {.srcXInBytes = source.offset,
          .srcMemoryType = source.type,
          .srcHost = from_host ? as_host(source.address) : nullptr,
          .srcDevice = from_host ? 0 : source.address,
          .srcArray = source.array,
          .dstXInBytes = destination.offset,
          .dstMemoryType = destination.type,
          .dstHost = to_host ? as_host(destination.address) : nullptr,
          .dstDevice = to_host ? 0 : destination.address,
          .dstArray = destination.array,
          .WidthInBytes = size,
          .Height = 1,
          .Depth = 1};
}

Result<core::Work> copy_node_work(const CUDA_MEMCPY3D& parameters) {
  REQUIRE_VALID(!extent_of(parameters).empty(), "the copy is empty");
  return core::make_work(core::WorkType::copy, TRY(resolve_copy(parameters, true)).command(),
                         parameters);
}

Result<> copy_now(const CUDA_MEMCPY3D& parameters) {
  Stream& stream = TRY(use_stream(nullptr, StreamUse::execute));
  if (extent_of(parameters).empty()) return {};
  const ResolvedCopy copy = TRY(resolve_copy(parameters, false));
  const Location from = copy.source.location();
  const bool may_return_early = copy.destination.location() == Location::device &&
                                !copy.synchronizes_memops() &&
                                !stream.context().synchronizes_memops();
  if (may_return_early && from == Location::pageable) {
    // It waits for its turn and stages the bytes, but does not wait for them to arrive.

    enqueue_copy(stream, nullptr, copy, {});
    TRY(stream.await_work());
    // Another thread had its chance to free either side meanwhile.
    ResolvedCopy checked = TRY(resolve_copy(parameters, false));
    return enqueue_staged(nullptr, parameters, std::move(checked),
                          &TRY(use_stream(nullptr, StreamUse::execute)));
  }
  enqueue_copy(stream, nullptr, copy, copy.command());
  return may_return_early && from == Location::device ? Result<>{} : stream.await_work();
}

Result<> copy_on_stream(const CUDA_MEMCPY3D& parameters, CUstream handle, bool can_be_captured) {
  Stream& stream =
      TRY(use_stream(handle, can_be_captured ? StreamUse::record : StreamUse::execute));
  if (extent_of(parameters).empty()) return {};
  if (stream.capture()) {
    stream.add(TRY(copy_node_work(parameters)));
    return {};
  }
  const ResolvedCopy copy = TRY(resolve_copy(parameters, false));
  const bool from_pageable = copy.source.location() == Location::pageable;
  const bool waits = copy.destination.location() == Location::pageable ||
                     (copy.destination.is_on_host() && copy.source.is_on_host()) ||
                     (from_pageable && copy.extent.bytes() > largest_staged_copy);
  if (from_pageable && !waits) return enqueue_staged(handle, parameters, copy, &stream);
  enqueue_copy(stream, handle, copy, copy.command());
  return waits ? stream.await_work() : Result<>{};
}

}  // namespace gpumock::cuda
