// Memory, events and pools that other processes open.
#include "mock_hip/api/ipc.hpp"

#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/event.hpp"
#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {
namespace {

static_assert(sizeof(hipIpcMemHandle_t) == cuda_hip::ipc_handle_bytes &&
              sizeof(hipIpcEventHandle_t) == cuda_hip::ipc_handle_bytes &&
              sizeof(hipMemPoolPtrExportData) == cuda_hip::ipc_handle_bytes);

constexpr cuda_hip::IpcCodes memory_ipc_codes{.malformed = hipErrorInvalidValue,
                                              .own_process = hipErrorInvalidContext,
                                              .ended = hipErrorInvalidDevicePointer,
                                              .exporter_gone = hipErrorInvalidDevicePointer};
constexpr cuda_hip::IpcCodes event_ipc_codes{.malformed = hipErrorInvalidValue,
                                             .own_process = hipErrorInvalidContext,
                                             .ended = hipErrorInvalidValue,
                                             .exporter_gone = hipErrorInvalidValue};
constexpr cuda_hip::IpcCodes pool_ipc_codes{.malformed = hipErrorOutOfMemory,
                                            .own_process = 0,
                                            .ended = hipErrorOutOfMemory,
                                            .exporter_gone = hipErrorOutOfMemory};

Result<Memory&> memory_to_export(void* pointer, hipError_t code) {
  REQUIRE_VALID(pointer, "the pointer is null");
  Memory* memory = cuda_hip::find_memory(driver, pointer);
  REQUIRE(memory && memory->location() == Location::device && !memory->address_map() &&
              !memory->is_imported,
          code, "{} is not in device memory that this process has allocated", pointer);
  return *memory;
}

}  // namespace

// Unlike CUDA's, the handle keeps where in its allocation the pointer is.
Result<> ipc_get_mem_handle(hipIpcMemHandle_t* handle, void* pointer) {
  Memory& memory = TRY(memory_to_export(pointer, hipErrorInvalidValue));
  return ipc.export_memory(handle, memory, 0, memory.offset_of(pointer));
}

Result<> ipc_open_mem_handle(void** pointer, hipIpcMemHandle_t handle, unsigned flags) {
  TRY(given(pointer, "devPtr"));
  REQUIRE_VALID(flags == hipIpcMemLazyEnablePeerAccess,
                "flags is {:#x}, but must be hipIpcMemLazyEnablePeerAccess", flags);
  auto pages = TRY(ipc.open_memory(&handle, memory_ipc_codes));
  Device& device = current_device();
  Ref<Memory> memory = cuda_hip::find_imported(*pages, memory_kinds.imported, device);
  if (memory) {
    memory->retain();
  } else {
    memory = new OwnMemory(memory_kinds.imported, Location::device, size_of_exported(*pages),
                           device, device);
    import_allocation(*memory, std::move(pages));
  }
  return give(pointer, static_cast<std::byte*>(memory->pointer()) +
                           std::min(cuda_hip::offset_in(&handle), memory->size()));
}

Result<> ipc_close_mem_handle(void* pointer) {
  const Memory* around = cuda_hip::memory_around(driver, pointer);
  auto& memory = static_cast<Memory&>(
      TRY(core::lookup_for_free(around ? around->pointer() : pointer, {&memory_kinds.imported},
                                hipErrorInvalidValue, "devPtr")));
  if (memory.references() == 1) return wait_and_free(memory);
  memory.release();
  return {};
}

Result<> ipc_get_event_handle(hipIpcEventHandle_t* handle, hipEvent_t event_handle) {
  TRY(given(handle, "handle"));
  Event& event = TRY(lookup<Event>(event_handle, Event::role, hipErrorInvalidValue));
  REQUIRE(event.is_exportable(), hipErrorInvalidConfiguration,
          "{} was not created with hipEventInterprocess", event.describe());
  return ipc.export_event(handle, event, null_stream(event.device()));
}

Result<> ipc_open_event_handle(hipEvent_t* event_handle, hipIpcEventHandle_t handle) {
  TRY(given(event_handle, "event"));
  auto pages = TRY(ipc.open_event(&handle, event_ipc_codes));
  Event& event = create<Event>(current_device(), hipEventDisableTiming | hipEventInterprocess);
  event.share(std::move(pages), null_stream(event.device()));
  return give(event_handle, handle_of(event));
}

Result<> mem_pool_export_to_shareable_handle(void* file, hipMemPool_t handle,
                                             hipMemAllocationHandleType given_type,
                                             unsigned flags) {
  const int type = number(given_type);
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  REQUIRE_VALID(type == hipMemHandleTypePosixFileDescriptor && pool.is_exportable,
                "{} was not created with handle type {}", pool.describe(), type);
  if (!pool.identity_pages) pool.identity_pages = core::SharedPages::create_for_export(1);
  return ipc.export_file(file, *pool.identity_pages, core::Exported::pool, true);
}

// Unlike CUDA's, such a pool is on the first device, can allocate too, and imports from any pool.
Result<> mem_pool_import_from_shareable_handle(hipMemPool_t* handle, void* file,
                                               hipMemAllocationHandleType given_type,
                                               unsigned flags) {
  const int type = number(given_type);
  TRY(given(handle, "mem_pool"));
  REQUIRE_VALID(file && flags == 0 && type != hipMemHandleTypeNone,
                "shared_handle is {}, handle_type is {} and flags is {}", file, type, flags);
  const auto pages = TRY(cuda_hip::open_file(file, hipErrorOutOfMemory));
  REQUIRE(core::read_note<bool>(pages.get(), core::Exported::pool, ipc.api), hipErrorOutOfMemory,
          "the descriptor is not of a pool");
  return give(handle, handle_of(create<Pool>(*devices().front())));
}

Result<> mem_pool_export_pointer(hipMemPoolPtrExportData* data, void* pointer) {
  TRY(given(data, "export_data"));
  return ipc.export_memory(data, TRY(memory_to_export(pointer, hipErrorOutOfMemory)));
}

Result<> mem_pool_import_pointer(void** pointer, hipMemPool_t handle,
                                 hipMemPoolPtrExportData* data) {
  TRY(given(pointer, "dev_ptr"));
  Pool& pool = TRY(lookup<Pool>(handle));
  auto pages = TRY(ipc.open_memory(data, pool_ipc_codes));
  const Ref<Memory> memory = new OwnMemory(memory_kinds.pool, size_of_exported(*pages), pool);
  import_allocation(*memory, std::move(pages));
  return give(pointer, memory->pointer());
}

}  // namespace gpumock::hip
