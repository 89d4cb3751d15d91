#include "mock_level_zero/api/memory.hpp"

#include <bit>

#include "core/order/in_use.hpp"
#include "core/sim/executor.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/api/ipc.hpp"
#include "mock_level_zero/objects/physical_memory.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

constexpr size_t max_alignment = size_t{1} << 30;
constexpr uint64_t host_page_size = 4096;
constexpr uint64_t device_page_size = 65536;

struct Request {
  size_t size;
  size_t alignment;
  bool is_relaxed = false;
  std::optional<int> imported_file;

  template <typename Desc>
  Result<> read(const Desc* pointer, const char* name, uint32_t all_flags) {
    const Desc& desc = TRY(given(pointer, name));
    TRY(require_at_most("flags", desc.flags, all_flags));
    if (TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC))) {
      return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "external memory");
    }
    if (const OneValue* to_export =
            TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC))) {
      TRY(require_file_type(to_export->value));
      // A program may map the file, and expects the first byte at its start.
      alignment = std::max<size_t>(alignment, host_page_size);
    }
    if (const std::optional<int> file = TRY(file_to_import(desc.pNext))) imported_file = file;
    const OneValue* limits =
        TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC));
    if (limits && (limits->value & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0) {
      is_relaxed = true;
    }
    return {};
  }
  Result<> read(const ze_host_mem_alloc_desc_t* desc) { return read(desc, "host_desc", 0x1f); }
  Result<> read(const ze_device_mem_alloc_desc_t* desc) { return read(desc, "device_desc", 0x7); }

  Result<> fulfil(const core::Kind& kind, Context& context, Device* device, void** output) const {
    void*& pointer = TRY(given(output, "pptr"));
    if (imported_file) {
      REQUIRE(&kind != &shared_memory, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
              "shared memory cannot be imported");
      return import_from_file(context, device, *imported_file, output);
    }
    const uint64_t most = is_relaxed ? profile().total_memory : profile().max_allocation;
    REQUIRE(size > 0 && size <= most, ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
            "size is {}, but must be from 1 to {}", size, most);
    REQUIRE(alignment <= max_alignment, ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
            "alignment is {}, but may be at most {}", alignment, max_alignment);
    if (std::popcount(alignment) > 1)
      warn_of_mistake(fmt::format("alignment is {}, but must be 0 or a power of two", alignment));
    pointer = const_cast<void*>(
        TRY(Memory::create(kind, size, std::bit_ceil(alignment), context, device)).address());
    return {};
  }
};

Memory* live_memory_holding(const void* address) {
  Memory* memory = find_memory(address);
  if (memory && memory->address_map() && !core::find_mapping(address)) return nullptr;
  return memory && memory->is_live() && memory->offset_of(address) < memory->size() ? memory
                                                                                    : nullptr;
}

Result<Memory&> lookup_memory_to_free(const Context& context, void* pointer) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  auto& memory = static_cast<Memory&>(
      TRY(core::lookup_for_free(pointer, {&host_memory, &device_memory, &shared_memory},
                                ZE_RESULT_ERROR_INVALID_ARGUMENT, "ptr")));
  check_same_context(memory, memory.context(), context, context);
  return memory;
}

}  // namespace

Result<core::Place> resolve_place(const void* pointer, size_t size, const Role& role,
                                  const core::Object& user, const Context& users_context) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "{} is null", role.text());
  core::Place place =
      TRY(core::resolve_pointer(pointer, size, ZE_RESULT_ERROR_INVALID_ARGUMENT, role));
  if (place.owner) check_reachable(*place.owner, user, users_context);
  return place;
}

Result<core::Place> resolve_allocated(const void* pointer, size_t size, const Role& role,
                                      const core::Object& user, const Context& users_context) {
  core::Place place = TRY(resolve_place(pointer, size, role, user, users_context));
  REQUIRE_VALID(place.owner, "{} is {}, which this driver never allocated", role.text(), pointer);
  return place;
}

Result<core::Place> resolve_pitched(const Engine& user, const void* pointer,
                                    const core::Shape& shape, size_t origin, const Role& role) {
  const auto& [extent, row_pitch, slice_pitch] = shape;
  REQUIRE_VALID(extent.height <= 1 || row_pitch >= extent.width,
                "the pitch of {} is {}, but its rows have {} bytes", role.text(), shape.row_pitch,
                shape.extent.width);
  const size_t plane = core::Shape{{extent.width, extent.height}, row_pitch}.span();
  REQUIRE_VALID(extent.depth == 1 || slice_pitch >= plane,
                "the slice pitch of {} is {}, but its slices span {} bytes", role.text(),
                shape.slice_pitch, plane);
  return TRY(resolve_place(pointer, core::saturating_add(origin, shape.span()), role, user,
                           user.context()))
      .advanced(origin)
      .pitched(row_pitch, slice_pitch);
}

Result<> mem_alloc_host(Context& context, const ze_host_mem_alloc_desc_t* desc, size_t size,
                        size_t alignment, void** output) {
  Request request{size, alignment};
  TRY(request.read(desc));
  return request.fulfil(host_memory, context, nullptr, output);
}

Result<> mem_alloc_device(Context& context, const ze_device_mem_alloc_desc_t* desc, size_t size,
                          size_t alignment, ze_device_handle_t device_handle, void** output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  Request request{size, alignment};
  TRY(request.read(desc));
  return request.fulfil(device_memory, context, &device, output);
}

Result<> mem_alloc_shared(Context& context, const ze_device_mem_alloc_desc_t* device_desc,
                          const ze_host_mem_alloc_desc_t* host_desc, size_t size, size_t alignment,
                          ze_device_handle_t device_handle, void** output) {
  Device* device = device_handle ? &TRY(lookup_device_of(context, device_handle)) : nullptr;
  Request request{size, alignment};
  TRY(request.read(device_desc));
  TRY(request.read(host_desc));
  return request.fulfil(shared_memory, context, device, output);
}

Result<> mem_free(Context& context, void* pointer) {
  const ze_memory_free_ext_desc_t at_once{};
  return mem_free_ext(context, &at_once, pointer);
}

Result<> mem_free_ext(Context& context, const ze_memory_free_ext_desc_t* desc, void* pointer) {
  const uint32_t policy = TRY(given(desc, "pMemFreeDesc")).freePolicy;
  TRY(require_at_most("freePolicy", policy, 0x3));
  const Ref<Memory> memory = &TRY(lookup_memory_to_free(context, pointer));
  // A launch with indirect access uses the context, which stands for all of its memory.
  const Ref<Context> owner = &context;
  if (policy == ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE) {
    if (!core::executor().wait_for_users_of(*memory) || !core::executor().wait_for_users_of(*owner))
      return Failure{ZE_RESULT_ERROR_DEVICE_LOST};
    // Another thread may have freed it meanwhile.
    TRY(core::require_reference(*memory, ZE_RESULT_ERROR_INVALID_ARGUMENT, "ptr"));
  } else if (policy == ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE) {
    for (const Ref<core::Task>& launch : core::unfinished_users_of(context)) {
      memory->add_use();
      core::executor().watch(*launch, core::Progress::finished, [memory] { memory->remove_use(); });
    }
  } else {
    core::report_if_in_use(*memory, "freed");
  }
  memory->release();
  return {};
}

// These two are how an application finds out what a pointer is, so no pointer is a mistake.

Result<> mem_get_alloc_properties(Context& context, const void* pointer,
                                  ze_memory_allocation_properties_t* output,
                                  ze_device_handle_t* device) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  auto& properties = TRY(given(output, "pMemAllocProperties"));
  const Memory* memory = live_memory_holding(pointer);
  if (!memory) {
    fill_in(properties, {.type = ZE_MEMORY_TYPE_UNKNOWN});
    return give_if_asked(device, nullptr);
  }
  const core::Mapping* mapping = core::find_mapping(pointer);
  const Device* owner =
      mapping ? static_cast<PhysicalMemory&>(mapping->physical()).device : memory->device();
  const ze_memory_type_t type = mapping && !owner ? ZE_MEMORY_TYPE_HOST : memory->type();
  fill_in(properties,
          {.type = type,
           .id = mapping ? mapping->identity().id : memory->identity().id,
           .pageSize = type == ZE_MEMORY_TYPE_HOST ? host_page_size : device_page_size});
  TRY(give_if_asked(device, handle_or_null(owner)));
  if (auto* file = TRY(find_extension<ze_external_memory_export_fd_t>(
          properties.pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD))) {
    TRY(require_file_type(file->flags));
    file->fd = TRY(export_to_file(context, pointer));
  }
  return {};
}

Result<> mem_get_address_range(Context& /*context*/, const void* pointer, void** base,
                               size_t* size) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  const Memory* memory = live_memory_holding(pointer);
  if (!memory) return Failure{ZE_RESULT_ERROR_ADDRESS_NOT_FOUND};
  const core::Region* mapping = core::find_mapping(pointer);
  const core::Region& region = mapping ? *mapping : *memory;
  TRY(give_if_asked(base, const_cast<void*>(region.address())));
  return give_if_asked(size, region.size());
}

// All memory is always resident, so only the arguments matter.
Result<> context_make_memory_resident(Context& context, ze_device_handle_t device, void* pointer,
                                      size_t size) {
  TRY(lookup_device_of(context, device));
  TRY(resolve_allocated(pointer, size, "ptr", context, context));
  return {};
}

Result<> mem_set_atomic_access(Context& context, ze_device_handle_t device, const void* pointer,
                               size_t /*size*/, uint32_t access) {
  TRY(lookup_device_of(context, device));
  TRY(require_at_most("attr", access, 0x7f));
  Memory* memory = live_memory_holding(pointer);
  REQUIRE_VALID(memory && memory->type() == ZE_MEMORY_TYPE_SHARED,
                "ptr is {}, which is not shared memory", pointer);
  REQUIRE_VALID((access & (ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS |
                           ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_SYSTEM_ATOMICS)) == 0,
                "attr is {:#x}, but the device has no atomics that the host sees", access);
  memory->atomic_access = access;
  return {};
}

Result<> mem_get_atomic_access(Context& context, ze_device_handle_t device, const void* pointer,
                               size_t /*size*/, uint32_t* output) {
  TRY(lookup_device_of(context, device));
  const Memory* memory = live_memory_holding(pointer);
  REQUIRE_VALID(memory && memory->atomic_access, "no attribute has been set for ptr, {}", pointer);
  return give(output, *memory->atomic_access);
}

}  // namespace gpumock::level_zero
