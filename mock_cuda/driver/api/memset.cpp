#include "mock_cuda/driver/api/memset.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/memory.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

using Memset = CUDA_MEMSET_NODE_PARAMS;

bool is_empty(const Memset& p) { return p.width == 0 || p.height == 0; }

Result<> check_layout(const Memset& p) {
  const unsigned element = p.elementSize;
  TRY(cuda_hip::check_element_size(element));
  REQUIRE_VALID(p.dst % element == 0, "dstDevice is {:#x}, which is not aligned to {}", p.dst,
                element);
  REQUIRE_VALID(p.height == 1 || (p.pitch / element >= p.width && p.pitch % element == 0),
                "dstPitch is {}, but a row has {} elements of {} bytes", p.pitch, p.width, element);
  return {};
}

Result<core::Fill> resolve_memset(const Memset& p, bool for_graph) {
  TRY(check_layout(p));
  const core::Extent extent{core::saturating_multiply(p.width, p.elementSize), p.height};
  return cuda_hip::resolve_fill(driver,
                                {.name = "dstDevice", .base = as_host(p.dst), .pitch = p.pitch},
                                extent, p.value, p.elementSize, for_graph);
}

// A bad target is reported here, at the line that names it, but the real driver fails only when
// the graph is instantiated.
Result<core::Work> captured_memset(const Memset& p) {
  TRY(check_layout(p));
  auto fill = resolve_memset(p, /*for_graph=*/true);
  core::Work work = core::make_work(core::WorkType::fill,
                                    fill.ok() ? core::Command{fill.take()} : core::Command{}, p);
  work.is_defective = !fill.ok();
  return work;
}

Result<> memset_on_stream(const Memset& p, CUstream handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  if (is_empty(p)) return {};
  if (stream.capture()) {
    stream.add(TRY(captured_memset(p)));
  } else {
    stream.enqueue({TRY(resolve_memset(p, /*for_graph=*/false))});
  }
  return {};
}

// Despite the name, the call waits only for memory that the host can see.
Result<> memset_now(const Memset& p) {
  Stream& stream = TRY(use_stream(nullptr, StreamUse::execute));
  if (is_empty(p)) return {};
  core::Fill fill = TRY(resolve_memset(p, /*for_graph=*/false));
  const auto& memory = static_cast<const Memory&>(*fill.destination.owner);
  const bool waits = memory.location() != Location::device || memory.synchronizes_memops ||
                     stream.context().synchronizes_memops();
  stream.enqueue({std::move(fill)});
  return waits ? stream.await_work() : Result<>{};
}

}  // namespace

Result<core::Work> memset_node_work(const CUDA_MEMSET_NODE_PARAMS& parameters) {
  REQUIRE_VALID(!is_empty(parameters), "the memset is empty");
  return core::make_work(core::WorkType::fill,
                         core::Command{TRY(resolve_memset(parameters, /*for_graph=*/true))},
                         parameters);
}

#define DEFINE_MEMSETS(bits, Value)                                                                \
  Result<> memset_d##bits(CUdeviceptr address, Value value, size_t count) {                        \
    return memset_now({address, 0, value, sizeof value, count, 1});                                \
  }                                                                                                \
  Result<> memset_d##bits##_async(CUdeviceptr address, Value value, size_t count,                  \
                                  CUstream stream) {                                               \
    return memset_on_stream({address, 0, value, sizeof value, count, 1}, stream);                  \
  }                                                                                                \
  Result<> memset_2d_d##bits(CUdeviceptr address, size_t pitch, Value value, size_t width,         \
                             size_t height) {                                                      \
    return memset_now({address, pitch, value, sizeof value, width, height});                       \
  }                                                                                                \
  Result<> memset_2d_d##bits##_async(CUdeviceptr address, size_t pitch, Value value, size_t width, \
                                     size_t height, CUstream stream) {                             \
    return memset_on_stream({address, pitch, value, sizeof value, width, height}, stream);         \
  }

DEFINE_MEMSETS(8, unsigned char)
DEFINE_MEMSETS(16, unsigned short)
DEFINE_MEMSETS(32, unsigned)

#undef DEFINE_MEMSETS

}  // namespace gpumock::cuda
