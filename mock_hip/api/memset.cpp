// Memsets, and when they make the host wait.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

struct Memset {
  hipMemsetParams plane;
  size_t depth = 1;
  size_t rows_per_slice = 0;

  bool is_empty() const { return plane.width == 0 || plane.height == 0 || depth == 0; }
};

Memset linear_memset(void* destination, unsigned value, unsigned element_size, size_t count) {
  return {{destination, element_size, 1, 0, value, count}};
}

Memset pitched_memset(const hipPitchedPtr& target, int value, const hipExtent& extent) {
  return {{target.ptr, 1, extent.height, target.pitch, static_cast<unsigned>(value), extent.width},
          extent.depth,
          extent.depth > 1 ? target.ysize : 0};
}

Result<core::Work> memset_work(const Memset& memset, bool for_graph) {
  const hipMemsetParams& p = memset.plane;
  const core::Extent extent{core::saturating_multiply(p.width, p.elementSize), p.height,
                            memset.depth};
  const cuda_hip::Box target{
      .name = "dst", .base = p.dst, .pitch = p.pitch, .height = memset.rows_per_slice};
  core::Fill fill =
      TRY(cuda_hip::resolve_fill(driver, target, extent, p.value, p.elementSize, for_graph));
  return core::make_work(core::WorkType::fill, core::Command{std::move(fill)}, p);
}

Result<> memset_on(hipStream_t handle, const Memset& memset) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  if (!memset.is_empty()) stream.add(TRY(memset_work(memset, stream.capture() != nullptr)));
  return {};
}

// Despite the name, the call does not wait if it is given the start of ordinary device memory.
Result<> memset_now(const Memset& memset) {
  Stream& stream = TRY(use_default_stream());
  if (memset.is_empty()) return {};
  stream.add(TRY(memset_work(memset, /*for_graph=*/false)));
  const Memory& memory = *cuda_hip::find_memory(driver, memset.plane.dst);
  const bool waits = memory.location() != Location::device || memory.flags != 0 ||
                     memory.pointer() != memset.plane.dst;
  return waits ? stream.await_work() : Result<>{};
}

}  // namespace

Result<core::Work> memset_node_work(const hipMemsetParams& parameters) {
  const Memset memset{parameters};
  REQUIRE_VALID(!memset.is_empty(), "the memset is empty");
  return memset_work(memset, /*for_graph=*/true);
}

// Each has a twin that takes a stream.
#define DEFINE_MEMSETS(name, memset, ...)                   \
  Result<> name(__VA_ARGS__) { return memset_now(memset); } \
  Result<> name##_async(__VA_ARGS__, hipStream_t stream) { return memset_on(stream, memset); }

DEFINE_MEMSETS(memset_linear, linear_memset(to, value, 1, n), void* to, int value, size_t n)
DEFINE_MEMSETS(memset_d8, linear_memset(to, value, 1, n), void* to, uint8_t value, size_t n)
DEFINE_MEMSETS(memset_d16, linear_memset(to, value, 2, n), void* to, uint16_t value, size_t n)
DEFINE_MEMSETS(memset_d32, linear_memset(to, value, 4, n), void* to, int value, size_t n)
DEFINE_MEMSETS(memset_2d, pitched_memset({to, pitch}, value, {width, height, 1}), void* to,
               size_t pitch, int value, size_t width, size_t height)
DEFINE_MEMSETS(memset_3d, pitched_memset(to, value, extent), hipPitchedPtr to, int value,
               hipExtent extent)

#undef DEFINE_MEMSETS

}  // namespace gpumock::hip
