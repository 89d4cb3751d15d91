// Stream-ordered allocation and its pools.
#include "cuda_hip/ordered_memory.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

cuda_hip::GraphGauges graph_gauges(Device& device) {
  return {graph_pool(device).used, graph_pool(device).reserved};
}

Pool& current_pool(Device& device) {
  return device.chosen_pool ? static_cast<Pool&>(*device.chosen_pool) : default_pool(device);
}

Result<Stream&> ordering_stream(hipStream_t handle) {
  return use_stream(handle, StreamUse::record, hipErrorInvalidHandle);
}

Result<> allocate_on(Stream& stream, Pool& pool, size_t size, void** output) {
  TRY(give(output, nullptr, "dev_ptr"));
  if (size == 0) return {};
  if (!stream.capture()) {
    const Ref<Memory> memory = new OwnMemory(memory_kinds.pool, size, pool);
    TRY(cuda_hip::allocate_in_order(stream, memory));
    return give(output, memory->pointer());
  }
  auto& device = static_cast<Device&>(pool.device());
  const Ref<Memory> memory = new OwnMemory(memory_kinds.graph, size, graph_pool(device));
  stream.add(TRY(cuda_hip::allocation_work(stream.capture()->graph(), memory)));
  return give(output, memory->pointer());
}

}  // namespace

Result<> malloc_async(void** pointer, size_t size, hipStream_t handle) {
  Stream& stream = TRY(ordering_stream(handle));
  return allocate_on(stream, current_pool(stream.device()), size, pointer);
}

Result<> malloc_from_pool_async(void** pointer, size_t size, hipMemPool_t pool_handle,
                                hipStream_t handle) {
  Pool& pool = TRY(lookup<Pool>(pool_handle));
  return allocate_on(TRY(ordering_stream(handle)), pool, size, pointer);
}

Result<> free_async(void* pointer, hipStream_t handle) {
  REQUIRE_VALID(pointer, "dev_ptr is null");
  Stream& stream = TRY(ordering_stream(handle));
  if (stream.capture()) {
    stream.add(TRY(cuda_hip::free_work(driver, stream.capture()->graph(), pointer)));
    return {};
  }
  Memory& memory = TRY(lookup_memory_for_free(pointer, "dev_ptr"));
  if (!memory.pool()) return wait_and_free(memory);
  cuda_hip::free_in_order(stream, memory);
  return {};
}

Result<> device_get_default_mem_pool(hipMemPool_t* pool, int ordinal) {
  Device& device = TRY(lookup_device(ordinal));
  return give(pool, handle_of(default_pool(device)));
}

Result<> device_get_mem_pool(hipMemPool_t* pool, int ordinal) {
  return give(pool, handle_of(current_pool(TRY(lookup_device(ordinal, hipErrorInvalidValue)))));
}

Result<> device_set_mem_pool(int ordinal, hipMemPool_t handle) {
  Device& device = TRY(lookup_device(ordinal, hipErrorInvalidValue));
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE(&pool.device() == &device, hipErrorInvalidDevice, "{} is of device {}", pool.describe(),
          pool.device().ordinal());
  device.chosen_pool = &pool;
  return {};
}

Result<> mem_pool_create(hipMemPool_t* handle, const hipMemPoolProps* given_properties) {
  TRY(given(handle, "mem_pool"));
  const hipMemPoolProps& properties = TRY(given(given_properties, "pool_props"));
  TRY(require_between("allocType", number(properties.allocType), hipMemAllocationTypePinned,
                      hipMemAllocationTypePinned));
  // HIP 6 made `maxSize` of the first reserved bytes.
  const auto max_size = TRY(given_as<size_t>(properties.reserved, "maxSize"));
  Pool& pool = create<Pool>(TRY(device_at(properties.location)), is_hip_6() ? max_size : 0);
  pool.is_exportable = number(properties.handleTypes) == hipMemHandleTypePosixFileDescriptor;
  return give(handle, handle_of(pool));
}

Result<> mem_pool_set_access(hipMemPool_t handle, const hipMemAccessDesc* list, size_t count) {
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE_VALID(list, "desc_list is null");
  REQUIRE(count <= devices().size(), hipErrorInvalidDevice,
          "count is {}, which is more than there are devices", count);
  for (const hipMemAccessDesc& access : TRY(given_array(list, count, "desc_list"))) {
    if (number(access.location.type) == hipMemLocationTypeDevice)
      TRY(lookup_device(access.location.id));
    const Device& device = TRY(device_at(access.location));
    REQUIRE(number(access.flags) != hipMemAccessFlagsProtNone, hipErrorInvalidDevice,
            "HIP cannot take access to a pool away");
    TRY(require_between("flags", number(access.flags), hipMemAccessFlagsProtRead,
                        hipMemAccessFlagsProtReadWrite));
    pool.peer_access[&device] = access.flags;
  }
  return {};
}

Result<> mem_pool_get_access(hipMemAccessFlags* flags, hipMemPool_t handle,
                             hipMemLocation* location) {
  const Pool& pool = TRY(lookup<Pool>(handle));
  const Device& device = TRY(device_at(TRY(given(location, "location"))));
  if (const auto set = pool.peer_access.find(&device); set != pool.peer_access.end())
    return give(flags, set->second);
  return give(flags, &device == &pool.device() ? hipMemAccessFlagsProtReadWrite
                                               : hipMemAccessFlagsProtNone);
}

Result<> mem_pool_destroy(hipMemPool_t handle) {
  return cuda_hip::destroy_pool(TRY(lookup_for_destroy<Pool>(handle)));
}

Result<> mem_pool_trim_to(hipMemPool_t handle, size_t bytes_to_keep) {
  TRY(lookup<Pool>(handle)).trim_to(bytes_to_keep);
  return {};
}

Result<> mem_pool_get_attribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return TRY(lookup<Pool>(handle)).get_attribute(number(attribute), value);
}

Result<> mem_pool_set_attribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return TRY(lookup<Pool>(handle)).set_attribute(number(attribute), value);
}

Result<> device_graph_mem_trim(int ordinal) {
  graph_pool(TRY(lookup_device(ordinal))).trim_to(0);
  return {};
}

Result<> device_get_graph_mem_attribute(int ordinal, int attribute, void* value) {
  return graph_gauges(TRY(lookup_device(ordinal))).get_attribute(attribute, value);
}

Result<> device_set_graph_mem_attribute(int ordinal, int attribute, void* value) {
  return graph_gauges(TRY(lookup_device(ordinal))).set_attribute(attribute, value);
}

}  // namespace gpumock::hip
