// Questions about pointers. Programs ask about any pointer to learn
// what it is, so a pointer that the runtime does not know is no finding.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/memory.hpp"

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
      return give_as<bool>(data, memory.synchronizes_memops);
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

// HIP does not pass on the failures of single attributes.
Result<> drv_pointer_get_attributes(unsigned count, hipPointer_attribute* attributes, void** data,
                                    void* pointer) {
  REQUIRE_VALID(count > 0 && pointer, "numAttributes is 0, or ptr is null");
  TRY(given_array(attributes, count, "attributes"));
  TRY(given_array(data, count, "data"));
  for (unsigned i = 0; i < count; ++i)
    static_cast<void>(give_pointer_attribute(data[i], number(attributes[i]), pointer));
  return {};
}

Result<> pointer_set_attribute(const void* value, hipPointer_attribute given_attribute,
                               void* pointer) {
  const int attribute = number(given_attribute);
  REQUIRE_VALID(pointer, "ptr is null");
  if (attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS) return reject_value("attribute", attribute);
  const int is_on = TRY(given_as<int>(value, "value"));
  TRY(require_between("value", is_on, 0, 1));
  TRY(known_memory(pointer, hipErrorInvalidDevicePointer)).synchronizes_memops = is_on != 0;
  return {};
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

}  // namespace gpumock::hip
