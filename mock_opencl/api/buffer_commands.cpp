// Reads, writes, copies and fills of buffers.
#include <bit>

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/buffer.hpp"
#include "mock_opencl/api/host_transfer.hpp"

namespace gpumock::opencl {
namespace {

using core::saturating_add;
using core::saturating_multiply;

constexpr size_t largest_fill_pattern = 128;

// One side of a rectangular transfer.
struct Rectangle {
  const size_t* origin;
  size_t row_pitch;
  size_t slice_pitch;
};

Result<core::Extent> read_rectangle_extent(const size_t* region) {
  TRY(core::host_array(region, 3, CL_INVALID_VALUE, "region"));
  const core::Extent extent{region[0], region[1], region[2]};
  REQUIRE(!extent.empty(), CL_INVALID_VALUE, "region is {} x {} x {}", region[0], region[1],
          region[2]);
  return extent;
}

// A place with no memory yet: the offset of the origin, and the pitches with their defaults.
Result<core::Place> lay_out(const Rectangle& rectangle, const core::Extent& extent,
                            const char* origin_name) {
  const auto origin = TRY(core::host_array(rectangle.origin, 3, CL_INVALID_VALUE, origin_name));
  const size_t row = rectangle.row_pitch != 0 ? rectangle.row_pitch : extent.width;
  const size_t least_slice = saturating_multiply(row, extent.height);
  const size_t slice = rectangle.slice_pitch != 0 ? rectangle.slice_pitch : least_slice;
  REQUIRE(row >= extent.width, CL_INVALID_VALUE, "a row pitch is {}, but a row has {} bytes", row,
          extent.width);
  REQUIRE(rectangle.slice_pitch == 0 || (slice >= least_slice && slice % row == 0),
          CL_INVALID_VALUE, "a slice pitch is {}, but must be a multiple of {} and at least {}",
          slice, row, least_slice);
  const size_t offset = saturating_add(
      saturating_add(saturating_multiply(origin[2], slice), saturating_multiply(origin[1], row)),
      origin[0]);
  return core::Place{.offset = offset, .row_pitch = row, .slice_pitch = slice};
}

Result<core::Place> buffer_rectangle(Memory& buffer, const Rectangle& rectangle,
                                     const core::Extent& extent, const char* origin_name) {
  const core::Place layout = TRY(lay_out(rectangle, extent, origin_name));
  return TRY(buffer_range(buffer, layout.offset, layout.span_of(extent)))
      .pitched(layout.row_pitch, layout.slice_pitch);
}

Result<> transfer_range(Submission& submission, const HostTransfer& transfer, cl_mem handle,
                        size_t offset, size_t size) {
  Memory& buffer = TRY(lookup_buffer(submission.queue(), handle));
  return transfer.submit(submission, buffer, TRY(buffer_range(buffer, offset, size)), {}, {size});
}

Result<> transfer_rectangle(Submission& submission, const HostTransfer& transfer, cl_mem handle,
                            const Rectangle& in_buffer, const Rectangle& on_host,
                            const size_t* region) {
  Memory& buffer = TRY(lookup_buffer(submission.queue(), handle));
  const core::Extent extent = TRY(read_rectangle_extent(region));
  const core::Place host_layout = TRY(lay_out(on_host, extent, "host_origin"));
  const core::Place device = TRY(buffer_rectangle(buffer, in_buffer, extent, "buffer_origin"));
  return transfer.submit(submission, buffer, device, host_layout, extent);
}

}  // namespace

Result<std::vector<std::byte>> read_fill_pattern(const void* pattern, size_t pattern_size,
                                                 std::uintptr_t start, size_t size) {
  REQUIRE(std::has_single_bit(pattern_size) && pattern_size <= largest_fill_pattern,
          CL_INVALID_VALUE, "pattern_size is {}, but must be a power of two up to {}", pattern_size,
          largest_fill_pattern);
  REQUIRE(start % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the start ({:#x}) and the size ({}) must be multiples of pattern_size ({})", start, size,
          pattern_size);
  const auto bytes = TRY(core::host_array(static_cast<const std::byte*>(pattern), pattern_size,
                                          CL_INVALID_VALUE, "pattern"));
  return std::vector(bytes.begin(), bytes.end());
}

Result<> require_disjoint(const core::Copy& copy) {
  REQUIRE(!core::regions_overlap(copy.destination, copy.source, copy.extent), CL_MEM_COPY_OVERLAP,
          "the source and the destination overlap");
  return {};
}

Result<> enqueue_read_buffer(Submission& submission, cl_mem buffer, cl_bool blocking, size_t offset,
                             size_t size, void* pointer) {
  return transfer_range(submission, {CL_COMMAND_READ_BUFFER, Direction::to_host, blocking, pointer},
                        buffer, offset, size);
}

Result<> enqueue_write_buffer(Submission& submission, cl_mem buffer, cl_bool blocking,
                              size_t offset, size_t size, const void* pointer) {
  return transfer_range(submission,
                        {CL_COMMAND_WRITE_BUFFER, Direction::to_device, blocking, pointer}, buffer,
                        offset, size);
}

Result<> enqueue_read_buffer_rect(Submission& submission, cl_mem buffer, cl_bool blocking,
                                  const size_t* buffer_origin, const size_t* host_origin,
                                  const size_t* region, size_t buffer_row_pitch,
                                  size_t buffer_slice_pitch, size_t host_row_pitch,
                                  size_t host_slice_pitch, void* pointer) {
  return transfer_rectangle(submission,
                            {CL_COMMAND_READ_BUFFER_RECT, Direction::to_host, blocking, pointer},
                            buffer, {buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                            {host_origin, host_row_pitch, host_slice_pitch}, region);
}

Result<> enqueue_write_buffer_rect(Submission& submission, cl_mem buffer, cl_bool blocking,
                                   const size_t* buffer_origin, const size_t* host_origin,
                                   const size_t* region, size_t buffer_row_pitch,
                                   size_t buffer_slice_pitch, size_t host_row_pitch,
                                   size_t host_slice_pitch, const void* pointer) {
  return transfer_rectangle(submission,
                            {CL_COMMAND_WRITE_BUFFER_RECT, Direction::to_device, blocking, pointer},
                            buffer, {buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                            {host_origin, host_row_pitch, host_slice_pitch}, region);
}

Result<> enqueue_copy_buffer(Submission& submission, cl_mem source_handle,
                             cl_mem destination_handle, size_t source_offset,
                             size_t destination_offset, size_t size) {
  Memory& source = TRY(lookup_buffer(submission.queue(), source_handle, "src_buffer"));
  Memory& destination = TRY(lookup_buffer(submission.queue(), destination_handle, "dst_buffer"));
  core::Copy copy{.extent = {size}};
  copy.source = TRY(buffer_range(source, source_offset, size));
  copy.destination = TRY(buffer_range(destination, destination_offset, size));
  TRY(require_disjoint(copy));
  return submission.submit(CL_COMMAND_COPY_BUFFER, {std::move(copy)});
}

Result<> enqueue_copy_buffer_rect(Submission& submission, cl_mem source_handle,
                                  cl_mem destination_handle, const size_t* source_origin,
                                  const size_t* destination_origin, const size_t* region,
                                  size_t source_row_pitch, size_t source_slice_pitch,
                                  size_t destination_row_pitch, size_t destination_slice_pitch) {
  const Rectangle from{source_origin, source_row_pitch, source_slice_pitch};
  const Rectangle to{destination_origin, destination_row_pitch, destination_slice_pitch};
  Memory& source = TRY(lookup_buffer(submission.queue(), source_handle, "src_buffer"));
  Memory& destination = TRY(lookup_buffer(submission.queue(), destination_handle, "dst_buffer"));
  core::Copy copy;
  copy.extent = TRY(read_rectangle_extent(region));
  copy.source = TRY(buffer_rectangle(source, from, copy.extent, "src_origin"));
  copy.destination = TRY(buffer_rectangle(destination, to, copy.extent, "dst_origin"));
  REQUIRE(&source != &destination || copy.source.row_pitch == copy.destination.row_pitch ||
              copy.source.slice_pitch == copy.destination.slice_pitch,
          CL_INVALID_VALUE, "a copy within one buffer has different row and slice pitches");
  TRY(require_disjoint(copy));
  return submission.submit(CL_COMMAND_COPY_BUFFER_RECT, {std::move(copy)});
}

Result<> enqueue_fill_buffer(Submission& submission, cl_mem handle, const void* pattern,
                             size_t pattern_size, size_t offset, size_t size) {
  Memory& buffer = TRY(lookup_buffer(submission.queue(), handle));
  core::Fill fill{.extent = {size}};
  fill.destination = TRY(buffer_range(buffer, offset, size));
  fill.pattern = TRY(read_fill_pattern(pattern, pattern_size, offset, size));
  return submission.submit(CL_COMMAND_FILL_BUFFER, {std::move(fill)});
}

}  // namespace gpumock::opencl
