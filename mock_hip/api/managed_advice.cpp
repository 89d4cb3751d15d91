// Advice and prefetches for managed memory.
#include "cuda_hip/managed_advice.hpp"

#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

using Pages = cuda_hip::ManagedAdvice::Pages;

Result<cuda_hip::Operand> hinted_range(const void* pointer, size_t size, int ordinal) {
  REQUIRE_VALID(size > 0, "count is 0");
  if (ordinal != hipCpuDeviceId) TRY(lookup_device(ordinal));
  return cuda_hip::resolve(driver, {"dev_ptr", pointer}, {size}, /*for_graph=*/false);
}

void apply_advice(int advice, int ordinal, Pages& pages) {
  if (advice <= hipMemAdviseUnsetReadMostly) {
    pages.read_mostly = advice == hipMemAdviseSetReadMostly;
  } else if (advice <= hipMemAdviseUnsetPreferredLocation) {
    pages.preferred = advice == hipMemAdviseSetPreferredLocation ? ordinal : cuda_hip::nowhere;
  } else if (advice == hipMemAdviseSetAccessedBy) {
    pages.accessed_by.insert(ordinal);
  } else if (advice == hipMemAdviseUnsetAccessedBy) {
    pages.accessed_by.erase(ordinal);
  } else {
    pages.is_coarse_grained = advice == hipMemAdviseSetCoarseGrain;
  }
}

}  // namespace

Result<> mem_advise(const void* pointer, size_t size, hipMemoryAdvise given_advice, int ordinal) {
  const int advice = number(given_advice);
  if (advice != hipMemAdviseSetCoarseGrain && advice != hipMemAdviseUnsetCoarseGrain) {
    TRY(require_between("advice", advice, hipMemAdviseSetReadMostly, hipMemAdviseUnsetAccessedBy));
  }
  const cuda_hip::Operand range = TRY(hinted_range(
      pointer, size, advice <= hipMemAdviseUnsetReadMostly ? hipCpuDeviceId : ordinal));
  Memory* memory = range.memory();
  if (!memory) return {};
  REQUIRE_VALID(memory->location() != Location::device, "dev_ptr is in {}, which never moves",
                memory->describe());
  memory->advice().change(range.place.offset, size,
                          [&](Pages& pages) { apply_advice(advice, ordinal, pages); });
  return {};
}

Result<> mem_prefetch_async(const void* pointer, size_t size, int ordinal, hipStream_t handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  const cuda_hip::Operand range = TRY(hinted_range(pointer, size, ordinal));
  Memory* memory = range.memory();
  REQUIRE(memory || ordinal == hipCpuDeviceId || limit(hipDeviceAttributePageableMemoryAccess) != 0,
          hipErrorNotSupported, "this device cannot prefetch pageable memory");
  if (!memory) return {};
  memory->advice().change(range.place.offset, size,
                          [&](Pages& pages) { pages.last_prefetch = ordinal; });
  stream.enqueue({.also_uses = {memory}});
  return {};
}

Result<> mem_range_get_attribute(void* data, size_t data_size, hipMemRangeAttribute given_attribute,
                                 const void* pointer, size_t size) {
  const int attribute = number(given_attribute);
  const cuda_hip::Operand range = TRY(hinted_range(pointer, size, hipCpuDeviceId));
  const bool is_managed = range.location() == Location::managed;
  REQUIRE_VALID(is_managed || (range.memory() && attribute == hipMemRangeAttributeCoherencyMode),
                "dev_ptr is not in managed memory");
  const Pages pages = range.memory()->advice().common_to(range.place.offset, size);
  if (attribute == hipMemRangeAttributeAccessedBy) return pages.give_accessors(data, data_size);
  REQUIRE_VALID(data_size == sizeof(int), "data_size is {}, but must be 4", data_size);
  switch (attribute) {
    case hipMemRangeAttributeReadMostly:
      return give_as<int>(data, pages.read_mostly ? 1 : 0);
    case hipMemRangeAttributePreferredLocation:
      return give_as<int>(data, pages.preferred);
    case hipMemRangeAttributeLastPrefetchLocation:
      return give_as<int>(data, pages.last_prefetch);
    case hipMemRangeAttributeCoherencyMode: {
      const unsigned flags = range.memory()->flags;
      const bool is_coarse = is_managed           ? pages.is_coarse_grained
                             : range.is_on_host() ? (flags & hipHostMallocNonCoherent) != 0
                                                  : flags == 0;
      return give_as<int>(data, is_coarse ? hipMemRangeCoherencyModeCoarseGrain
                                          : hipMemRangeCoherencyModeFineGrain);
    }
    default:
      return reject_value("attribute", attribute);
  }
}

Result<> mem_range_get_attributes(void** data, size_t* data_sizes, hipMemRangeAttribute* attributes,
                                  size_t count, const void* pointer, size_t size) {
  REQUIRE_VALID(count > 0, "num_attributes is 0");
  TRY(given_array(data, count, "data"));
  TRY(given_array(data_sizes, count, "data_sizes"));
  TRY(given_array(attributes, count, "attributes"));
  for (size_t i = 0; i < count; ++i)
    TRY(mem_range_get_attribute(data[i], data_sizes[i], attributes[i], pointer, size));
  return {};
}

// HIP only checks the arguments.
Result<> stream_attach_mem_async(hipStream_t handle, void* pointer, size_t size, unsigned flags) {
  TRY(resolve_stream(handle));
  REQUIRE_VALID(flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
                    (flags == hipMemAttachSingle && handle),
                "flags is {:#x}, which is not for this stream", flags);
  const bool takes_pageable = limit(hipDeviceAttributePageableMemoryAccess) != 0 && size > 0;
  const Memory* memory = TRY(cuda_hip::resolve(driver, {"dev_ptr", pointer, !takes_pageable}, {1},
                                               /*for_graph=*/false))
                             .memory();
  REQUIRE_VALID(
      !memory || memory->location() == Location::device || size == 0 || size == memory->size(),
      "the range is not the whole of {}", memory->describe());
  return {};
}

}  // namespace gpumock::hip
