// Questions about pointers, and hints about managed memory. Programs ask about any pointer to learn
// what it is, so a pointer that the runtime does not know is no finding.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

Result<Memory&> known_memory(const void* pointer, hipError_t code = hipErrorInvalidValue) {
  if (Memory* memory = cuda_hip::find_memory(driver, pointer)) return *memory;
  return Failure{code};
}

// Managed memory counts as the host's.
int memory_type_of(const Memory& memory) {
  const bool on_device = memory.location() == Location::device;
  if (is_hip_6()) return on_device ? v6::device_memory : v6::host_memory;
  return on_device ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

// The sizes of the answers are those that HIP writes.
Result<> give_pointer_attribute(void* data, int attribute, void* pointer) {
  TRY(require_between("attribute", attribute, HIP_POINTER_ATTRIBUTE_CONTEXT,
                      HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE));
  const Memory& memory = TRY(known_memory(pointer));
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give_as<int>(data, memory_type_of(memory));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give_as<void*>(data, pointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      if (memory.location() == Location::device) return Failure{hipErrorInvalidValue};
      return give_as<void*>(data, pointer);
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return give_as<bool>(data, false);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
      return give_as<uint32_t>(data, memory.identity().id);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
      return give_as<bool>(data, memory.location() == Location::managed);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give_as<int>(data, memory.device().ordinal());
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give_as<void*>(data, memory.pointer());
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give_as<uint32_t>(data, memory.size());
    case HIP_POINTER_ATTRIBUTE_MAPPED:
      return give_as<bool>(data, true);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return give_as<uint32_t>(data, memory.flags);
    default:
      return Failure{hipErrorNotSupported};
  }
}

Result<cuda_hip::Operand> hinted_range(const void* pointer, size_t size, int ordinal) {
  REQUIRE_VALID(size > 0, "count is 0");
  if (ordinal != hipCpuDeviceId) TRY(lookup_device(ordinal));
  return cuda_hip::resolve(driver, {"dev_ptr", pointer}, {size}, /*for_graph=*/false);
}

}  // namespace

Result<> pointer_get_attributes(hipPointerAttribute_t* output, const void* pointer) {
  REQUIRE_VALID(pointer, "ptr is null");
  TRY(give(output, {}, "attributes"));
  const Memory* memory = cuda_hip::find_memory(driver, pointer);
  if (!memory) {
    if (!is_hip_6()) return Failure{hipErrorInvalidValue};
    return give(&output->device, hipInvalidDeviceId);
  }
  output->device = memory->device().ordinal();
  output->devicePointer = const_cast<void*>(pointer);
  output->hostPointer = memory->location() == Location::device ? nullptr : output->devicePointer;
  output->isManaged = memory->location() == Location::managed;
  output->allocationFlags = memory->flags;
  return give_as<int>(&output->memoryType, output->isManaged && is_hip_6()
                                               ? v6::managed_memory
                                               : memory_type_of(*memory));
}

Result<> pointer_get_attribute(void* data, hipPointer_attribute attribute, void* pointer) {
  REQUIRE_VALID(data && pointer, "data or ptr is null");
  return give_pointer_attribute(data, number(attribute), pointer);
}

Result<> mem_get_address_range(void** base, size_t* size, void* pointer) {
  const Memory& memory = TRY(known_memory(pointer, hipErrorNotFound));
  give_if_asked(base, memory.pointer());
  give_if_asked(size, memory.size());
  return {};
}

Result<> mem_ptr_get_info(void* pointer, size_t* size) {
  return give(size, TRY(known_memory(pointer)).size());
}

Result<> host_get_device_pointer(void** device_pointer, void* pointer, unsigned flags) {
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  TRY(known_memory(pointer));
  return give(device_pointer, pointer);
}

Result<> host_get_flags(unsigned* flags, void* pointer) {
  const Memory& memory = TRY(known_memory(pointer));
  if (!memory.is(memory_kinds.pinned) && !memory.is(memory_kinds.managed))
    return Failure{hipErrorInvalidValue};
  return give(flags, memory.flags);
}

// Advice moves no byte, and only hipMemRangeGetAttribute could read it back.
Result<> mem_advise(const void* pointer, size_t size, hipMemoryAdvise given_advice, int ordinal) {
  const int advice = number(given_advice);
  if (advice != hipMemAdviseSetCoarseGrain && advice != hipMemAdviseUnsetCoarseGrain) {
    TRY(require_between("advice", advice, hipMemAdviseSetReadMostly, hipMemAdviseUnsetAccessedBy));
  }
  TRY(hinted_range(pointer, size,
                   advice <= hipMemAdviseUnsetReadMostly ? hipCpuDeviceId : ordinal));
  return {};
}

Result<> mem_prefetch_async(const void* pointer, size_t size, int ordinal, hipStream_t handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  Memory* memory = TRY(hinted_range(pointer, size, ordinal)).memory();
  REQUIRE(memory || ordinal == hipCpuDeviceId || limit(hipDeviceAttributePageableMemoryAccess) != 0,
          hipErrorNotSupported, "this device cannot prefetch pageable memory");
  if (memory) stream.enqueue({.also_uses = {memory}});
  return {};
}

}  // namespace gpumock::hip
