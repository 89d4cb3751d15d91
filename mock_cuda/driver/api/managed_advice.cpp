// Advice and prefetches for managed memory.
#include "cuda_hip/managed_advice.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/memory.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::nowhere;
using cuda_hip::on_host;
using Pages = cuda_hip::ManagedAdvice::Pages;

struct ManagedRange {
  Memory* memory = nullptr;
  size_t offset = 0;
  size_t size = 0;

  template <typename Change>
  Result<> change(Change apply) const {
    memory->advice().change(offset, size, apply);
    return {};
  }
};

Result<ManagedRange> resolve_managed(CUdeviceptr address, size_t size) {
  REQUIRE_VALID(size > 0, "count is 0");
  const Operand operand = TRY(resolve_device(address, size, false, "devPtr"));
  REQUIRE_VALID(operand.location() == Location::managed, "{} is not managed",
                operand.memory()->describe());
  return ManagedRange{operand.memory(), operand.place.offset, size};
}

Result<int> read_location(const CUmemLocation& location, CUresult bad_device) {
  if (number(location.type) == CU_MEM_LOCATION_TYPE_DEVICE) {
    return TRY(lookup_device(location.id, bad_device)).ordinal();
  }
  TRY(require_between("location.type", number(location.type), CU_MEM_LOCATION_TYPE_HOST,
                      CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT));
  return on_host;
}

int location_type_of(int place) {
  if (place == nowhere) return CU_MEM_LOCATION_TYPE_INVALID;
  return place == on_host ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
}

struct ManagedBatch {
  Stream* stream = nullptr;
  std::vector<ManagedRange> ranges;

  void enqueue() const {
    core::Command command;
    for (const ManagedRange& range : ranges) command.also_uses.emplace_back(range.memory);
    stream->enqueue(std::move(command));
  }
};

Result<ManagedBatch> read_managed_batch(const CUdeviceptr* addresses, const size_t* sizes,
                                        size_t count, unsigned long long flags, CUstream handle) {
  REQUIRE_VALID(!is_legacy_stream(handle), "a batch cannot go on the legacy default stream");
  ManagedBatch batch{&TRY(use_stream(handle, StreamUse::execute))};
  REQUIRE_VALID(count > 0 && flags == 0, "count is {}, and flags is {}", count, flags);
  TRY(given_array(addresses, count, "dptrs"));
  TRY(given_array(sizes, count, "sizes"));
  for (size_t i = 0; i < count; ++i)
    batch.ranges.push_back(TRY(resolve_managed(addresses[i], sizes[i])));
  return batch;
}

}  // namespace

Result<> mem_prefetch_batch_async(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                  CUmemLocation* locations, size_t* given_firsts,
                                  size_t location_count, unsigned long long flags,
                                  CUstream handle) {
  const ManagedBatch batch = TRY(read_managed_batch(addresses, sizes, count, flags, handle));
  const auto firsts = TRY(given_array(given_firsts, location_count, "prefetchLocIdxs"));
  REQUIRE_VALID(!firsts.empty() && firsts.front() == 0 && firsts.back() < count &&
                    std::ranges::is_sorted(firsts),
                "prefetchLocIdxs must rise from 0, and stay below {}", count);
  std::vector<int> places;
  for (const CUmemLocation& location : TRY(given_array(locations, location_count, "prefetchLocs")))
    places.push_back(TRY(read_location(location, CUDA_ERROR_INVALID_VALUE)));
  batch.enqueue();
  for (size_t i = 0; i < count; ++i) {
    const int place = places[std::ranges::upper_bound(firsts, i) - firsts.begin() - 1];
    TRY(batch.ranges[i].change([&](Pages& pages) { pages.last_prefetch = place; }));
  }
  return {};
}

// Discarded bytes may hold anything afterwards, so here they stay as they were.
Result<> mem_discard_batch_async(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                 unsigned long long flags, CUstream handle) {
  TRY(read_managed_batch(addresses, sizes, count, flags, handle)).enqueue();
  return {};
}

Result<> mem_discard_and_prefetch_batch_async(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                              CUmemLocation* locations, size_t* firsts,
                                              size_t location_count, unsigned long long flags,
                                              CUstream handle) {
  return mem_prefetch_batch_async(addresses, sizes, count, locations, firsts, location_count, flags,
                                  handle);
}

Result<> mem_advise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
  TRY(current_context());
  TRY(check_unsafe_call());
  const ManagedRange range = TRY(resolve_managed(address, size));
  const int kind = number(advice);
  if (kind == CU_MEM_ADVISE_SET_READ_MOSTLY || kind == CU_MEM_ADVISE_UNSET_READ_MOSTLY) {
    return range.change(
        [&](Pages& pages) { pages.read_mostly = kind == CU_MEM_ADVISE_SET_READ_MOSTLY; });
  }
  if (kind == CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION) {
    return range.change([](Pages& pages) { pages.preferred = nowhere; });
  }
  const int place = TRY(read_location(location, CUDA_ERROR_INVALID_VALUE));
  switch (kind) {
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
      return range.change([&](Pages& pages) { pages.preferred = place; });
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
      return range.change([&](Pages& pages) { pages.accessed_by.insert(place); });
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
      return range.change([&](Pages& pages) { pages.accessed_by.erase(place); });
    default:
      return reject_value("advice", kind);
  }
}

Result<> mem_prefetch_async(CUdeviceptr address, size_t size, CUmemLocation location,
                            unsigned flags, CUstream handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::execute));
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  const ManagedRange range = TRY(resolve_managed(address, size));
  const int place = TRY(read_location(location, CUDA_ERROR_INVALID_DEVICE));
  stream.enqueue({.also_uses = {range.memory}});
  return range.change([&](Pages& pages) { pages.last_prefetch = place; });
}

Result<> stream_attach_mem_async(CUstream handle, CUdeviceptr address, size_t size,
                                 unsigned flags) {
  Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  const ManagedRange range = TRY(resolve_managed(address, 1));
  REQUIRE_VALID(range.offset == 0 && (size == 0 || size == range.memory->size()),
                "the range is not the whole of {}", range.memory->describe());
  REQUIRE_VALID(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
                    (flags == CU_MEM_ATTACH_SINGLE && !is_legacy_stream(handle)),
                "flags is {:#x}, which is not for this stream", flags);
  stream.enqueue({.also_uses = {range.memory}});
  return {};
}

Result<> mem_range_get_attribute(void* data, size_t data_size, CUmem_range_attribute attribute,
                                 CUdeviceptr address, size_t size) {
  TRY(current_context());
  const ManagedRange range = TRY(resolve_managed(address, size));
  const Pages pages = range.memory->advice().common_to(range.offset, range.size);
  if (number(attribute) == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY)
    return pages.give_accessors(data, data_size);
  REQUIRE_VALID(data_size == sizeof(int), "dataSize is {}, but must be 4", data_size);
  switch (number(attribute)) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return give_as<int>(data, pages.read_mostly ? 1 : 0);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return give_as<int>(data, pages.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return give_as<int>(data, pages.last_prefetch);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return give_as<int>(data, location_type_of(pages.preferred));
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return give_as<int>(data, location_type_of(pages.last_prefetch));
    default:
      return reject_value("attribute", number(attribute));
  }
}

Result<> mem_range_get_attributes(void** data, size_t* data_sizes,
                                  CUmem_range_attribute* attributes, size_t count,
                                  CUdeviceptr address, size_t size) {
  REQUIRE_VALID(count > 0, "numAttributes is 0");
  TRY(given_array(data, count, "data"));
  TRY(given_array(data_sizes, count, "dataSizes"));
  TRY(given_array(attributes, count, "attributes"));
  for (size_t i = 0; i < count; ++i) {
    TRY(mem_range_get_attribute(data[i], data_sizes[i], attributes[i], address, size));
  }
  return {};
}

}  // namespace gpumock::cuda
