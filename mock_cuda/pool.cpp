#include "mock_cuda/pool.hpp"

#include <algorithm>

#include "core/support/immortal.hpp"
#include "mock_cuda/entry_points.hpp"

namespace gpumock::cuda {
namespace {

constexpr size_t pool_chunk_bytes = size_t{32} << 20;

struct LivePools : std::vector<Pool*> {};

Pool& make_driver_pool(Device& device) {
  Pool& pool = create<Pool>(device, Location::device, 0);
  pool.make_driver_owned();
  return pool;
}

// The calls that manage a pool are all unsafe during a capture.
Result<Pool&> manage_pool(CUmemoryPool handle) {
  TRY(check_unsafe_call());
  return lookup<Pool>(handle);
}

bool is_reuse_policy(int attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

Result<> check_access(const Pool& pool, const CUmemAccessDesc& access) {
  REQUIRE(number(access.location.type) == CU_MEM_LOCATION_TYPE_DEVICE, CUDA_ERROR_NOT_SUPPORTED,
          "only a device can be given access");
  const bool is_own = &TRY(lookup_device(access.location.id)) == &pool.device() &&
                      pool.location() == Location::device;
  const int flags = number(access.flags);
  REQUIRE(flags != CU_MEM_ACCESS_FLAGS_PROT_READ, CUDA_ERROR_NOT_SUPPORTED,
          "a pool cannot be read-only");
  REQUIRE(flags != CU_MEM_ACCESS_FLAGS_PROT_NONE || !is_own, CUDA_ERROR_INVALID_DEVICE,
          "a pool's own device cannot lose access");
  REQUIRE_VALID(
      flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
      "flags is {}", flags);
  return {};
}

Result<CUdevice> device_at(CUmemLocation* where, CUmemAllocationType type) {
  const CUmemLocation& location = TRY(given(where, "location"));
  TRY(require_between("type", number(type), CU_MEM_ALLOCATION_TYPE_PINNED,
                      CU_MEM_ALLOCATION_TYPE_MANAGED));
  if (number(location.type) == CU_MEM_LOCATION_TYPE_DEVICE && type == CU_MEM_ALLOCATION_TYPE_PINNED)
    return location.id;
  return core::unsupported(CUDA_ERROR_NOT_SUPPORTED,
                           "the default pools of host and managed memory");
}

}  // namespace

void Pool::Gauge::set(size_t value) {
  current = value;
  high = std::max(high, value);
}

Result<> Pool::Gauge::reset_high(const void* value) {
  const auto wanted = TRY(given_as<cuuint64_t>(value, "value"));
  REQUIRE_VALID(wanted == 0, "value is {}, but a high-water mark can only be set to 0", wanted);
  high = current;
  return {};
}

Pool::Pool(Device& device, Location location, size_t max_size)
    : Object(kind),
      device_(device),
      location_(location),
      max_size_(max_size == 0 ? SIZE_MAX : core::round_up(max_size, pool_chunk_bytes)) {
  core::immortal<LivePools>().push_back(this);
}

Result<> Pool::take(size_t size) {
  const size_t occupied =
      core::saturating_add(occupied_, core::round_up(size, allocation_alignment));
  const size_t needed = std::max(core::round_up(occupied, pool_chunk_bytes), reserved.current);
  if (needed > max_size_) return Failure{CUDA_ERROR_OUT_OF_MEMORY};
  if (location_ == Location::device) TRY(device_.take_memory(needed - reserved.current));
  occupied_ = occupied;
  reserved.set(needed);
  used.set(used.current + size);
  return {};
}

void Pool::give_back(size_t size) {
  occupied_ -= core::round_up(size, allocation_alignment);
  used.set(used.current - size);
  if (!is_live()) trim_to(0);
}

void Pool::trim_to(size_t bytes_to_keep) {
  const size_t kept = std::min(core::round_up(std::max(bytes_to_keep, occupied_), pool_chunk_bytes),
                               reserved.current);
  if (location_ == Location::device) device_.return_memory(reserved.current - kept);
  reserved.set(kept);
}

void Pool::on_death() {
  std::erase(core::immortal<LivePools>(), this);
  if (device_.chosen_pool == this) device_.chosen_pool = nullptr;
  trim_to(0);
}

Pool& default_pool(Device& device) {
  if (!device.default_pool) device.default_pool = &make_driver_pool(device);
  return *device.default_pool;
}

Pool& graph_pool(Device& device) {
  if (!device.graph_pool) {
    device.graph_pool = &make_driver_pool(device);
    device.graph_pool->release_threshold = SIZE_MAX;
  }
  return *device.graph_pool;
}

void release_unused_pool_memory() {
  for (Pool* pool : core::immortal<LivePools>()) pool->trim_to(pool->release_threshold);
}

Result<> mem_pool_create(CUmemoryPool* handle, const CUmemPoolProps* given_properties) {
  TRY(check_unsafe_call());
  TRY(given(handle, "pool"));
  const CUmemPoolProps& properties = TRY(given(given_properties, "poolProps"));
  TRY(require_between("allocType", number(properties.allocType), CU_MEM_ALLOCATION_TYPE_PINNED,
                      CU_MEM_ALLOCATION_TYPE_MANAGED));
  TRY(require_between("location.type", number(properties.location.type),
                      CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_LOCATION_TYPE_HOST_NUMA));
  TRY(require_between("handleTypes", number(properties.handleTypes), 0,
                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  REQUIRE_VALID(is_all_zero(properties.reserved), "the reserved bytes are not 0");
  const bool on_device = properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  Device& device =
      TRY(lookup_device(on_device ? properties.location.id : 0, CUDA_ERROR_INVALID_VALUE));
  const Location location = properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED
                                ? Location::managed
                            : on_device ? Location::device
                                        : Location::pinned;
  return give(handle, handle_of(create<Pool>(device, location, properties.maxSize)));
}

Result<> mem_pool_destroy(CUmemoryPool handle) {
  TRY(check_unsafe_call());
  Pool& pool = TRY(lookup_for_destroy<Pool>(handle));
  REQUIRE_VALID(!pool.is_driver_owned(), "a device's default pool cannot be destroyed");
  pool.release();
  return {};
}

Result<> mem_pool_trim_to(CUmemoryPool handle, size_t bytes_to_keep) {
  TRY(manage_pool(handle)).trim_to(bytes_to_keep);
  return {};
}

Result<> mem_pool_get_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  const Pool& pool = TRY(manage_pool(handle));
  if (is_reuse_policy(number(attribute))) {
    const auto set = pool.reuse_policies.find(attribute);
    return give_as<int>(value, set == pool.reuse_policies.end() || set->second ? 1 : 0);
  }
  switch (number(attribute)) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return give_as<cuuint64_t>(value, pool.release_threshold);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return give_as<cuuint64_t>(value, pool.reserved.current);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return give_as<cuuint64_t>(value, pool.reserved.high);
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return give_as<cuuint64_t>(value, pool.used.current);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return give_as<cuuint64_t>(value, pool.used.high);
    default:
      return reject_value("attr", number(attribute));
  }
}

Result<> mem_pool_set_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  Pool& pool = TRY(manage_pool(handle));
  if (is_reuse_policy(number(attribute))) {
    pool.reuse_policies[attribute] = TRY(given_as<int>(value, "value")) != 0;
    return {};
  }
  switch (number(attribute)) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      pool.release_threshold = TRY(given_as<cuuint64_t>(value, "value"));
      return {};
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return pool.reserved.reset_high(value);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return pool.used.reset_high(value);
    default:
      return reject_value("attr", number(attribute));
  }
}

Result<> mem_pool_set_access(CUmemoryPool handle, const CUmemAccessDesc* list, size_t count) {
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE_VALID(count > 0, "count is 0");
  const auto accesses = TRY(given_array(list, count, "map"));
  for (const CUmemAccessDesc& access : accesses) TRY(check_access(pool, access));
  for (const CUmemAccessDesc& access : accesses)
    pool.peer_access[access.location.id] = access.flags;
  return {};
}

Result<> mem_pool_get_access(CUmemAccess_flags* flags, CUmemoryPool handle, CUmemLocation* where) {
  const Pool& pool = TRY(lookup<Pool>(handle));
  const CUmemLocation& location = TRY(given(where, "location"));
  TRY(require_between("location.type", number(location.type), CU_MEM_LOCATION_TYPE_DEVICE,
                      CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT));
  bool has_access = pool.location() != Location::device;
  if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
    const bool is_own =
        &TRY(lookup_device(location.id, CUDA_ERROR_INVALID_VALUE)) == &pool.device();
    const auto set = pool.peer_access.find(location.id);
    has_access = set != pool.peer_access.end() ? set->second != 0
                                               : is_own && pool.location() != Location::pinned;
  }
  return give(flags,
              has_access ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE);
}

Result<> device_get_default_mem_pool(CUmemoryPool* handle, CUdevice device) {
  return give(handle, handle_of(default_pool(TRY(lookup_device(device)))));
}

Pool& current_pool(Device& device) {
  return device.chosen_pool ? *device.chosen_pool : default_pool(device);
}

Result<> device_get_mem_pool(CUmemoryPool* handle, CUdevice device) {
  return give(handle,
              handle_of(current_pool(TRY(lookup_device(device, CUDA_ERROR_INVALID_VALUE)))));
}

Result<> device_set_mem_pool(CUdevice ordinal, CUmemoryPool handle) {
  Pool& pool = TRY(manage_pool(handle));
  Device& device = TRY(lookup_device(ordinal, CUDA_ERROR_INVALID_VALUE));
  if (&pool.device() != &device || pool.location() != Location::device) {
    return core::reject(Rule::wrong_context, CUDA_ERROR_INVALID_VALUE,
                        fmt::format("{} is not on device {}", pool.describe(), ordinal), {&pool});
  }
  device.chosen_pool = &pool;
  return {};
}

Result<> mem_get_default_mem_pool(CUmemoryPool* pool, CUmemLocation* location,
                                  CUmemAllocationType type) {
  return device_get_default_mem_pool(pool, TRY(device_at(location, type)));
}

Result<> mem_get_mem_pool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return device_get_mem_pool(pool, TRY(device_at(location, type)));
}

Result<> mem_set_mem_pool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return device_set_mem_pool(TRY(device_at(location, type)), pool);
}

}  // namespace gpumock::cuda
