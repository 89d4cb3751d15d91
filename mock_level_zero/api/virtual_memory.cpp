// Reserved addresses, physical memory, and the mappings between them. Rights belong to a context.
#include <bit>

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/ipc.hpp"

namespace gpumock::level_zero {
namespace {

constexpr size_t small_page = size_t{64} << 10, large_page = size_t{2} << 20;
constexpr size_t largest_reservation = size_t{1} << 45;
constexpr uint32_t on_host_flag = 2;
// As ze_memory_access_attribute_t numbers them.
constexpr core::Rights access_rights[] = {core::Rights::none, core::Rights::read_write,
                                          core::Rights::read};

size_t page_size_for(size_t size) { return size < large_page ? small_page : large_page; }

Result<> require_whole_pages(size_t size, size_t page) {
  REQUIRE(size > 0 && size % page == 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
          "size is {}, but must be a multiple of {}", size, page);
  return {};
}

struct ReservedBytes {
  core::AddressMap& map() const { return *range->address_map(); }

  Memory* range = nullptr;
  core::ByteRange bytes;
};

Result<ReservedBytes> find_reserved(const Context& context, const void* pointer, size_t size) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  REQUIRE(size > 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "size is 0");
  Memory* range = find_memory(pointer);
  REQUIRE_VALID(range && range->identity().kind == &address_range,
                "ptr is {}, which is in no reserved range", pointer);
  const size_t offset =
      TRY(core::resolve_pointer(pointer, size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "ptr")).offset;
  REQUIRE(offset % small_page == 0 && size % small_page == 0, ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
          "{} bytes from byte {} of {} are no whole pages", size, offset, range->describe());
  check_same_context(*range, range->context(), context, context);
  return ReservedBytes{range, {offset, offset + size}};
}

// The host may touch what is mapped of its own memory.
Result<> grant(const ReservedBytes& reserved, const ze_memory_access_attribute_t& access) {
  const Ref<Memory> range = reserved.range;
  const core::Mapping* first = reserved.map().mapping_at(reserved.bytes.begin);
  const bool is_on_host = first && first->physical().is_on_host();
  reserved.map().set_rights(reserved.bytes, &range->context(), access_rights[access]);
  // Another thread may have freed it meanwhile.
  TRY(require_undestroyed(*range, "ptr"));
  if (is_on_host) reserved.map().set_rights(reserved.bytes, nullptr, access_rights[access]);
  return {};
}

const core::Object* context_itself(const core::Object& context) { return &context; }

}  // namespace

Result<> virtual_mem_query_page_size(Context& context, ze_device_handle_t device, size_t size,
                                     size_t* page) {
  if (device) TRY(lookup_device_of(context, device));
  if (size == 0) warn_of_mistake("size is 0");
  return give(page, page_size_for(size));
}

// The address that the program would like is only a hint, and is never taken.
Result<> virtual_mem_reserve(Context& context, const void* /*hint*/, size_t size, void** output) {
  TRY(given(output, "pptr"));
  TRY(require_whole_pages(size, page_size_for(size)));
  if (size > largest_reservation) return Failure{ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  const Ref<Memory> range = new Memory(address_range, size, context, nullptr);
  range->reserve(page_size_for(size), context_itself);
  return give(output, const_cast<void*>(range->address()));
}

// Intel's driver unmaps what is left.
Result<> virtual_mem_free(Context& /*context*/, const void* pointer, size_t size) {
  REQUIRE(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "ptr is null");
  const Ref<core::Allocation> range = &TRY(
      core::lookup_for_free(pointer, {&address_range}, ZE_RESULT_ERROR_INVALID_ARGUMENT, "ptr"));
  REQUIRE(size == range->size(), ZE_RESULT_ERROR_INVALID_SIZE, "size is {}, but ptr is {}", size,
          range->describe());
  const core::Hold<core::Allocation> keep(range.get());
  range->release();
  range->address_map()->unmap({0, size});
  return {};
}

Result<> physical_mem_create(Context& context, ze_device_handle_t device_handle,
                             ze_physical_mem_desc_t* given_desc, ze_physical_mem_handle_t* output) {
  const ze_physical_mem_desc_t& desc = TRY(given(given_desc, "desc"));
  TRY(given(output, "phPhysicalMemory"));
  TRY(require_at_most("desc->flags", desc.flags, 0x3));
  Device* device =
      (desc.flags & on_host_flag) != 0 ? nullptr : &TRY(lookup_device_of(context, device_handle));
  TRY(require_whole_pages(desc.size, page_size_for(desc.size)));
  if (desc.size > profile().total_memory) return Failure{ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
  const std::optional<int> file = TRY(file_to_import(desc.pNext));
  const Ref<PhysicalMemory> physical = file ? TRY(import_physical_memory(context, device, *file))
                                            : new PhysicalMemory(desc.size, context, device);
  if (device && !file) TRY(physical->device_bytes.take(*device, desc.size));
  core::enter_ledger_with_handle(*physical, dispatch_table());
  return give(output, handle_of(*physical));
}

// Its mappings keep the bytes.
Result<> physical_mem_destroy(Context& /*context*/, ze_physical_mem_handle_t handle) {
  TRY(lookup_to_destroy<PhysicalMemory>(handle)).release();
  return {};
}

Result<> physical_mem_get_properties(Context& /*context*/, ze_physical_mem_handle_t handle,
                                     ze_physical_mem_properties_t* output) {
  PhysicalMemory& physical = TRY(lookup<PhysicalMemory>(handle));
  TRY(give_properties(output, {.id = physical.identity().id, .size = physical.size()}));
  if (auto* file = TRY(find_extension<ze_external_memory_export_fd_t>(
          output->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD))) {
    TRY(require_file_type(file->flags));
    file->fd = TRY(export_to_new_file(physical));
  }
  return {};
}

Result<> virtual_mem_map(Context& context, const void* pointer, size_t size,
                         ze_physical_mem_handle_t handle, size_t offset,
                         ze_memory_access_attribute_t access) {
  PhysicalMemory& physical = TRY(lookup<PhysicalMemory>(handle));
  TRY(require_at_most("access", access, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
  const ReservedBytes reserved = TRY(find_reserved(context, pointer, size));
  REQUIRE(offset % small_page == 0, ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "offset is {}", offset);
  TRY(core::require_within(physical, physical.size(), offset, size,
                           ZE_RESULT_ERROR_INVALID_ARGUMENT));
  const auto others = reserved.map().mappings_in(reserved.bytes);
  REQUIRE_VALID(others.empty(), "the range overlaps {}", others.front()->describe());
  reserved.map().map(mapping_kind, reserved.bytes, physical, offset);
  return grant(reserved, access);
}

Result<> virtual_mem_unmap(Context& context, const void* pointer, size_t size) {
  const ReservedBytes reserved = TRY(find_reserved(context, pointer, size));
  const core::Hold<Memory> keep(reserved.range);
  reserved.map().unmap(reserved.bytes);
  return {};
}

Result<> virtual_mem_set_access_attribute(Context& context, const void* pointer, size_t size,
                                          ze_memory_access_attribute_t access) {
  TRY(require_at_most("access", access, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
  const ReservedBytes reserved = TRY(find_reserved(context, pointer, size));
  reserved.range->unmapped_access = access;
  return grant(reserved, access);
}

Result<> virtual_mem_get_access_attribute(Context& context, const void* pointer, size_t size,
                                          ze_memory_access_attribute_t* access,
                                          size_t* same_bytes) {
  const ReservedBytes reserved = TRY(find_reserved(context, pointer, size));
  const auto access_of = [&](const core::AddressMap::Piece& piece) {
    const auto* rights =
        std::ranges::find(access_rights, piece.rights_of(&reserved.range->context()));
    return piece.is_mapped() ? static_cast<ze_memory_access_attribute_t>(rights - access_rights)
                             : reserved.range->unmapped_access;
  };
  TRY(give(access, access_of(reserved.map().piece_at(reserved.bytes.begin))));
  size_t end = reserved.bytes.begin;
  while (end < reserved.bytes.end && access_of(reserved.map().piece_at(end)) == *access)
    end = reserved.map().piece_at(end).bytes.end;
  return give(same_bytes, std::min(end, reserved.bytes.end) - reserved.bytes.begin);
}

}  // namespace gpumock::level_zero
