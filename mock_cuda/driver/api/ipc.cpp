// Memory, events and pools that other processes open.
#include "mock_cuda/driver/api/ipc.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/event.hpp"
#include "mock_cuda/driver/objects/pool.hpp"

namespace gpumock::cuda {
namespace {

static_assert(sizeof(CUipcMemHandle) == cuda_hip::ipc_handle_bytes &&
              sizeof(CUipcEventHandle) == cuda_hip::ipc_handle_bytes &&
              sizeof(CUmemPoolPtrExportData) == cuda_hip::ipc_handle_bytes);

constexpr cuda_hip::IpcCodes memory_ipc_codes{.malformed = CUDA_ERROR_INVALID_VALUE,
                                              .own_process = CUDA_ERROR_INVALID_CONTEXT,
                                              .ended = CUDA_ERROR_INVALID_VALUE,
                                              .exporter_gone = CUDA_ERROR_INVALID_HANDLE};
constexpr cuda_hip::IpcCodes event_ipc_codes{.malformed = CUDA_ERROR_MAP_FAILED,
                                             .own_process = CUDA_ERROR_INVALID_CONTEXT,
                                             .ended = CUDA_ERROR_INVALID_HANDLE,
                                             .exporter_gone = CUDA_ERROR_INVALID_HANDLE};
constexpr cuda_hip::IpcCodes pool_ipc_codes{.malformed = CUDA_ERROR_INVALID_VALUE,
                                            .own_process = 0,
                                            .ended = CUDA_ERROR_INVALID_VALUE,
                                            .exporter_gone = CUDA_ERROR_INVALID_HANDLE};

struct ExportedPool {
  int device;
  Location location;
};

}  // namespace

Result<> require_file_type(const CUmemAllocationHandleType& type) {
  return number(type) == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
             ? Result<>{}
             : reject_value("handleType", number(type));
}

Result<> ipc_get_mem_handle(CUipcMemHandle* handle, CUdeviceptr address) {
  TRY(current_context());
  Memory& memory = *TRY(resolve_device(address, 1, false, "dptr")).memory();
  REQUIRE_VALID(memory.is(memory_kinds.device), "dptr is in {}, but must be from cuMemAlloc",
                memory.describe());
  return ipc.export_memory(handle, memory);
}

Result<> ipc_open_mem_handle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  const Ref<Context> context = &TRY(current_context());
  TRY(given(address, "pdptr"));
  REQUIRE_VALID(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS,
                "Flags is {:#x}, but must be CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS", flags);
  auto pages = TRY(ipc.open_memory(&handle, memory_ipc_codes));
  if (auto* open = cuda_hip::find_imported(*pages, memory_kinds.imported, context->device())) {
    REQUIRE(static_cast<Memory*>(open)->context() == context.get(), CUDA_ERROR_INVALID_HANDLE,
            "another context of this device has it open, as {}", open->describe());
    open->retain();
    return give(address, open->start());
  }
  const Ref<Memory> memory =
      new Memory(memory_kinds.imported, Location::device, size_of_exported(*pages), *context);
  import_allocation(*memory, std::move(pages));
  return give(address, memory->start());
}

Result<> ipc_close_mem_handle(CUdeviceptr address) {
  TRY(current_context());
  Memory& memory = TRY(lookup_memory_for_free(address, {&memory_kinds.imported}, "dptr"));
  if (memory.references() == 1)
    return cuda_hip::free_after([&] { return memory.context()->await_work(); }, memory);
  memory.release();
  return {};
}

Result<> ipc_get_event_handle(CUipcEventHandle* handle, CUevent event_handle) {
  TRY(current_context());
  REQUIRE_VALID(event_handle, "event is null");
  Event& event = TRY(lookup<Event>(event_handle, "event"));
  REQUIRE(event.is_exportable(), CUDA_ERROR_INVALID_HANDLE,
          "{} was not created with CU_EVENT_INTERPROCESS", event.describe());
  return ipc.export_event(handle, event, *event.context().streams.legacy);
}

Result<> ipc_open_event_handle(CUevent* event_handle, CUipcEventHandle handle) {
  Context& context = TRY(current_context());
  TRY(given(event_handle, "phEvent"));
  auto pages = TRY(ipc.open_event(&handle, event_ipc_codes));
  Event& event = create<Event>(context, CU_EVENT_DISABLE_TIMING);
  event.share(std::move(pages), *context.streams.legacy);
  return give(event_handle, handle_of(event));
}

Result<> mem_pool_export_to_shareable_handle(void* file, CUmemoryPool handle,
                                             CUmemAllocationHandleType type,
                                             unsigned long long flags) {
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  TRY(require_file_type(type));
  REQUIRE_VALID(pool.is_exportable, "{} was not created with that handle type", pool.describe());
  if (!pool.identity_pages) pool.identity_pages = core::SharedPages::create_for_export(1);
  return ipc.export_file(file, *pool.identity_pages, core::Exported::pool,
                         ExportedPool{pool.device().ordinal(), pool.location()});
}

Result<> mem_pool_import_from_shareable_handle(CUmemoryPool* handle, void* file,
                                               CUmemAllocationHandleType type,
                                               unsigned long long flags) {
  REQUIRE_VALID(flags == 0, "flags is {:#x}", flags);
  TRY(give(handle, nullptr, "pool_out"));
  TRY(require_file_type(type));
  auto pages = TRY(cuda_hip::open_file(file, CUDA_ERROR_UNKNOWN));
  const auto* exported = core::read_note<ExportedPool>(pages.get(), core::Exported::pool, ipc.api);
  REQUIRE(exported, CUDA_ERROR_NOT_SUPPORTED, "the descriptor is not of a pool");
  Pool& pool = create<Pool>(TRY(lookup_device(exported->device)), exported->location, 0);
  pool.is_imported = true;
  pool.identity_pages = std::move(pages);
  return give(handle, handle_of(pool));
}

Result<> mem_pool_export_pointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  const Operand operand = TRY(resolve_device(address, 1, false, "ptr"));
  Memory& memory = *operand.memory();
  REQUIRE_VALID(memory.is(memory_kinds.pool) && operand.place.offset == 0,
                "ptr is byte {} of {}, but must be the start of memory from a pool",
                operand.place.offset, memory.describe());
  const Pool& pool = *memory.pool();
  TRY(pool.require_own());
  REQUIRE_VALID(pool.identity_pages, "{} has not been exported", pool.describe());
  return ipc.export_memory(data, memory, pool.identity_pages->name().token);
}

Result<> mem_pool_import_pointer(CUdeviceptr* address, CUmemoryPool handle,
                                 CUmemPoolPtrExportData* data) {
  TRY(given(data, "shareData"));
  TRY(give(address, 0, "ptr_out"));
  Pool& pool = TRY(lookup<Pool>(handle));
  REQUIRE_VALID(pool.is_imported, "{} is not imported", pool.describe());
  auto pages = TRY(ipc.open_memory(data, pool_ipc_codes, pool.identity_pages->name().token));
  const Ref<Memory> memory = new Memory(memory_kinds.pool, size_of_exported(*pages), pool);
  import_allocation(*memory, std::move(pages));
  return give(address, memory->start());
}

}  // namespace gpumock::cuda
