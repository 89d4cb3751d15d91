// Reserved addresses, physical memory, and the mappings between them.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/ipc.hpp"
#include "mock_hip/objects/physical_memory.hpp"

namespace gpumock::hip {
namespace {

Result<v6::AllocationProperties> read_allocation_properties(
    const hipMemAllocationProp* given_properties) {
  v6::AllocationProperties p{};
  if (is_hip_6()) {
    p = TRY(given_as<v6::AllocationProperties>(given_properties, "prop"));
  } else {
    const hipMemAllocationProp& old = TRY(given(given_properties, "prop"));
    p = {number(old.type),
         number(old.requestedHandleType),
         old.location,
         old.win32HandleMetaData,
         old.compressionType,
         0,
         old.usage};
  }
  TRY(require_between("type", p.type, hipMemAllocationTypePinned, hipMemAllocationTypePinned));
  TRY(device_at(p.location));
  return p;
}

const core::Object* device_itself(const core::Object& device) { return &device; }

}  // namespace

Result<> mem_get_allocation_granularity(size_t* granularity, const hipMemAllocationProp* properties,
                                        hipMemAllocationGranularity_flags option) {
  TRY(read_allocation_properties(properties));
  TRY(require_between("option", number(option), hipMemAllocationGranularityMinimum,
                      hipMemAllocationGranularityRecommended));
  return give(granularity, virtual_memory.granularity);
}

// The address that the program would like is only a hint, and is never taken.
Result<> mem_address_reserve(void** pointer, size_t size, size_t alignment, void* /*hint*/,
                             unsigned long long flags) {
  TRY(given(pointer, "ptr"));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  Device& device = *devices().front();
  const Ref<Memory> range =
      new OwnMemory(memory_kinds.address_range, Location::device, size, device, device);
  if (!virtual_memory.reserve(*range, alignment, device_itself).ok())
    return Failure{hipErrorOutOfMemory};
  return give(pointer, range->pointer());
}

Result<> mem_address_free(void* pointer, size_t size) {
  return virtual_memory.free_addresses(pointer, size);
}

Result<> mem_create(hipMemGenericAllocationHandle_t* handle, size_t size,
                    const hipMemAllocationProp* given_properties, unsigned long long flags) {
  TRY(given(handle, "handle"));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  const v6::AllocationProperties properties = TRY(read_allocation_properties(given_properties));
  REQUIRE(properties.handle_type == hipMemHandleTypeNone ||
              properties.handle_type == hipMemHandleTypePosixFileDescriptor,
          hipErrorNotSupported, "requestedHandleType is {}", properties.handle_type);
  TRY(virtual_memory.require_size(size));
  Device& device = TRY(device_at(properties.location));
  return give(
      handle,
      handle_of(TRY(cuda_hip::create_physical(new PhysicalMemory(size, device, properties)))));
}

Result<> mem_release(hipMemGenericAllocationHandle_t handle) {
  TRY(lookup_for_destroy<PhysicalMemory>(handle)).release();
  return {};
}

// Despite its name, ROCm 6 adds no reference here.
Result<> mem_retain_allocation_handle(hipMemGenericAllocationHandle_t* handle, void* pointer) {
  TRY(given(handle, "handle"));
  const core::Mapping* mapping = virtual_memory.mapping_around(pointer);
  if (!mapping) return Failure{hipErrorInvalidValue};
  if (is_hip_7()) mapping->physical().retain();
  return give(handle, handle_of(static_cast<PhysicalMemory&>(mapping->physical())));
}

Result<> mem_get_allocation_properties_from_handle(hipMemAllocationProp* output,
                                                   hipMemGenericAllocationHandle_t handle) {
  const v6::AllocationProperties& p = TRY(lookup<PhysicalMemory>(handle)).properties;
  if (is_hip_6()) return give_as<v6::AllocationProperties>(output, p);
  return give(output,
              {p.compression, p.location, static_cast<hipMemAllocationHandleType>(p.handle_type),
               hipMemAllocationTypePinned, p.usage, p.windows_data});
}

Result<> mem_map(void* pointer, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle,
                 unsigned long long flags) {
  REQUIRE_VALID(offset == 0 && flags == 0, "offset is {} and flags is {}, but both must be 0",
                offset, flags);
  return virtual_memory.map(pointer, size, TRY(lookup<PhysicalMemory>(handle)), offset);
}

Result<> mem_unmap(void* pointer, size_t size) { return virtual_memory.unmap(pointer, size); }

Result<> mem_set_access(void* pointer, size_t size, const hipMemAccessDesc* list, size_t count) {
  REQUIRE_VALID(count > 0, "count is 0");
  std::vector<cuda_hip::VirtualMemory::Grant> grants;
  for (const hipMemAccessDesc& access : TRY(given_array(list, count, "desc")))
    grants.push_back(
        {&TRY(device_at(access.location)), TRY(cuda_hip::rights_from_flags(number(access.flags)))});
  return virtual_memory.set_access(pointer, size, grants);
}

Result<> mem_get_access(unsigned long long* flags, const hipMemLocation* location, void* pointer) {
  const Device& device = TRY(device_at(TRY(given(location, "location"))));
  const core::Mapping* mapping = virtual_memory.mapping_around(pointer);
  if (!mapping) return Failure{hipErrorInvalidValue};
  const core::Allocation& range = mapping->range();
  return give(flags,
              cuda_hip::flags_of(
                  range.address_map()->piece_at(range.offset_of(pointer)).rights_of(&device)));
}

Result<> mem_export_to_shareable_handle(void* file, hipMemGenericAllocationHandle_t handle,
                                        hipMemAllocationHandleType given_type,
                                        unsigned long long flags) {
  const int type = number(given_type);
  PhysicalMemory& physical = TRY(lookup<PhysicalMemory>(handle));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  REQUIRE_VALID(
      type == hipMemHandleTypePosixFileDescriptor && physical.properties.handle_type == type,
      "{} was not created with handle type {}", physical.describe(), type);
  return ipc.export_file(file, TRY(physical.share(hipErrorInvalidValue)),
                         core::Exported::physical_memory, true);
}

// ROCm 6 takes the address of the descriptor, where CUDA and ROCm 7 take its value.
Result<> mem_import_from_shareable_handle(hipMemGenericAllocationHandle_t* handle, void* file,
                                          hipMemAllocationHandleType /*type*/) {
  TRY(given(handle, "handle"));
  const std::intptr_t descriptor =
      is_hip_7() ? reinterpret_cast<std::intptr_t>(file) : TRY(given_as<int>(file, "osHandle"));
  auto pages = TRY(cuda_hip::open_file(reinterpret_cast<void*>(descriptor), hipErrorInvalidValue));
  REQUIRE_VALID(core::read_note<bool>(pages.get(), core::Exported::physical_memory, ipc.api),
                "the descriptor is not of physical memory");
  Device& device = current_device();
  return give(handle, handle_of(create<PhysicalMemory>(
                          std::move(pages), device,
                          v6::AllocationProperties{hipMemAllocationTypePinned,
                                                   hipMemHandleTypeNone,
                                                   {hipMemLocationTypeDevice, device.ordinal()}})));
}

}  // namespace gpumock::hip
