// Copies to, from and between images.
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/memory.hpp"

namespace gpumock::level_zero {
namespace {

struct ImagePart {
  Image* image;
  core::Place place;
  core::Extent extent;
};

// No region is the whole image.
Result<ImagePart> lookup_image_part(const CommandList& list, ze_image_handle_t handle,
                                    const Role& role, const ze_image_region_t* pointer) {
  Image& image = TRY(lookup<Image>(handle, role));
  check_same_context(image, image.context(), list, list.context());
  const core::Place whole = image.place();
  TRY(require_undestroyed(*whole.owner, "the image's memory"));
  if (!pointer) return ImagePart{&image, whole, image.shape().extent()};
  const auto& region = TRY(given(pointer, "the region"));
  const auto& bounds = image.shape().bounds;
  const size_t origin[] = {region.originX, region.originY, region.originZ};
  const size_t size[] = {region.width, region.height, region.depth};
  for (size_t axis = 0; axis < 3; ++axis) {
    REQUIRE_VALID(size[axis] > 0, "the region is {}x{}x{}, but no side may be 0", size[0], size[1],
                  size[2]);
    if (origin[axis] + size[axis] <= bounds[axis]) continue;
    return core::reject(
        Rule::out_of_bounds, ZE_RESULT_ERROR_INVALID_ARGUMENT,
        fmt::format("the region of {}x{}x{} at ({}, {}, {}) is not within {}, which is {}x{}x{}",
                    size[0], size[1], size[2], origin[0], origin[1], origin[2], image.describe(),
                    bounds[0], bounds[1], bounds[2]),
        {&image});
  }
  const size_t element = image.format().element_size;
  return ImagePart{&image,
                   whole.advanced(origin[0] * element + origin[1] * whole.row_pitch +
                                  origin[2] * whole.slice_pitch),
                   {size[0] * element, size[1], size[2]}};
}

// A pitch of 0 is a tight one. Each layer of a 1D array is a slice.
Result<core::Place> memory_beside(const CommandList& list, const ImagePart& part,
                                  const void* pointer, size_t row_pitch, size_t slice_pitch,
                                  const Role& role) {
  const core::Extent& extent = part.extent;
  if (part.image->shape().type == ZE_IMAGE_TYPE_1DARRAY && slice_pitch != 0)
    row_pitch = slice_pitch;
  if (row_pitch == 0) row_pitch = extent.width;
  if (slice_pitch == 0) slice_pitch = row_pitch * extent.height;
  return resolve_pitched(list, pointer, {extent, row_pitch, slice_pitch}, 0, role);
}

Result<> append_image_transfer(CommandList& list, core::Copy&& copy,
                               std::initializer_list<Image*> images, EventHandles events) {
  core::Command command{std::move(copy)};
  for (Image* image : images) {
    if (image->place().owner.get() != image) command.also_uses.emplace_back(image);
  }
  return append(list, core::make_work(core::WorkType::copy, std::move(command)), events);
}

}  // namespace

Result<> append_image_copy(CommandList& list, ze_image_handle_t destination,
                           ze_image_handle_t source, EventHandles events) {
  return append_image_copy_region(list, destination, source, nullptr, nullptr, events);
}

Result<> append_image_copy_region(CommandList& list, ze_image_handle_t destination,
                                  ze_image_handle_t source,
                                  const ze_image_region_t* destination_region,
                                  const ze_image_region_t* source_region, EventHandles events) {
  const ImagePart to = TRY(lookup_image_part(list, destination, "hDstImage", destination_region));
  const ImagePart from = TRY(lookup_image_part(list, source, "hSrcImage", source_region));
  REQUIRE_VALID(to.image->format().element_size == from.image->format().element_size,
                "the elements of hDstImage have {} bytes, but those of hSrcImage {}",
                to.image->format().element_size, from.image->format().element_size);
  REQUIRE_VALID(to.extent == from.extent,
                "the destination has {}x{}x{} bytes, but the source {}x{}x{}", to.extent.width,
                to.extent.height, to.extent.depth, from.extent.width, from.extent.height,
                from.extent.depth);
  REQUIRE(!core::regions_overlap(to.place, from.place, to.extent),
          ZE_RESULT_ERROR_OVERLAPPING_REGIONS, "the source and the destination overlap");
  return append_image_transfer(list, {to.place, from.place, to.extent}, {to.image, from.image},
                               events);
}

Result<> append_image_copy_to_memory(CommandList& list, void* destination, ze_image_handle_t source,
                                     const ze_image_region_t* region, EventHandles events) {
  return append_image_copy_to_pitched_memory(list, destination, source, region, 0, 0, events);
}

Result<> append_image_copy_from_memory(CommandList& list, ze_image_handle_t destination,
                                       const void* source, const ze_image_region_t* region,
                                       EventHandles events) {
  return append_image_copy_from_pitched_memory(list, destination, source, region, 0, 0, events);
}

Result<> append_image_copy_to_pitched_memory(CommandList& list, void* destination,
                                             ze_image_handle_t source,
                                             const ze_image_region_t* region, uint32_t row_pitch,
                                             uint32_t slice_pitch, EventHandles events) {
  const ImagePart from = TRY(lookup_image_part(list, source, "hSrcImage", region));
  core::Place to = TRY(memory_beside(list, from, destination, row_pitch, slice_pitch, "dstptr"));
  return append_image_transfer(list, {std::move(to), from.place, from.extent}, {from.image},
                               events);
}

Result<> append_image_copy_from_pitched_memory(CommandList& list, ze_image_handle_t destination,
                                               const void* source, const ze_image_region_t* region,
                                               uint32_t row_pitch, uint32_t slice_pitch,
                                               EventHandles events) {
  const ImagePart to = TRY(lookup_image_part(list, destination, "hDstImage", region));
  core::Place from = TRY(memory_beside(list, to, source, row_pitch, slice_pitch, "srcptr"));
  return append_image_transfer(list, {to.place, std::move(from), to.extent}, {to.image}, events);
}

}  // namespace gpumock::level_zero
