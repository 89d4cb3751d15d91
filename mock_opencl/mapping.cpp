// Mapping copies the region to the host, and unmapping copies it back if it could be written.
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/buffer.hpp"
#include "mock_opencl/image.hpp"
#include "mock_opencl/submission.hpp"

namespace gpumock::opencl {
namespace {

class MappingEntry : public core::Object {
 public:
  explicit MappingEntry(size_t bytes) : Object(mapping_kind) { set_bytes(bytes); }
};

core::Place within(const core::Place& whole, const Memory::Mapping& mapping) {
  return whole.advanced(mapping.offset).pitched(mapping.row_pitch, mapping.slice_pitch);
}

// Null if there is none. Of two at one address, the newer is unmapped first.
const Memory::Mapping* find_mapping(const Memory& memory, const void* pointer) {
  const auto found = std::ranges::find(memory.mappings.rbegin(), memory.mappings.rend(), pointer,
                                       &Memory::Mapping::pointer);
  return found == memory.mappings.rend() ? nullptr : &*found;
}

void forget_mapping(Memory& memory, const void* pointer) {
  if (const Memory::Mapping* mapping = find_mapping(memory, pointer)) {
    mapping->entry->release();
    memory.mappings.erase(memory.mappings.begin() + (mapping - memory.mappings.data()));
  }
}

// Mappings share one copy, so refreshing such a region would undo what the host has written.
bool is_within_writable_mapping(const Memory& memory, const Memory::Mapping& inner) {
  return std::ranges::any_of(memory.mappings, [&](const Memory::Mapping& outer) {
    if (!outer.writes || inner.offset < outer.offset) return false;
    const size_t distance = inner.offset - outer.offset;
    const size_t in_slice = outer.extent.depth > 1 ? distance % outer.slice_pitch : distance;
    const size_t slice = outer.extent.depth > 1 ? distance / outer.slice_pitch : 0;
    const size_t in_row = outer.extent.height > 1 ? in_slice % outer.row_pitch : in_slice;
    const size_t row = outer.extent.height > 1 ? in_slice / outer.row_pitch : 0;
    return core::fits_within(in_row, inner.extent.width, outer.extent.width) &&
           core::fits_within(row, inner.extent.height, outer.extent.height) &&
           core::fits_within(slice, inner.extent.depth, outer.extent.depth);
  });
}

Result<void*> map_region(Submission& submission, cl_command_type type, const Ref<Memory>& memory,
                         const core::Place& region, const core::Extent& extent, cl_map_flags flags,
                         cl_bool blocking) {
  TRY(check_map_flags(flags));
  const bool discards = has_any(flags, CL_MAP_WRITE_INVALIDATE_REGION);
  TRY(check_host_access(*memory, has_any(flags, CL_MAP_READ),
                        discards || has_any(flags, CL_MAP_WRITE)));
  Memory::Mapping mapping{.offset = region.offset - memory->place().offset,
                          .row_pitch = region.row_pitch,
                          .slice_pitch = region.slice_pitch,
                          .extent = extent,
                          .writes = flags != CL_MAP_READ};
  const core::Place host = within(memory->mapped_place(), mapping);
  mapping.pointer = host.bytes();

  core::Command command{.also_uses = {memory}};
  if (!discards && !memory->allocation() && !is_within_writable_mapping(*memory, mapping))
    command.action = core::Copy{host, region, extent};
  mapping.entry = new MappingEntry(extent.bytes());
  core::enter_ledger(*mapping.entry, mapping.pointer);
  memory->mappings.push_back(mapping);
  if (const Result<> submitted = submission.submit(type, std::move(command), blocking);
      !submitted.ok()) {
    forget_mapping(*memory, mapping.pointer);
    return submitted.failure();
  }
  return mapping.pointer;
}

}  // namespace

Result<void*> enqueue_map_buffer(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                 cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                                 const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(Submission::prepare(queue, wait_count, wait_list, event));
  Memory& buffer = TRY(lookup_buffer(submission.queue(), handle));
  REQUIRE(size > 0, CL_INVALID_VALUE, "size is 0");
  const core::Place region = TRY(buffer_range(buffer, offset, size));
  return map_region(submission, CL_COMMAND_MAP_BUFFER, &buffer, region, {size}, flags, blocking);
}

Result<void*> enqueue_map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                cl_map_flags flags, const size_t* origin, const size_t* region,
                                size_t* row_pitch, size_t* slice_pitch, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(Submission::prepare(queue, wait_count, wait_list, event));
  Image& image = TRY(lookup_image(submission.queue(), handle));
  const ImageRegion part = TRY(image.region_at(origin, region));
  const ImageShape shape = image.shape();
  REQUIRE(row_pitch, CL_INVALID_VALUE, "image_row_pitch is null");
  REQUIRE(slice_pitch || !shape.has_slices(), CL_INVALID_VALUE, "image_slice_pitch is null");
  void* pointer = TRY(map_region(submission, CL_COMMAND_MAP_IMAGE, &image, part.place, part.extent,
                                 flags, blocking));
  *row_pitch = shape.pitches.row;
  if (slice_pitch) *slice_pitch = shape.has_slices() ? shape.pitches.slice : 0;
  return pointer;
}

Result<> enqueue_unmap_mem_object(cl_command_queue queue, cl_mem handle, void* pointer,
                                  cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  auto submission = TRY(Submission::prepare(queue, wait_count, wait_list, event));
  Memory& memory = TRY(lookup_beside<Memory>(submission.queue(), handle, Memory::role));
  const Memory::Mapping* mapping = find_mapping(memory, pointer);
  REQUIRE(mapping, CL_INVALID_VALUE, "mapped_ptr is {}, which is no current mapping of {}", pointer,
          memory.describe());
  core::Command command{.also_uses = {&memory}};
  if (mapping->writes && !memory.allocation()) {
    core::Place host = within(memory.mapped_place(), *mapping);
    // The host may still write its own memory, or through another mapping of these bytes.
    host.is_private = memory.host_pointer() || memory.parent() || memory.mappings.size() > 1;
    command.action = core::Copy{within(memory.place(), *mapping), host, mapping->extent};
  }
  forget_mapping(memory, pointer);
  return submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, std::move(command));
}

}  // namespace gpumock::opencl
