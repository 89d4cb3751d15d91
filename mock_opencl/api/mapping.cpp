// Mapping copies the region to the host, and unmapping copies it back if it could be written.

#include "core/report/current_call.hpp"
#include "core/sim/host_pages.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/buffer.hpp"
#include "mock_opencl/api/image.hpp"
#include "mock_opencl/api/memory.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {
namespace {

class MappingEntry : public core::Object {
 public:
  explicit MappingEntry(size_t bytes) : Object(mapping_kind) { set_bytes(bytes); }
};

core::Place within(const core::Place& whole, const Mapping& mapping) {
  return whole.advanced(mapping.offset).pitched(mapping.shape.row_pitch, mapping.shape.slice_pitch);
}

void end_mapping(Memory& memory, const Mapping& mapping) {
  memory.mappings.remove(mapping);
  if (core::Allocation* view = memory.mapped_allocation()) core::host_pages().on_unmap(*view);
}

Result<void*> map_region(Submission& submission, cl_command_type type, const Ref<Memory>& memory,
                         const core::Place& region, const core::Extent& extent, cl_map_flags flags,
                         cl_bool blocking) {
  TRY(check_map_flags(flags));
  const bool discards = has_any(flags, CL_MAP_WRITE_INVALIDATE_REGION);
  TRY(check_host_access(*memory, has_any(flags, CL_MAP_READ),
                        discards || has_any(flags, CL_MAP_WRITE)));
  Mapping mapping{.offset = region.offset - memory->place().offset,
                  .shape = region.shape(extent),
                  .writes = flags != CL_MAP_READ};
  const core::Place host = within(memory->mapped_place(), mapping);
  mapping.pointer = host.bytes();

  core::Command command{.also_uses = {memory}};
  // Mappings share one copy, so refreshing part of a writable one would undo what the host wrote.
  if (!discards && !memory->allocation() && !memory->mappings.has_writable_around(mapping))
    command.action = core::Copy{host, region, extent, /*is_fetch=*/flags != CL_MAP_WRITE};
  // Its finding comes with the submission.
  if (memory->has_lost_host_memory()) command.action = core::Marker{};
  if (mapping.writes)
    mapping.written = new core::MappedRange(memory, region.access(extent, core::AccessKind::write));
  command.mapping = {core::MappingChange::Kind::map, mapping.written};
  if (core::Allocation* view = memory->mapped_allocation()) core::host_pages().on_map(*view);
  mapping.entry = new MappingEntry(extent.bytes());
  core::enter_ledger(*mapping.entry, mapping.pointer);
  memory->mappings.add(mapping);
  if (const Result<> submitted = submission.submit(type, std::move(command), blocking);
      !submitted.ok()) {
    if (mapping.entry->is_live()) end_mapping(*memory, mapping);
    if (mapping.written) mapping.written->close();
    return submitted.failure();
  }
  return mapping.pointer;
}

}  // namespace

Result<void*> enqueue_map_buffer(Submission& submission, cl_mem handle, cl_bool blocking,
                                 cl_map_flags flags, size_t offset, size_t size) {
  Memory& buffer = TRY(lookup_buffer(submission.queue(), handle));
  REQUIRE(size > 0, CL_INVALID_VALUE, "size is 0");
  const core::Place region = TRY(buffer_range(buffer, offset, size));
  return map_region(submission, CL_COMMAND_MAP_BUFFER, &buffer, region, {size}, flags, blocking);
}

Result<void*> enqueue_map_image(Submission& submission, cl_mem handle, cl_bool blocking,
                                cl_map_flags flags, const size_t* origin, const size_t* region,
                                size_t* row_pitch, size_t* slice_pitch) {
  Image& image = TRY(lookup_image(submission.queue(), handle));
  const ImageRegion part = TRY(region_of(image, origin, region));
  const ImageShape shape = image.shape();
  REQUIRE(row_pitch, CL_INVALID_VALUE, "image_row_pitch is null");
  REQUIRE(slice_pitch || !shape.has_slices(), CL_INVALID_VALUE, "image_slice_pitch is null");
  void* pointer = TRY(map_region(submission, CL_COMMAND_MAP_IMAGE, &image, part.place, part.extent,
                                 flags, blocking));
  *row_pitch = shape.pitches.row;
  if (slice_pitch) *slice_pitch = shape.has_slices() ? shape.pitches.slice : 0;
  return pointer;
}

Result<> enqueue_unmap_mem_object(Submission& submission, cl_mem handle, void* pointer) {
  Memory& memory = TRY(lookup_beside<Memory>(submission.queue(), handle, Memory::role));
  const Mapping* mapping = memory.mappings.find(pointer);
  REQUIRE(mapping, CL_INVALID_VALUE, "mapped_ptr is {}, which is no current mapping of {}", pointer,
          memory.describe());
  core::Command command{.also_uses = {&memory},
                        .mapping = {core::MappingChange::Kind::unmap, mapping->written}};
  if (mapping->writes && !memory.allocation() && !memory.has_lost_host_memory()) {
    core::Place host = within(memory.mapped_place(), *mapping);
    // The host may still write its own memory, or through another mapping of these bytes.
    host.is_private = memory.host_pointer() || memory.parent() || memory.mappings.size() > 1;
    command.action = core::Copy{within(memory.place(), *mapping), host, mapping->shape.extent};
  }
  memory.idle_unmap = mapping->writes ? core::no_site : core::current_site();
  end_mapping(memory, *mapping);
  return submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, std::move(command));
}

}  // namespace gpumock::opencl
