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

// A depth of 0 makes it a plane, whose slice pitch is ignored.
core::Extent extent_of(const ze_copy_region_t& region) {
  return {region.width, region.height, std::max(region.depth, 1U)};
}

Result<core::Place> region_for(const CommandList& list, const void* pointer,
                               const ze_copy_region_t& region, size_t row_pitch, size_t slice_pitch,
                               const Role& role) {
  if (region.depth == 0) slice_pitch = 0;
  const core::Extent extent = extent_of(region);
  REQUIRE_VALID(extent.height <= 1 || row_pitch >= extent.width,
                "the pitch of {} is {}, but its rows have {} bytes", role.text(), row_pitch,
                extent.width);
  const size_t plane = core::Place{.row_pitch = row_pitch}.span_of({extent.width, extent.height});
  REQUIRE_VALID(extent.depth == 1 || slice_pitch >= plane,
                "the slice pitch of {} is {}, but its slices span {} bytes", role.text(),
                slice_pitch, plane);
  const size_t origin = core::saturating_add(region.originX + region.originY * row_pitch,
                                             region.originZ * slice_pitch);
  const size_t span =
      core::Place{.row_pitch = row_pitch, .slice_pitch = slice_pitch}.span_of(extent);
  return TRY(place_for(list, pointer, core::saturating_add(origin, span), role))
      .advanced(origin)
      .pitched(row_pitch, slice_pitch);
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
  core::Place place = TRY(place_for(list, pointer, size, "ptr"));
  REQUIRE(std::has_single_bit(pattern_size) && pattern_size <= list.group().max_fill_pattern,
          ZE_RESULT_ERROR_INVALID_SIZE, "pattern_size is {}, but must be a power of two up to {}",
          pattern_size, list.group().max_fill_pattern);
  REQUIRE(size % pattern_size == 0, ZE_RESULT_ERROR_INVALID_SIZE,
          "size is {}, which is no multiple of pattern_size, {}", size, pattern_size);
  const auto bytes =
      TRY(given_array(static_cast<const std::byte*>(pattern), pattern_size, "pattern"));
  core::Fill fill{std::move(place), {size}, {bytes.begin(), bytes.end()}};
  return append(list, core::make_work(core::WorkType::fill, core::Command{std::move(fill)}),
                events);
}

Result<> append_memory_fill_with_parameters(ze_command_list_handle_t handle, void* pointer,
                                            const void* pattern, size_t pattern_size, size_t size,
                                            const void* next, ze_event_handle_t signal,
                                            uint32_t wait_count, ze_event_handle_t* waits) {
  TRY(require_no_extension(next));
  return append_memory_fill(TRY(lookup_open_list(handle)), pointer, pattern, pattern_size, size,
                            {signal, wait_count, waits});
}

// Hints change no result, so only their arguments matter.

Result<> append_memory_prefetch(ze_command_list_handle_t handle, const void* pointer, size_t size) {
  TRY(place_for(TRY(lookup_open_list(handle)), pointer, size, "ptr"));
  return {};
}

Result<> append_mem_advise(ze_command_list_handle_t handle, ze_device_handle_t device,
                           const void* pointer, size_t size, ze_memory_advice_t advice) {
  TRY(lookup_device_of(TRY(lookup_open_list(handle)).context(), device));
  TRY(require_at_most("advice", advice, last_memory_advice));
  return append_memory_prefetch(handle, pointer, size);
}

}  // namespace gpumock::level_zero
