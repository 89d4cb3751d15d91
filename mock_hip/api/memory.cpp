// The calls that allocate, register and free memory at once, rather than in stream order.
#include "mock_hip/objects/memory.hpp"

#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

Result<> allocate_into(void** output, const core::Kind& kind, Location location, size_t size,
                       unsigned flags) {
  TRY(give(output, nullptr, "ptr"));
  if (size == 0) return {};
  Memory& memory = TRY(allocate(kind, location, size, current_device()));
  memory.flags = flags;
  return give(output, memory.pointer());
}

Result<> allocate_pitched(void** pointer, size_t* pitch, hipExtent extent) {
  TRY(check_unsafe_call());
  TRY(give(pitch, core::round_up(extent.width, limit(hipDeviceAttributeTexturePitchAlignment)),
           "pitch"));
  const size_t rows = core::saturating_multiply(extent.height, extent.depth);
  return allocate_into(pointer, memory_kinds.device, Location::device,
                       core::saturating_multiply(*pitch, rows), 0);
}

}  // namespace

Result<> mem_get_info(size_t* free_bytes, size_t* total_bytes) {
  give_if_asked(free_bytes, current_device().free_memory());
  give_if_asked(total_bytes, current_device().total_memory());
  return {};
}

Result<> malloc_device(void** pointer, size_t size) {
  TRY(check_unsafe_call());
  return allocate_into(pointer, memory_kinds.device, Location::device, size, 0);
}

Result<> ext_malloc_with_flags(void** pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(flags <= v6::last_device_malloc_flag, "flags is {:#x}", flags);
  if (flags == hipMallocSignalMemory) {
    REQUIRE_VALID(size == sizeof(std::uint64_t), "signal memory has 8 bytes, not {}", size);
    return allocate_into(pointer, memory_kinds.pinned, Location::pinned, size, flags);
  }
  return allocate_into(pointer, memory_kinds.device, Location::device, size, flags);
}

Result<> malloc_pitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return allocate_pitched(pointer, pitch, {width, height, 1});
}

Result<> mem_alloc_pitch(void** pointer, size_t* pitch, size_t width, size_t height,
                         unsigned element_size) {
  REQUIRE_VALID(
      width > 0 && height > 0 && (element_size == 4 || element_size == 8 || element_size == 16),
      "{} x {} is empty, or elementSizeBytes ({}) is not 4, 8 or 16", width, height, element_size);
  return malloc_pitch(pointer, pitch, width, height);
}

Result<> malloc_3d(hipPitchedPtr* output, hipExtent extent) {
  TRY(give(output, {.xsize = extent.width, .ysize = extent.height}, "pitchedDevPtr"));
  return allocate_pitched(&output->ptr, &output->pitch, extent);
}

Result<> malloc_managed(void** pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(size > 0, "size is 0");
  REQUIRE_VALID(flags == hipMemAttachGlobal || flags == hipMemAttachHost, "flags is {:#x}", flags);
  return allocate_into(pointer, memory_kinds.managed, Location::managed, size, 0);
}

Result<> host_malloc(void** pointer, size_t size, unsigned flags) {
  constexpr unsigned coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
  TRY(check_unsafe_call());
  TRY(give(pointer, nullptr, "ptr"));
  REQUIRE_VALID((flags & coherence) != coherence,
                "flags asks for coherent and non-coherent memory");
  return allocate_into(pointer, memory_kinds.pinned, Location::pinned, size, flags);
}

Result<> malloc_host(void** pointer, size_t size) { return host_malloc(pointer, size, 0); }

Result<> free_memory(void* pointer) {
  TRY(check_unsafe_call());
  if (!pointer) return {};
  return wait_and_free(TRY(lookup_memory_for_free(pointer, "ptr")));
}

Result<> host_register(void* pointer, size_t size, unsigned flags) {
  constexpr unsigned known_flags = hipHostRegisterPortable | hipHostRegisterMapped |
                                   hipHostRegisterIoMemory | hipExtHostRegisterCoarseGrained;
  TRY(check_unsafe_call());
  REQUIRE_VALID(flags <= known_flags, "flags is {:#x}", flags);
  TRY(cuda_hip::check_registration(pointer, size, memory_kinds.registered,
                                   hipErrorHostMemoryAlreadyRegistered));
  Device& device = current_device();
  const Ref<Memory> memory =
      new OwnMemory(memory_kinds.registered, Location::pinned, size, device, device);
  memory->flags = flags;
  memory->adopt(pointer);
  return {};
}

Result<> host_unregister(void* pointer) {
  TRY(check_unsafe_call());
  REQUIRE_VALID(pointer, "hostPtr is null");
  REQUIRE(core::find_allocation(pointer), hipErrorHostMemoryNotRegistered,
          "hostPtr is {}, which is not registered", pointer);
  return wait_and_free(static_cast<Memory&>(TRY(core::lookup_for_free(
      pointer, {&memory_kinds.registered}, hipErrorHostMemoryNotRegistered, "hostPtr"))));
}

}  // namespace gpumock::hip
