// Reserved addresses, physical memory, and the mappings between them.
#include <bit>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/ipc.hpp"
#include "mock_cuda/driver/objects/physical_memory.hpp"

namespace gpumock::cuda {
namespace {

constexpr int windows_handle_types = CU_MEM_HANDLE_TYPE_WIN32 | CU_MEM_HANDLE_TYPE_WIN32_KMT;

Result<PhysicalMemory&> lookup_physical(CUmemGenericAllocationHandle handle) {
  return static_cast<PhysicalMemory&>(
      TRY(core::lookup(as_host(handle), PhysicalMemory::kind, CUDA_ERROR_INVALID_VALUE, "handle")));
}

// As the driver gives them back.
Result<CUmemAllocationProp> check_physical_properties(const CUmemAllocationProp& given) {
  REQUIRE_VALID(number(given.type) == CU_MEM_ALLOCATION_TYPE_PINNED, "type is {}",
                number(given.type));
  const int place = number(given.location.type), handles = number(given.requestedHandleTypes);
  TRY(require_between("location.type", place, CU_MEM_LOCATION_TYPE_DEVICE,
                      CU_MEM_LOCATION_TYPE_HOST_NUMA));
  const auto& flags = given.allocFlags;
  REQUIRE_VALID((handles & windows_handle_types) == 0 && !given.win32HandleMetaData,
                "Windows handles are asked for");
  REQUIRE_VALID(flags.compressionType <= CU_MEM_ALLOCATION_COMP_GENERIC, "compressionType is {}",
                flags.compressionType);
  REQUIRE_VALID(is_all_zero(flags.reserved), "the reserved bytes are not 0");
  // Programs try this first, to learn whether the machine has a fabric.
  if ((handles & CU_MEM_HANDLE_TYPE_FABRIC) != 0) return Failure{CUDA_ERROR_NOT_PERMITTED};
  CUmemAllocationProp kept = given;
  kept.requestedHandleTypes =
      static_cast<CUmemAllocationHandleType>(handles & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  kept.allocFlags.usage = 0;
  if (place == CU_MEM_LOCATION_TYPE_DEVICE) return kept;
  REQUIRE_VALID(flags.compressionType == 0 && flags.gpuDirectRDMACapable == 0,
                "host memory can be neither compressed nor used for RDMA");
  REQUIRE_VALID(place == CU_MEM_LOCATION_TYPE_HOST_NUMA || handles == 0,
                "host memory can be exported only if it is on a NUMA node");
  REQUIRE_VALID(place == CU_MEM_LOCATION_TYPE_HOST || given.location.id == 0,
                "there is no NUMA node {}", given.location.id);
  kept.location = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  return kept;
}

Result<Device&> device_with(const CUmemAllocationProp& properties) {
  return lookup_device(properties.location.id);
}

// A device, or null for the host.
Result<const core::Object*> accessor_at(const CUmemLocation& location, CUresult code) {
  const int place = number(location.type);
  if (place == CU_MEM_LOCATION_TYPE_DEVICE) return &TRY(lookup_device(location.id, code));
  REQUIRE(place == CU_MEM_LOCATION_TYPE_HOST || place == CU_MEM_LOCATION_TYPE_HOST_NUMA, code,
          "location.type is {}", place);
  return nullptr;
}

const core::Object* device_of_context(const core::Object& context) {
  return context.identity().kind == &Context::kind ? &static_cast<const Context&>(context).device()
                                                   : nullptr;
}

}  // namespace

Result<> mem_get_allocation_granularity(size_t* granularity, const CUmemAllocationProp* properties,
                                        CUmemAllocationGranularity_flags option) {
  TRY(given(properties, "prop"));
  TRY(require_between("option", number(option), CU_MEM_ALLOC_GRANULARITY_MINIMUM,
                      CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  return give(granularity, virtual_memory.granularity);
}

// The address that the program would like is only a hint, and is never taken.
Result<> mem_address_reserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  TRY(given(address, "ptr"));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  TRY(virtual_memory.require_granular("addr", hint));
  const Ref<Memory> range = new Memory(size);
  TRY(virtual_memory.reserve(*range, alignment, device_of_context));
  return give(address, range->start());
}

Result<> mem_address_free(CUdeviceptr address, size_t size) {
  return virtual_memory.free_addresses(as_host(address), size);
}

Result<> mem_create(CUmemGenericAllocationHandle* handle, size_t size,
                    const CUmemAllocationProp* given_properties, unsigned long long flags) {
  TRY(given(handle, "handle"));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  const CUmemAllocationProp properties =
      TRY(check_physical_properties(TRY(given(given_properties, "prop"))));
  Device& device = TRY(device_with(properties));
  TRY(virtual_memory.require_size(size));
  return give(
      handle,
      as_device(
          TRY(cuda_hip::create_physical(new PhysicalMemory(size, device, properties))).address()));
}

Result<> mem_release(CUmemGenericAllocationHandle handle) {
  TRY(core::lookup_for_release(as_host(handle), PhysicalMemory::kind, CUDA_ERROR_INVALID_VALUE,
                               "handle"))
      .release();
  return {};
}

Result<> mem_retain_allocation_handle(CUmemGenericAllocationHandle* handle, void* address) {
  TRY(given(handle, "handle"));
  // Programs ask this of any pointer, to find out what it is.
  const core::Mapping* mapping = virtual_memory.mapping_around(address);
  if (!mapping) return Failure{CUDA_ERROR_INVALID_VALUE};
  mapping->physical().retain();
  return give(handle, as_device(mapping->physical().address()));
}

Result<> mem_get_allocation_properties_from_handle(CUmemAllocationProp* properties,
                                                   CUmemGenericAllocationHandle handle) {
  return give(properties, TRY(lookup_physical(handle)).properties);
}

Result<> mem_map(CUdeviceptr address, size_t size, size_t offset,
                 CUmemGenericAllocationHandle handle, unsigned long long flags) {
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  REQUIRE_VALID(size > 0, "size is 0");
  PhysicalMemory& physical = TRY(lookup_physical(handle));
  REQUIRE(offset == 0 && size == physical.size(), CUDA_ERROR_NOT_SUPPORTED,
          "{} can be mapped only as a whole, not {} bytes from byte {}", physical.describe(), size,
          offset);
  return virtual_memory.map(as_host(address), size, physical, offset);
}

Result<> mem_unmap(CUdeviceptr address, size_t size) {
  return virtual_memory.unmap(as_host(address), size);
}

Result<> mem_set_access(CUdeviceptr address, size_t size, const CUmemAccessDesc* list,
                        size_t count) {
  REQUIRE_VALID(count > 0, "count is 0");
  std::vector<cuda_hip::VirtualMemory::Grant> grants;
  for (const CUmemAccessDesc& access : TRY(given_array(list, count, "desc"))) {
    grants.push_back({TRY(accessor_at(access.location, CUDA_ERROR_INVALID_VALUE)),
                      TRY(cuda_hip::rights_from_flags(number(access.flags)))});
  }
  return virtual_memory.set_access(as_host(address), size, grants);
}

Result<> mem_get_access(unsigned long long* flags, const CUmemLocation* where,
                        CUdeviceptr address) {
  TRY(given(flags, "flags"));
  const CUmemLocation& location = TRY(given(where, "location"));
  const core::Object* accessor = TRY(accessor_at(location, CUDA_ERROR_INVALID_DEVICE));
  const Memory* memory = find_memory(address);
  if (memory && !memory->address_map()) return give(flags, CU_MEM_ACCESS_FLAGS_PROT_NONE);
  if (!virtual_memory.mapping_around(as_host(address))) return Failure{CUDA_ERROR_INVALID_VALUE};
  const auto& piece = memory->address_map()->piece_at(memory->offset_of(as_host(address)));
  // The real driver answers for the first device, until the host has been given rights of its own.
  if (location.type == CU_MEM_LOCATION_TYPE_HOST && !piece.rights.contains(nullptr))
    accessor = devices().front();
  return give(flags, cuda_hip::flags_of(piece.rights_of(accessor)));
}

Result<> mem_export_to_shareable_handle(void* file, CUmemGenericAllocationHandle handle,
                                        CUmemAllocationHandleType type, unsigned long long flags) {
  PhysicalMemory& physical = TRY(lookup_physical(handle));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  TRY(require_file_type(type));
  REQUIRE_VALID(physical.properties.requestedHandleTypes == type,
                "{} was not created with that handle type", physical.describe());
  CUmemAllocationProp imported = physical.properties;
  imported.requestedHandleTypes = CU_MEM_HANDLE_TYPE_NONE;
  return ipc.export_file(file, TRY(physical.share(CUDA_ERROR_INVALID_VALUE)),
                         core::Exported::physical_memory, imported);
}

Result<> mem_import_from_shareable_handle(CUmemGenericAllocationHandle* handle, void* file,
                                          CUmemAllocationHandleType type) {
  TRY(given(handle, "handle"));
  REQUIRE((number(type) & windows_handle_types) == 0, CUDA_ERROR_NOT_SUPPORTED,
          "there are no Windows handles");
  TRY(require_file_type(type));
  auto pages = TRY(cuda_hip::open_file(file, CUDA_ERROR_UNKNOWN));
  const auto* properties =
      core::read_note<CUmemAllocationProp>(pages.get(), core::Exported::physical_memory, ipc.api);
  REQUIRE(properties, CUDA_ERROR_NOT_SUPPORTED, "the descriptor is not of physical memory");
  return give(handle, as_device(create<PhysicalMemory>(std::move(pages),
                                                       TRY(device_with(*properties)), *properties)
                                    .address()));
}

}  // namespace gpumock::cuda
