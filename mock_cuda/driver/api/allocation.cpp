// The calls that allocate, register and free memory at once, rather than in stream order.
#include "core/order/in_use.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {
namespace {

constexpr unsigned host_alloc_flags =
    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
constexpr unsigned host_register_flags = CU_MEMHOSTREGISTER_PORTABLE |
                                         CU_MEMHOSTREGISTER_DEVICEMAP |
                                         CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY;

// An allocator clears its output before anything else can fail.
template <typename Pointer>
Result<Context&> begin_allocation(Pointer* output) {
  give_if_asked(output, {});
  TRY(pass(Gate::ready));
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  TRY(given(output, "the output"));
  return context;
}

Result<> allocate_into(CUdeviceptr* output, const core::Kind& kind, Location location, size_t size,
                       Context& context) {
  REQUIRE_VALID(size > 0, "bytesize is 0");
  return give(output, TRY(allocate_memory(new Memory(kind, location, size, context))).start());
}

// A free waits for every stream, so freeing what queued work uses is legal, unless it is a pool's.
Result<> wait_and_free(Memory& memory) {
  if (!memory.context()) {
    core::report_if_in_use(memory, "freed");
    memory.free();
    return {};
  }
  return cuda_hip::free_after([&] { return memory.context()->await_work(); }, memory);
}

Result<> begin_free() {
  TRY(require_no_destroyed_context());
  return check_unsafe_call();
}

}  // namespace

Result<> mem_get_info(size_t* free_bytes, size_t* total_bytes) {
  give_if_asked(free_bytes, 0);
  give_if_asked(total_bytes, 0);
  give_if_asked(free_bytes, TRY(current_context()).device().free_memory());
  give_if_asked(total_bytes, profile().total_memory);
  return {};
}

Result<> mem_alloc(CUdeviceptr* address, size_t size) {
  return allocate_into(address, memory_kinds.device, Location::device, size,
                       TRY(begin_allocation(address)));
}

Result<> mem_alloc_pitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                         unsigned element_size) {
  give_if_asked(pitch, 0);
  Context& context = TRY(begin_allocation(address));
  REQUIRE_VALID(element_size == 4 || element_size == 8 || element_size == 16,
                "ElementSizeBytes is {}, but must be 4, 8 or 16", element_size);
  REQUIRE_VALID(width > 0 && height > 0, "the size is {} x {}", width, height);
  TRY(give(pitch, core::round_up(width, limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)), "pPitch"));
  return allocate_into(address, memory_kinds.device, Location::device,
                       core::saturating_multiply(*pitch, height), context);
}

Result<> mem_alloc_managed(CUdeviceptr* address, size_t size, unsigned flags) {
  Context& context = TRY(begin_allocation(address));
  REQUIRE_VALID(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, "flags is {:#x}",
                flags);
  return allocate_into(address, memory_kinds.managed, Location::managed, size, context);
}

Result<> mem_host_alloc(void** pointer, size_t size, unsigned flags) {
  Context& context = TRY(begin_allocation(pointer));
  REQUIRE_VALID((flags & ~host_alloc_flags) == 0, "Flags is {:#x}", flags);
  if (size == 0) return {};
  Memory& memory =
      TRY(allocate_memory(new Memory(memory_kinds.pinned, Location::pinned, size, context)));
  memory.flags = flags & CU_MEMHOSTALLOC_WRITECOMBINED;
  return give(pointer, as_host(memory.start()));
}

Result<> mem_alloc_host(void** pointer, size_t size) { return mem_host_alloc(pointer, size, 0); }

Result<> mem_free(CUdeviceptr address) {
  TRY(begin_free());
  if (address == 0) return {};
  return wait_and_free(TRY(lookup_memory_for_free(
      address,
      {&memory_kinds.device, &memory_kinds.managed, &memory_kinds.pool, &memory_kinds.graph},
      "dptr")));
}

Result<> mem_free_host(void* pointer) {
  TRY(begin_free());
  if (!pointer) return {};
  return wait_and_free(
      TRY(lookup_memory_for_free(as_device(pointer), {&memory_kinds.pinned}, "p")));
}

Result<> mem_host_register(void* pointer, size_t size, unsigned flags) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  REQUIRE_VALID((flags & ~host_register_flags) == 0, "Flags is {:#x}", flags);
  TRY(cuda_hip::check_registration(pointer, size, memory_kinds.registered,
                                   CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED));
  const Ref<Memory> memory = new Memory(memory_kinds.registered, Location::pinned, size, context);
  memory->flags = flags & CU_MEMHOSTREGISTER_PORTABLE;
  memory->adopt(pointer);
  return {};
}

Result<> mem_host_unregister(void* pointer) {
  TRY(begin_free());
  REQUIRE_VALID(pointer, "p is null");
  REQUIRE(core::find_allocation(pointer), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
          "p is {}, which is not registered", pointer);
  return wait_and_free(
      TRY(lookup_memory_for_free(as_device(pointer), {&memory_kinds.registered}, "p")));
}

}  // namespace gpumock::cuda
