// Memory and event pools that other processes open.
#include "mock_level_zero/api/ipc.hpp"

#include <unistd.h>

#include <cstring>

#include "core/ledger/handles.hpp"
#include "core/sim/ipc_memory.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/objects/event_pool.hpp"
#include "mock_level_zero/objects/physical_memory.hpp"

namespace gpumock::level_zero {
namespace {

constexpr std::string_view ipc_api = "level_zero";

// Programs may send the descriptor at its start through a socket, and put the copy in its place.
struct IpcHandle {
  std::int64_t file = -1;
  core::SharedPages::Name name;
  size_t offset = 0;
};

template <typename Handle>
Result<> give_ipc_handle(Handle* output, const IpcHandle& handle) {
  static_assert(sizeof handle <= sizeof(Handle));
  TRY(give(output, {}));
  std::memcpy(output->data, &handle, sizeof handle);
  return {};
}

template <typename Handle>
IpcHandle read_ipc_handle(const Handle& given_handle) {
  IpcHandle handle;
  std::memcpy(static_cast<void*>(&handle), given_handle.data, sizeof handle);
  return handle;
}

// Null if neither its exporter nor its descriptor has them.
std::shared_ptr<core::SharedPages> open_exported(const IpcHandle& handle) {
  auto pages = core::SharedPages::open(handle.name);
  if (!pages) pages = core::SharedPages::open(static_cast<int>(handle.file));
  const bool is_meant =
      pages && (handle.name.token == 0 || pages->name().token == handle.name.token);
  return is_meant ? pages : nullptr;
}

Result<IpcHandle> export_physical(PhysicalMemory& memory, size_t offset) {
  const core::SharedPages& pages =
      TRY(export_as_allocation(memory, ZE_RESULT_ERROR_INVALID_ARGUMENT));
  write_note(pages, core::Exported::allocation, ipc_api,
             memory.device ? ZE_MEMORY_TYPE_DEVICE : ZE_MEMORY_TYPE_HOST);
  return IpcHandle{memory.exported_file.of(pages), pages.name(), offset};
}

// The handle of physical memory may stand in for a pointer.
Result<IpcHandle> export_memory(Context& context, const void* pointer) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  const core::HandleSlot* slot = core::find_handle(pointer);
  if (auto* physical = slot ? dynamic_cast<PhysicalMemory*>(slot->object) : nullptr) {
    TRY(require_undestroyed(*physical, "ptr"));
    return export_physical(*physical, 0);
  }
  const Ref<Memory> memory = find_memory(pointer);
  REQUIRE_VALID(memory && memory->type() != ZE_MEMORY_TYPE_SHARED,
                "ptr is {}, which is in no device or host memory", pointer);
  TRY(require_undestroyed(*memory, "ptr"));
  check_same_context(*memory, memory->context(), context, context);
  const size_t offset = memory->offset_of(pointer);
  if (memory->address_map()) {
    const core::Mapping* mapping = core::find_mapping(pointer);
    REQUIRE_VALID(mapping, "ptr is byte {} of {}, where nothing is mapped", offset,
                  memory->describe());
    return export_physical(static_cast<PhysicalMemory&>(mapping->physical()),
                           mapping->physical_place(offset).offset);
  }
  const core::SharedPages& pages = TRY(
      export_allocation(*memory, /*ends_with_exporter=*/false, ZE_RESULT_ERROR_INVALID_ARGUMENT));
  write_note(pages, core::Exported::allocation, ipc_api, memory->type());
  return IpcHandle{memory->exported_file.of(pages), pages.name(), offset};
}

Result<> import_memory(Context& context, Device* device, const IpcHandle& handle, void** output) {
  TRY(given(output, "pptr"));
  auto pages = open_exported(handle);
  const auto* type =
      core::read_note<ze_memory_type_t>(pages.get(), core::Exported::allocation, ipc_api);
  REQUIRE_VALID(type && handle.offset <= size_of_exported(*pages),
                "the handle is of no memory that a running process has exported");
  const bool is_hosts = *type == ZE_MEMORY_TYPE_HOST;
  REQUIRE_VALID(is_hosts || device, "device memory cannot be imported as host memory");
  const Ref<Memory> memory =
      new Memory(is_hosts ? host_memory : device_memory, size_of_exported(*pages), context,
                 is_hosts ? nullptr : device);
  import_allocation(*memory, std::move(pages));
  return give(output, reinterpret_cast<void*>(memory->start() + handle.offset));
}

}  // namespace

Result<> require_file_type(ze_external_memory_type_flags_t types) {
  REQUIRE((types & external_memory_types) != 0, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
          "the type of external memory is {:#x}, which is no file descriptor", types);
  return {};
}

Result<std::optional<int>> file_to_import(const void* next) {
  const auto* import = TRY(find_extension<ze_external_memory_import_fd_t>(
      next, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD));
  if (!import) return std::optional<int>();
  TRY(require_file_type(import->flags));
  return std::optional(import->fd);
}

Result<int> export_to_new_file(PhysicalMemory& memory) {
  TRY(export_physical(memory, 0));
  return memory.storage().pages()->new_file();
}

Result<Ref<PhysicalMemory>> import_physical_memory(Context& context, Device* device, int file) {
  auto pages = open_exported({file});
  const auto* type =
      core::read_note<ze_memory_type_t>(pages.get(), core::Exported::allocation, ipc_api);
  REQUIRE_VALID(type && size_of_exported(*pages) == pages->size(),
                "file descriptor {} is of no physical memory", file);
  REQUIRE_VALID((*type == ZE_MEMORY_TYPE_HOST) == !device,
                "the memory cannot move between the host and a device");
  return Ref<PhysicalMemory>(new PhysicalMemory(std::move(pages), context, device));
}

Result<int> export_to_file(Context& context, const void* pointer) {
  return static_cast<int>(TRY(export_memory(context, pointer)).file);
}

Result<> import_from_file(Context& context, Device* device, int file, void** output) {
  return import_memory(context, device, {file}, output);
}

Result<> mem_get_ipc_handle(Context& context, const void* pointer, ze_ipc_mem_handle_t* output) {
  TRY(given(output, "pIpcHandle"));
  return give_ipc_handle(output, TRY(export_memory(context, pointer)));
}

Result<> mem_get_ipc_handle_with_properties(Context& context, const void* pointer, void* /*next*/,
                                            ze_ipc_mem_handle_t* output) {
  return mem_get_ipc_handle(context, pointer, output);
}

Result<> mem_open_ipc_handle(Context& context, ze_device_handle_t device_handle,
                             ze_ipc_mem_handle_t handle, ze_ipc_memory_flags_t flags,
                             void** output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  TRY(require_at_most("flags", flags, 0x3));
  return import_memory(context, &device, read_ipc_handle(handle), output);
}

Result<> mem_close_ipc_handle(Context& context, const void* pointer) {
  const Memory* memory = find_memory(pointer);
  REQUIRE_VALID(!memory || memory->is_imported, "ptr is in {}, which was not opened from a handle",
                memory->describe());
  return mem_free(context, const_cast<void*>(memory ? memory->address() : pointer));
}

// A handle lasts as long as what it stands for, so these two have nothing to give back.

Result<> mem_put_ipc_handle(Context& /*context*/, ze_ipc_mem_handle_t /*handle*/) { return {}; }

Result<> event_pool_put_ipc_handle(Context& /*context*/, ze_ipc_event_pool_handle_t /*handle*/) {
  return {};
}

Result<> mem_get_file_descriptor_from_ipc_handle(Context& /*context*/,
                                                 ze_ipc_mem_handle_t given_handle, uint64_t* file) {
  const IpcHandle handle = read_ipc_handle(given_handle);
  REQUIRE_VALID(handle.name.process == getpid(), "the handle was not exported by this process");
  return give(file, handle.file);
}

Result<> mem_get_ipc_handle_from_file_descriptor(Context& /*context*/, uint64_t file,
                                                 ze_ipc_mem_handle_t* output) {
  const auto pages = open_exported({static_cast<std::int64_t>(file)});
  REQUIRE_VALID(pages, "file descriptor {} is of no exported memory", file);
  return give_ipc_handle(output, {static_cast<std::int64_t>(file), pages->name()});
}

Result<> event_pool_get_ipc_handle(EventPool& pool, ze_ipc_event_pool_handle_t* output) {
  REQUIRE(pool.shared, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "{} was not created with ZE_EVENT_POOL_FLAG_IPC", pool.describe());
  const core::SharedPages& pages = pool.shared->pages();
  write_note(pages, core::Exported::events, ipc_api, pool.flags);
  return give_ipc_handle(output, {pages.name().file, pages.name()});
}

Result<> event_pool_open_ipc_handle(Context& context, ze_ipc_event_pool_handle_t handle,
                                    ze_event_pool_handle_t* output) {
  TRY(given(output, "phEventPool"));
  auto pages = open_exported(read_ipc_handle(handle));
  const auto* flags =
      core::read_note<ze_event_pool_flags_t>(pages.get(), core::Exported::events, ipc_api);
  REQUIRE_VALID(flags, "the handle is of no event pool that a running process has exported");
  EventPool& pool = create<EventPool>(
      context,
      ze_event_pool_desc_t{.flags = *flags,
                           .count = static_cast<uint32_t>(core::SharedFlags(pages).count())},
      0);
  pool.shared.emplace(std::move(pages));
  pool.is_imported = true;
  return give(output, handle_of(pool));
}

}  // namespace gpumock::level_zero
