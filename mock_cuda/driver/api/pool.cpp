#include "mock_cuda/driver/objects/pool.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"

namespace gpumock::cuda {
namespace {

// The calls that manage a pool are all unsafe during a capture.
Result<Pool&> manage_pool(CUmemoryPool handle) {
  TRY(check_unsafe_call());
  Pool& pool = TRY(lookup<Pool>(handle));
  TRY(pool.require_own());
  return pool;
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
  Pool& pool = create<Pool>(device, location, properties.maxSize);
  pool.is_exportable = properties.handleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  return give(handle, handle_of(pool));
}

Result<> mem_pool_destroy(CUmemoryPool handle) {
  TRY(check_unsafe_call());
  return cuda_hip::destroy_pool(TRY(lookup_for_destroy<Pool>(handle)));
}

Result<> mem_pool_trim_to(CUmemoryPool handle, size_t bytes_to_keep) {
  TRY(manage_pool(handle)).trim_to(bytes_to_keep);
  return {};
}

Result<> mem_pool_get_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return TRY(manage_pool(handle)).get_attribute(number(attribute), value);
}

Result<> mem_pool_set_attribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return TRY(manage_pool(handle)).set_attribute(number(attribute), value);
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
