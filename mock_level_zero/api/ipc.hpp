#pragma once

#include "mock_level_zero/objects/physical_memory.hpp"

namespace gpumock::level_zero {

// External memory is a file descriptor, which only this driver can have made.
inline constexpr ze_external_memory_type_flags_t external_memory_types =
    ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD | ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;

Result<> require_file_type(ze_external_memory_type_flags_t types);
// The descriptor that a pNext chain asks to import.
Result<std::optional<int>> file_to_import(const void* next);

// The descriptor stays open until the memory is freed.
Result<int> export_to_file(Context& context, const void* pointer);
// `device` is null for host memory.
Result<> import_from_file(Context& context, Device* device, int file, void** output);
// This descriptor is the caller's to close.
Result<int> export_to_new_file(PhysicalMemory& memory);
Result<Ref<PhysicalMemory>> import_physical_memory(Context& context, Device* device, int file);

}  // namespace gpumock::level_zero
