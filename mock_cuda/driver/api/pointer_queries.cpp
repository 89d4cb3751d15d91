// What kind of memory an address is in. Programs ask this of any pointer, to find out, so an
// address that the driver does not know is no finding.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/pool.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

constexpr int no_device_ordinal = -2;
constexpr size_t mapping_granularity = size_t{2} << 20;

Result<Memory&> known_memory(CUdeviceptr address, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  Memory* memory = find_memory(address);
  if (!memory) return Failure{code};
  return *memory;
}

Result<> give_flag(void* data, bool value) { return give_as<unsigned>(data, value ? 1 : 0); }

// `memory` is null for an address that the driver does not know.
Result<> give_attribute(void* data, int attribute, const Memory* memory, CUdeviceptr address) {
  const bool is_plain = memory && memory->is(memory_kinds.device);
  const auto location = memory ? memory->location() : Location::pageable;
  const CUdeviceptr start = memory ? memory->start() : 0;
  const CUdeviceptr mapping = start / mapping_granularity * mapping_granularity;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give_as<CUcontext>(
          data, memory && memory->context() ? handle_of(*memory->context()) : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give_as<unsigned>(data, !memory                        ? 0
                                     : location == Location::pinned ? CU_MEMORYTYPE_HOST
                                                                    : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give_as<CUdeviceptr>(data, memory && !this_thread().contexts.empty() ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give_as<CUdeviceptr>(data, location == Location::device ? 0 : address);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return give_flag(data, memory && memory->synchronizes_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return give_as<unsigned long long>(data, memory ? memory->identity().id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give_flag(data, location == Location::managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give_as<int>(data, memory ? memory->device().ordinal() : no_device_ordinal);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return give_flag(data, is_plain);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return memory ? give_as<CUdeviceptr>(data, start) : Result<>{};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return memory ? give_as<size_t>(data, memory->size()) : Result<>{};
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give_flag(data, memory != nullptr);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return give_as<unsigned long long>(data, 0);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return give_as<unsigned>(data, memory ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : 0);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return give_as<CUmemoryPool>(
          data, memory && memory->is(memory_kinds.pool) ? handle_of(*memory->pool()) : nullptr);
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return give_as<CUdeviceptr>(data, mapping);
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return give_as<size_t>(
          data, memory ? core::round_up(start - mapping + memory->size(), mapping_granularity) : 0);
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
      return core::unsupported(CUDA_ERROR_NOT_SUPPORTED, "peer-to-peer tokens");
    default:
      return reject_value("attribute", attribute);
  }
}

}  // namespace

Result<> pointer_get_attribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  REQUIRE_VALID(data, "data is null");
  const Memory& memory = TRY(known_memory(address));
  const int wanted = number(attribute);
  TRY(give_attribute(data, wanted, &memory, address));
  if (wanted == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) TRY(current_context());
  if (wanted == CU_POINTER_ATTRIBUTE_HOST_POINTER && memory.location() == Location::device) {
    return Failure{CUDA_ERROR_INVALID_VALUE};
  }
  return {};
}

Result<> pointer_get_attributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr address) {
  REQUIRE_VALID(count > 0, "numAttributes is 0");
  TRY(given_array(attributes, count, "attributes"));
  TRY(given_array(data, count, "data"));
  for (unsigned i = 0; i < count; ++i) {
    REQUIRE_VALID(data[i], "data[{}] is null", i);
    TRY(give_attribute(data[i], number(attributes[i]), find_memory(address), address));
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
  const Memory& memory = TRY(known_memory(address, CUDA_ERROR_NOT_FOUND));
  give_if_asked(base, memory.start());
  give_if_asked(size, memory.size());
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
  const Memory& memory = TRY(known_memory(as_device(pointer)));
  if (memory.location() == Location::device) return Failure{CUDA_ERROR_INVALID_VALUE};
  // With unified addressing, all of it is mapped.
  return give(flags, memory.flags | CU_MEMHOSTALLOC_DEVICEMAP);
}

}  // namespace gpumock::cuda
