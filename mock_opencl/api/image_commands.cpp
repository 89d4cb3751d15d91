// Reads, writes, copies and fills of images.

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/buffer.hpp"
#include "mock_opencl/api/host_transfer.hpp"
#include "mock_opencl/api/image.hpp"
#include "mock_opencl/image_format.hpp"

namespace gpumock::opencl {
namespace {

Result<> transfer_image(Submission& submission, const HostTransfer& transfer, cl_mem handle,
                        const size_t* origin, const size_t* region, Pitches host_pitches) {
  Image& image = TRY(lookup_image(submission.queue(), handle));
  const ImageShape& shape = image.shape();
  const ImageRegion part = TRY(region_of(image, origin, region));
  REQUIRE(host_pitches.slice == 0 || shape.has_slices(), CL_INVALID_VALUE,
          "the slice pitch is {}, but must be 0 for a 1D or 2D image", host_pitches.slice);
  host_pitches = TRY(resolve_pitches(shape, part.extent, host_pitches, CL_INVALID_VALUE));
  return transfer.submit(submission, image, part.place, shape.lay_out({}, host_pitches),
                         part.extent);
}

// The copy from the image to the buffer, where its rows lie tightly packed.
Result<core::Copy> pack_into_buffer(Image& image, const size_t* origin, const size_t* region,
                                    Memory& buffer, size_t offset) {
  REQUIRE(image.parent() != &buffer, CL_INVALID_MEM_OBJECT, "{} was made from this very buffer",
          image.describe());
  const auto [place, extent] = TRY(region_of(image, origin, region));
  const core::Place packed = TRY(buffer_range(buffer, offset, extent.bytes()));
  return core::Copy{packed.pitched(extent.width, extent.width * extent.height), place, extent};
}

}  // namespace

Result<> enqueue_read_image(Submission& submission, cl_mem image, cl_bool blocking,
                            const size_t* origin, const size_t* region, size_t row_pitch,
                            size_t slice_pitch, void* pointer) {
  return transfer_image(submission, {CL_COMMAND_READ_IMAGE, Direction::to_host, blocking, pointer},
                        image, origin, region, {row_pitch, slice_pitch});
}

Result<> enqueue_write_image(Submission& submission, cl_mem image, cl_bool blocking,
                             const size_t* origin, const size_t* region, size_t row_pitch,
                             size_t slice_pitch, const void* pointer) {
  return transfer_image(submission,
                        {CL_COMMAND_WRITE_IMAGE, Direction::to_device, blocking, pointer}, image,
                        origin, region, {row_pitch, slice_pitch});
}

Result<> enqueue_copy_image(Submission& submission, cl_mem source_handle, cl_mem destination_handle,
                            const size_t* source_origin, const size_t* destination_origin,
                            const size_t* region) {
  Image& source = TRY(lookup_image(submission.queue(), source_handle, "src_image"));
  Image& destination = TRY(lookup_image(submission.queue(), destination_handle, "dst_image"));
  REQUIRE(same_format(source.shape().format, destination.shape().format), CL_IMAGE_FORMAT_MISMATCH,
          "{} and {} have different formats", source.describe(), destination.describe());
  const ImageRegion from = TRY(region_of(source, source_origin, region));
  const ImageRegion to = TRY(region_of(destination, destination_origin, region));
  core::Copy copy{to.place, from.place, from.extent};
  TRY(require_disjoint(copy));
  return submission.submit(CL_COMMAND_COPY_IMAGE, {std::move(copy)});
}

Result<> enqueue_copy_image_to_buffer(Submission& submission, cl_mem image_handle,
                                      cl_mem buffer_handle, const size_t* origin,
                                      const size_t* region, size_t offset) {
  Image& image = TRY(lookup_image(submission.queue(), image_handle, "src_image"));
  Memory& buffer = TRY(lookup_buffer(submission.queue(), buffer_handle, "dst_buffer"));
  return submission.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                           {TRY(pack_into_buffer(image, origin, region, buffer, offset))});
}

Result<> enqueue_copy_buffer_to_image(Submission& submission, cl_mem buffer_handle,
                                      cl_mem image_handle, size_t offset, const size_t* origin,
                                      const size_t* region) {
  Memory& buffer = TRY(lookup_buffer(submission.queue(), buffer_handle, "src_buffer"));
  Image& image = TRY(lookup_image(submission.queue(), image_handle, "dst_image"));
  core::Copy copy = TRY(pack_into_buffer(image, origin, region, buffer, offset));
  std::swap(copy.source, copy.destination);
  return submission.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE, {std::move(copy)});
}

Result<> enqueue_fill_image(Submission& submission, cl_mem handle, const void* color,
                            const size_t* origin, const size_t* region) {
  Image& image = TRY(lookup_image(submission.queue(), handle));
  TRY(core::require_host_range(color, sizeof(cl_float4), CL_INVALID_VALUE, "fill_color"));
  const ImageRegion part = TRY(region_of(image, origin, region));
  core::Color given;
  std::memcpy(given.data(), color, sizeof given);
  std::vector<std::byte> element(image.shape().element_size);
  image.layout().format.encode(given, element.data());
  return submission.submit(CL_COMMAND_FILL_IMAGE,
                           {core::Fill{part.place, part.extent, std::move(element)}});
}

}  // namespace gpumock::opencl
