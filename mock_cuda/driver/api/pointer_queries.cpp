// What kind of memory an address is in. Programs ask this of any pointer, to find out, so an
// address that the driver does not know is no finding.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/physical_memory.hpp"
#include "mock_cuda/driver/objects/pool.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

constexpr int no_device_ordinal = -2;

// An address, and what lies there. Reserved addresses count only where something is mapped.
struct Pointee {
  explicit Pointee(CUdeviceptr its_address = 0)
      : address(its_address),
        memory(find_memory(address)),
        mapping(virtual_memory.mapping_around(as_host(address))) {
    if (memory && memory->address_map() && !mapping) memory = nullptr;
  }

  Location location() const {
    if (mapping && mapping->physical().is_on_host()) return Location::pinned;
    return memory ? memory->location() : Location::pageable;
  }
  core::Rights rights_of(const core::Object* accessor) const {
    return memory->address_map()->piece_at(address - memory->start()).rights_of(accessor);
  }
  // Of the current context's device.
  core::Rights device_rights() const {
    if (!mapping) return memory ? core::Rights::read_write : core::Rights::none;
    const auto& contexts = this_thread().contexts;
    return contexts.empty() ? core::Rights::none : rights_of(&contexts.back()->device());
  }
  bool has_host_pointer() const {
    return mapping ? rights_of(nullptr) != core::Rights::none : location() != Location::device;
  }
  int device_ordinal() const {
    if (!memory) return no_device_ordinal;
    return (mapping ? PhysicalMemory::behind(*mapping).device() : memory->device()).ordinal();
  }
  unsigned long long handle_types() const {
    if (mapping) return PhysicalMemory::behind(*mapping).properties.requestedHandleTypes;
    return memory && memory->pool() && memory->pool()->is_exportable
               ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
               : CU_MEM_HANDLE_TYPE_NONE;
  }
  // The pages around it that the driver maps as one.
  core::ByteRange mapped_pages() const {
    if (mapping) return {mapping->start(), mapping->start() + mapping->size()};
    if (!memory) return {};
    const size_t page = virtual_memory.granularity;
    return {memory->start() / page * page, core::round_up(memory->start() + memory->size(), page)};
  }

  CUdeviceptr address;
  const Memory* memory;
  const core::Mapping* mapping;
};

Result<Pointee> known_memory(CUdeviceptr address, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  const Pointee pointee(address);
  if (!pointee.memory) return Failure{code};
  return pointee;
}

Result<> give_flag(void* data, bool value) { return give_as<unsigned>(data, value ? 1 : 0); }

Result<> give_attribute(void* data, int attribute, const Pointee& pointee) {
  const auto& [address, memory, mapping] = pointee;
  const bool is_plain = memory && memory->is(memory_kinds.device);
  const Location location = pointee.location();
  const bool has_device_pointer =
      !this_thread().contexts.empty() && pointee.device_rights() != core::Rights::none;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give_as<CUcontext>(
          data, memory && memory->context() ? handle_of(*memory->context()) : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give_as<unsigned>(data, !memory                        ? 0
                                     : location == Location::pinned ? CU_MEMORYTYPE_HOST
                                                                    : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give_as<CUdeviceptr>(data, has_device_pointer ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give_as<CUdeviceptr>(data, pointee.has_host_pointer() ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return give_flag(data, memory && memory->synchronizes_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return give_as<unsigned long long>(data, memory ? memory->identity().id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give_flag(data, location == Location::managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give_as<int>(data, pointee.device_ordinal());
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
      return give_flag(
          data,
          mapping ? PhysicalMemory::behind(*mapping).properties.allocFlags.gpuDirectRDMACapable != 0
                  : is_plain);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return give_flag(data, is_plain);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return memory ? give_as<CUdeviceptr>(data, memory->start()) : Result<>{};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return memory ? give_as<size_t>(data, memory->size()) : Result<>{};
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give_flag(data, memory != nullptr);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return give_as<unsigned long long>(data, pointee.handle_types());
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return give_as<unsigned>(data, cuda_hip::flags_of(pointee.device_rights()));
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return give_as<CUmemoryPool>(
          data, memory && memory->is(memory_kinds.pool) ? handle_of(*memory->pool()) : nullptr);
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return give_as<CUdeviceptr>(data, pointee.mapped_pages().begin);
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return give_as<size_t>(data, pointee.mapped_pages().end - pointee.mapped_pages().begin);
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
      return core::unsupported(CUDA_ERROR_NOT_SUPPORTED, "peer-to-peer tokens");
    default:
      return reject_value("attribute", attribute);
  }
}

}  // namespace

Result<> pointer_get_attribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  REQUIRE_VALID(data, "data is null");
  const Pointee pointee = TRY(known_memory(address));
  const int wanted = number(attribute);
  TRY(give_attribute(data, wanted, pointee));
  if (wanted == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) {
    TRY(current_context());
    if (pointee.device_rights() == core::Rights::none) return Failure{CUDA_ERROR_INVALID_VALUE};
  }
  if (wanted == CU_POINTER_ATTRIBUTE_HOST_POINTER && !pointee.has_host_pointer())
    return Failure{CUDA_ERROR_INVALID_VALUE};
  return {};
}

Result<> pointer_get_attributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr address) {
  REQUIRE_VALID(count > 0, "numAttributes is 0");
  TRY(given_array(attributes, count, "attributes"));
  TRY(given_array(data, count, "data"));
  for (unsigned i = 0; i < count; ++i) {
    REQUIRE_VALID(data[i], "data[{}] is null", i);
    TRY(give_attribute(data[i], number(attributes[i]), Pointee(address)));
  }
  return {};
}

Result<> pointer_set_attribute(const void* value, CUpointer_attribute attribute,
                               CUdeviceptr address) {
  if (number(attribute) != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
    return reject_value("attribute", number(attribute));
  const bool enabled = TRY(given_as<unsigned>(value, "value")) != 0;
  TRY(resolve_device(address, 1, false, "ptr")).memory()->synchronizes_memops = enabled;
  return {};
}

Result<> mem_get_address_range(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  give_if_asked(base, 0);
  give_if_asked(size, 0);
  TRY(current_context());
  const Pointee pointee = TRY(known_memory(address, CUDA_ERROR_NOT_FOUND));
  if (pointee.device_rights() == core::Rights::none) return Failure{CUDA_ERROR_NOT_FOUND};
  const core::Region& region =
      pointee.mapping ? *static_cast<const core::Region*>(pointee.mapping) : *pointee.memory;
  // For mapped host memory, the real driver gives the host's address.
  if (pointee.location() != Location::pinned || pointee.has_host_pointer())
    give_if_asked(base, region.start());
  give_if_asked(size, region.size());
  return {};
}

Result<> mem_host_get_device_pointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  give_if_asked(address, 0);
  TRY(current_context());
  REQUIRE_VALID(flags == 0, "Flags is {}, but must be 0", flags);
  if (TRY(known_memory(as_device(pointer))).location() != Location::pinned) {
    return Failure{CUDA_ERROR_INVALID_VALUE};
  }
  return give(address, as_device(pointer));
}

Result<> mem_host_get_flags(unsigned* flags, void* pointer) {
  TRY(current_context());
  const Memory& memory = *TRY(known_memory(as_device(pointer))).memory;
  if (memory.location() == Location::device) return Failure{CUDA_ERROR_INVALID_VALUE};
  // With unified addressing, all of it is mapped.
  return give(flags, memory.flags | CU_MEMHOSTALLOC_DEVICEMAP);
}

}  // namespace gpumock::cuda
