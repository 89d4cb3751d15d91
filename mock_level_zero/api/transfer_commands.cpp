// Copies, fills, and hints about memory.
#include <bit>

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/api/memory.hpp"

namespace gpumock::level_zero {
namespace {

constexpr uint32_t last_memory_advice = 9;

Result<core::Place> place_for(const CommandList& list, const void* pointer, size_t size,
                              const Role& role) {
  return resolve_place(pointer, size, role, list, list.context());
}

Result<> append_copy(CommandList& list, core::Copy&& copy, EventHandles events) {
  return append(list, core::make_work(core::WorkType::copy, core::Command{std::move(copy)}),
                events);
}

// A hint changes no result, but is a node of a graph like any other command.
Result<> append_hint(CommandList& list, const void* pointer, size_t size) {
  TRY(resolve_allocated(pointer, size, "ptr", list, list.context()));
  return list.capture ? append(list, core::make_work(core::WorkType::empty), {}) : Result<>{};
}

// A depth of 0 makes it a plane, whose slice pitch is ignored.
core::Extent extent_of(const ze_copy_region_t& region) {
  return {region.width, region.height, std::max(region.depth, 1U)};
}

Result<core::Place> region_for(const CommandList& list, const void* pointer,
                               const ze_copy_region_t& region, size_t row_pitch, size_t slice_pitch,
                               const Role& role) {
  if (region.depth == 0) slice_pitch = 0;
  const size_t origin = core::saturating_add(region.originX + region.originY * row_pitch,
                                             region.originZ * slice_pitch);
  return resolve_pitched(list, pointer, {extent_of(region), row_pitch, slice_pitch}, origin, role);
}

}  // namespace

Result<> append_memory_copy(CommandList& list, void* destination, const void* source, size_t size,
                            EventHandles events) {
  core::Place to = TRY(place_for(list, destination, size, "dstptr"));
  core::Place from = TRY(place_for(list, source, size, "srcptr"));
  return append_copy(list, {std::move(to), std::move(from), {size}}, events);
}

Result<> append_memory_copy_with_parameters(ze_command_list_handle_t handle, void* destination,
                                            const void* source, size_t size, const void* next,
                                            ze_event_handle_t signal, uint32_t wait_count,
                                            ze_event_handle_t* waits) {
  TRY(require_no_extension(next));
  return append_memory_copy(TRY(lookup_open_list(handle)), destination, source, size,
                            {signal, wait_count, waits});
}

Result<> append_memory_copy_from_context(CommandList& list, void* destination,
                                         ze_context_handle_t context_handle, const void* source,
                                         size_t size, EventHandles events) {
  const Context& context = TRY(lookup<Context>(context_handle, "hContextSrc"));
  core::Place to = TRY(place_for(list, destination, size, "dstptr"));
  core::Place from = TRY(resolve_place(source, size, "srcptr", context, context));
  return append_copy(list, {std::move(to), std::move(from), {size}}, events);
}

Result<> append_memory_copy_region(CommandList& list, void* destination,
                                   const ze_copy_region_t* destination_region,
                                   uint32_t destination_pitch, uint32_t destination_slice_pitch,
                                   const void* source, const ze_copy_region_t* source_region,
                                   uint32_t source_pitch, uint32_t source_slice_pitch,
                                   EventHandles events) {
  const core::Extent extent = extent_of(TRY(given(destination_region, "dstRegion")));
  const core::Extent other = extent_of(TRY(given(source_region, "srcRegion")));
  REQUIRE_VALID(
      extent.width == other.width && extent.height == other.height && extent.depth == other.depth,
      "dstRegion is {}x{}x{}, but srcRegion is {}x{}x{}", extent.width, extent.height, extent.depth,
      other.width, other.height, other.depth);
  core::Place to = TRY(region_for(list, destination, *destination_region, destination_pitch,
                                  destination_slice_pitch, "dstptr"));
  core::Place from =
      TRY(region_for(list, source, *source_region, source_pitch, source_slice_pitch, "srcptr"));
  REQUIRE(!core::regions_overlap(to, from, extent), ZE_RESULT_ERROR_OVERLAPPING_REGIONS,
          "the source and the destination overlap");
  return append_copy(list, {std::move(to), std::move(from), extent}, events);
}

Result<> append_memory_fill(CommandList& list, void* pointer, const void* pattern,
                            size_t pattern_size, size_t size, EventHandles events) {
  const core::Place place = TRY(resolve_allocated(pointer, size, "ptr", list, list.context()));
  REQUIRE(pattern_size > 0 && pattern_size <= list.group().max_fill_pattern,
          ZE_RESULT_ERROR_INVALID_SIZE, "pattern_size is {}, but must be from 1 to {}",
          pattern_size, list.group().max_fill_pattern);
  const auto bytes =
      TRY(given_array(static_cast<const std::byte*>(pattern), pattern_size, "pattern"));
  const size_t rest = size % pattern_size;
  if (!std::has_single_bit(pattern_size) || rest != 0 ||
      reinterpret_cast<uintptr_t>(pointer) % pattern_size != 0) {
    warn_of_mistake(
        fmt::format("pattern_size is {}, but must be a power of two that divides size, {}, and the "
                    "address in ptr",
                    pattern_size, size));
  }
  core::Commands fills;
  fills.push_back({core::Fill{place, {size - rest}, {bytes.begin(), bytes.end()}}});
  if (rest != 0) {
    fills.push_back(
        {core::Fill{place.advanced(size - rest), {rest}, {bytes.data(), bytes.data() + rest}}});
  }
  return append(list, core::make_work(core::WorkType::fill, std::move(fills)), events);
}

Result<> append_memory_fill_with_parameters(ze_command_list_handle_t handle, void* pointer,
                                            const void* pattern, size_t pattern_size, size_t size,
                                            const void* next, ze_event_handle_t signal,
                                            uint32_t wait_count, ze_event_handle_t* waits) {
  TRY(require_no_extension(next));
  return append_memory_fill(TRY(lookup_open_list(handle)), pointer, pattern, pattern_size, size,
                            {signal, wait_count, waits});
}

Result<> append_memory_prefetch(ze_command_list_handle_t handle, const void* pointer, size_t size) {
  return append_hint(TRY(lookup_open_list(handle)), pointer, size);
}

Result<> append_mem_advise(ze_command_list_handle_t handle, ze_device_handle_t device,
                           const void* pointer, size_t size, ze_memory_advice_t advice) {
  CommandList& list = TRY(lookup_open_list(handle));
  TRY(lookup_device_of(list.context(), device));
  // Intel's driver takes any, and Unified Runtime passes it sets of flags.
  if (const auto number = __builtin_bit_cast(uint32_t, advice); number > last_memory_advice)
    warn_of_mistake(fmt::format("advice is {:#x}, which is no ze_memory_advice_t", number));
  return append_hint(list, pointer, size);
}

}  // namespace gpumock::level_zero
