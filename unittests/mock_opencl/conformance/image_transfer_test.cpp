// Reading, writing, copying and mapping images.
#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::image_transfer {
namespace {

class ClImageTransfer : public ImageTest {
 protected:
  cl_int read(cl_mem image, const Triple& origin, const Triple& region, std::size_t row_pitch = 0,
              std::size_t slice_pitch = 0) {
    return clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), row_pitch,
                              slice_pitch, host.data(), 0, nullptr, done.out());
  }
  cl_int write(cl_mem image, const Triple& origin, const Triple& region, std::size_t row_pitch = 0,
               std::size_t slice_pitch = 0) {
    return clEnqueueWriteImage(queue, image, CL_TRUE, origin.data(), region.data(), row_pitch,
                               slice_pitch, host.data(), 0, nullptr, done.out());
  }
  cl_int copy(cl_mem source, const Triple& from, cl_mem target, const Triple& to,
              const Triple& region) {
    return clEnqueueCopyImage(queue, source, target, from.data(), to.data(), region.data(), 0,
                              nullptr, done.out());
  }
  cl_int to_buffer(cl_mem image, const Triple& origin, const Triple& region,
                   std::size_t offset = 0) {
    return clEnqueueCopyImageToBuffer(queue, image, buffer, origin.data(), region.data(), offset, 0,
                                      nullptr, done.out());
  }
  cl_int from_buffer(cl_mem image, const Triple& origin, const Triple& region,
                     std::size_t offset = 0) {
    return clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin.data(), region.data(), 0,
                                      nullptr, done.out());
  }
  void* map(cl_mem image, cl_map_flags flags, const Triple& origin, const Triple& region) {
    return clEnqueueMapImage(queue, image, CL_TRUE, flags, origin.data(), region.data(),
                             &mapped.row_pitch, &mapped.slice_pitch, 0, nullptr, done.out(),
                             &error);
  }

  static bool copies_through_buffers(const ImageShape& shape) {
    return shape.description.image_type != CL_MEM_OBJECT_IMAGE1D_ARRAY ||
           !departs(nvidia, "rejects a copy between a buffer and lines of an array");
  }

  static constexpr Triple pixel{1, 1, 1};
  Bytes host = counting(1024, 100);
  Memory buffer = buffer_of(host);
  Placement mapped{};
  Event done;
};

TEST_F(ClImageTransfer, ReadsARegionOfEveryType) {
  for (const ImageShape& shape : image_shapes) {
    const Bytes pixels = counting(shape.size());
    const Bytes expected = with_box(host, shape.inner_packed(), pixels,
                                    shape.at(shape.inner_origin), shape.inner_bytes());
    EXPECT_OK(read(image_of(shape, pixels), shape.inner_origin, shape.inner_region));
    EXPECT_EQ(host, expected) << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_READ_IMAGE});
}

TEST_F(ClImageTransfer, WritesARegionOfEveryType) {
  for (const ImageShape& shape : image_shapes) {
    const Bytes pixels = counting(shape.size());
    const Memory image = image_of(shape, pixels);
    EXPECT_OK(write(image, shape.inner_origin, shape.inner_region));
    EXPECT_EQ(pixels_of(image, shape.extent), with_box(pixels, shape.at(shape.inner_origin), host,
                                                       shape.inner_packed(), shape.inner_bytes()))
        << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_WRITE_IMAGE});
}

TEST_F(ClImageTransfer, FollowsTheHostsPitches) {
  const Placement padded{{}, 20, 60};
  const Placement inner = volume.at(volume.inner_origin);
  const Bytes expected =
      with_box(counting(volume.size()), inner, host, padded, volume.inner_bytes());
  const Memory image = image_of(volume, counting(volume.size()));
  EXPECT_OK(write(image, volume.inner_origin, volume.inner_region, 20, 60));
  EXPECT_EQ(pixels_of(image, volume.extent), expected);

  host.assign(host.size(), 0);
  EXPECT_OK(read(image, volume.inner_origin, volume.inner_region, 20, 60));
  EXPECT_EQ(host, with_box(Bytes(host.size()), padded, expected, inner, volume.inner_bytes()));
}

TEST_F(ClImageTransfer, SpacesTheLinesOfAnArrayByTheSlicePitch) {
  SKIP_ON(pocl, "spaces them by the row pitch");
  const Bytes pixels = counting(lines.size());
  const Bytes expected =
      with_box(host, {{}, 48, 0}, pixels, lines.at(lines.inner_origin), lines.inner_bytes());
  EXPECT_OK(read(image_of(lines, pixels), lines.inner_origin, lines.inner_region, 16, 48));
  EXPECT_EQ(host, expected);
}

TEST_F(ClImageTransfer, CopiesARegionOfEveryType) {
  for (const ImageShape& shape : image_shapes) {
    const Bytes pixels = counting(shape.size());
    const Memory target = image_of(shape, pixels);
    EXPECT_OK(
        copy(image_of(shape, host), {1, 0, 0}, target, shape.inner_origin, shape.inner_region));
    EXPECT_EQ(pixels_of(target, shape.extent), with_box(pixels, shape.at(shape.inner_origin), host,
                                                        shape.at({1, 0, 0}), shape.inner_bytes()))
        << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_COPY_IMAGE});
}

TEST_F(ClImageTransfer, CopiesAPlaneIntoAVolume) {
  const Bytes pixels = counting(volume.size());
  const Memory target = image_of(volume, pixels);
  EXPECT_OK(copy(image_of(plane, host), {}, target, {0, 0, 2}, plane.extent));
  EXPECT_EQ(pixels_of(target, volume.extent),
            with_box(pixels, volume.at({0, 0, 2}), host, plane.at({}), {32, 4, 1}));
}

TEST_F(ClImageTransfer, CopiesWithinAnImageUnlessTheRegionsOverlap) {
  const Memory image = image_of(plane, host);
  EXPECT_OK(copy(image, {}, image, {4, 0, 0}, {4, 4, 1}));
  EXPECT_EQ(
      pixels_of(image, plane.extent),
      with_box(slice(host, 0, plane.size()), plane.at({4, 0, 0}), host, plane.at({}), {16, 4, 1}));
  EXPECT_REJECTED(CL_MEM_COPY_OVERLAP, copy(image, {}, image, {1, 1, 0}, {2, 2, 1}));
}

TEST_F(ClImageTransfer, CopyNeedsEqualFormats) {
  const Memory normalised =
      own(create_image(plane.description, 0, nullptr, {CL_RGBA, CL_UNORM_INT8}));
  EXPECT_REJECTED(CL_IMAGE_FORMAT_MISMATCH, copy(image_of(plane, host), {}, normalised, {}, pixel));
}

TEST_F(ClImageTransfer, CopiesEveryTypeFromABuffer) {
  for (const ImageShape& shape : image_shapes) {
    if (!copies_through_buffers(shape)) continue;
    const Bytes pixels = counting(shape.size());
    const Memory image = image_of(shape, pixels);
    EXPECT_OK(from_buffer(image, shape.inner_origin, shape.inner_region, 16));
    EXPECT_EQ(pixels_of(image, shape.extent),
              with_box(pixels, shape.at(shape.inner_origin), slice(host, 16, shape.inner_size()),
                       shape.inner_packed(), shape.inner_bytes()))
        << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_COPY_BUFFER_TO_IMAGE});
}

TEST_F(ClImageTransfer, CopiesEveryTypeToABuffer) {
  for (const ImageShape& shape : image_shapes) {
    if (!copies_through_buffers(shape)) continue;
    const Bytes pixels = counting(shape.size());
    EXPECT_OK(to_buffer(image_of(shape, pixels), shape.inner_origin, shape.inner_region, 16));
    Placement packed = shape.inner_packed();
    packed.origin[0] = 16;
    host = with_box(host, packed, pixels, shape.at(shape.inner_origin), shape.inner_bytes());
    EXPECT_EQ(contents_of(buffer), host) << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_COPY_IMAGE_TO_BUFFER});
}

TEST_F(ClImageTransfer, MapsARegionOfEveryType) {
  for (const ImageShape& shape : image_shapes) {
    SCOPED_TRACE(shape.name);
    const Bytes pixels = counting(shape.size());
    const Memory image = image_of(shape, pixels);
    auto* first = static_cast<std::uint8_t*>(
        map(image, CL_MAP_READ | CL_MAP_WRITE, shape.inner_origin, shape.inner_region));
    require_created(first);
    EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_MAP_IMAGE});
    const cl_image_desc& given = shape.description;
    EXPECT_EQ(mapped.slice_pitch != 0, given.image_depth + given.image_array_size != 0);
    if (given.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) mapped.row_pitch = mapped.slice_pitch;

    const Triple box = shape.inner_bytes();
    const Placement inner = shape.at(shape.inner_origin);
    Bytes seen;
    for (std::size_t layer = 0; layer < box[2]; ++layer) {
      for (std::size_t row = 0; row < box[1]; ++row) {
        std::uint8_t* start = first + layer * mapped.slice_pitch + row * mapped.row_pitch;
        seen.insert(seen.end(), start, start + box[0]);
        std::memset(start, 0, box[0]);
      }
    }
    const Bytes zeros(shape.inner_size());
    EXPECT_EQ(seen, with_box(zeros, shape.inner_packed(), pixels, inner, box));
    EXPECT_OK(clEnqueueUnmapMemObject(queue, image, first, NO_EVENTS));
    EXPECT_EQ(pixels_of(image, shape.extent),
              with_box(pixels, inner, zeros, shape.inner_packed(), box));
  }
}

TEST_F(ClImageTransfer, MapOfHostMemoryReturnsThatMemory) {
  const Memory image =
      own(create_image({CL_MEM_OBJECT_IMAGE2D, 8, 4, 0, 0, 48}, CL_MEM_USE_HOST_PTR, host.data()));
  void* first = map(image, CL_MAP_READ, {2, 1, 0}, pixel);
  EXPECT_EQ(first, &host[48 + 2 * rgba8_size]);
  EXPECT_EQ(mapped.row_pitch, 48U);
  EXPECT_OK(clEnqueueUnmapMemObject(queue, image, first, NO_EVENTS));
  EXPECT_OK(clFinish(queue));
}

TEST_F(ClImageTransfer, MapNeedsSomewhereToPutThePitches) {
  SKIP_ON(nvidia, "maps without them");
  const Memory image = image_of(volume, host);
  const auto map_into = [&](std::size_t* row_pitch, std::size_t* slice_pitch) {
    return clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, image_start.data(), pixel.data(),
                             row_pitch, slice_pitch, NO_EVENTS, &error);
  };
  EXPECT_BAD_VALUE(map_into(nullptr, &mapped.slice_pitch));
  EXPECT_BAD_VALUE(map_into(&mapped.row_pitch, nullptr));
}

TEST_F(ClImageTransfer, StaysInsideEveryDimension) {
  const Memory image = image_of(volume, host);
  const Memory other = image_of(volume, host);
  const Triple region{2, 2, 2};
  for (const Triple& origin : {Triple{7, 0, 0}, Triple{0, 3, 0}, Triple{0, 0, 2}}) {
    EXPECT_OUT_OF_BOUNDS(read(image, origin, region));
    EXPECT_OUT_OF_BOUNDS(write(image, origin, region));
    EXCEPT_ON(pocl, "does not check the bounds of image copies") {
      EXPECT_OUT_OF_BOUNDS(copy(image, origin, other, {}, region));
      EXPECT_OUT_OF_BOUNDS(copy(other, {}, image, origin, region));
      EXPECT_OUT_OF_BOUNDS(to_buffer(image, origin, region));
      EXPECT_OUT_OF_BOUNDS(from_buffer(image, origin, region));
    }
    EXPECT_OUT_OF_BOUNDS(map(image, CL_MAP_READ, origin, region));
  }
  EXPECT_OUT_OF_BOUNDS(to_buffer(image, {}, region, host.size() - 16));
  EXPECT_OUT_OF_BOUNDS(from_buffer(image, {}, region, host.size() - 16));
  EXPECT_OUT_OF_BOUNDS(read(image_of(plane, host), {0, 0, 1}, pixel));
}

TEST_F(ClImageTransfer, RejectsBadRegionsAndPointers) {
  const Memory image = image_of(plane, host);
  EXPECT_BAD_VALUE(read(image, {}, {1, 1, 0}));
  EXCEPT_ON(pocl | nvidia, "accepts an empty region or crashes on it") {
    EXPECT_BAD_VALUE(write(image, {}, {0, 1, 1}));
  }
  EXCEPT_ON(pocl, "does not check the host's pitches") {
    EXPECT_BAD_VALUE(read(image, {}, plane.extent, 28));
    EXPECT_BAD_VALUE(read(image, {}, plane.extent, 32, 128));
  }
  EXPECT_BAD_VALUE(clEnqueueReadImage(queue, image, CL_TRUE, image_start.data(), pixel.data(), 0, 0,
                                      nullptr, NO_EVENTS));
  EXCEPT_ON(nvidia, "crashes on a null origin or region") {
    EXPECT_BAD_VALUE(clEnqueueReadImage(queue, image, CL_TRUE, nullptr, pixel.data(), 0, 0,
                                        host.data(), NO_EVENTS));
    EXPECT_BAD_VALUE(clEnqueueWriteImage(queue, image, CL_TRUE, image_start.data(), nullptr, 0, 0,
                                         host.data(), NO_EVENTS));
  }
}

TEST_F(ClImageTransfer, RejectsImagesThatItMayNotUse) {
  const Memory closed = own(create_image(plane.description, CL_MEM_HOST_NO_ACCESS));
  EXPECT_REJECTED(CL_INVALID_OPERATION, read(closed, {}, pixel));
  EXPECT_REJECTED(CL_INVALID_OPERATION, write(closed, {}, pixel));
  EXPECT_REJECTED(CL_INVALID_OPERATION, map(closed, CL_MAP_READ, {}, pixel));
  EXCEPT_ON(nvidia, "crashes on a null image") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, read(nullptr, {}, pixel));
  }

  const Context other = make_context();
  const Memory foreign = own(clCreateImage(other, 0, &rgba8, &plane.description, nullptr, &error));
  EXPECT_WRONG_CONTEXT(read(foreign, {}, pixel));
  EXPECT_WRONG_CONTEXT(write(foreign, {}, pixel));
  EXPECT_WRONG_CONTEXT(copy(closed, {}, foreign, {}, pixel));
  EXPECT_WRONG_CONTEXT(to_buffer(foreign, {}, pixel));
  EXPECT_WRONG_CONTEXT(from_buffer(foreign, {}, pixel));
  EXPECT_WRONG_CONTEXT(map(foreign, CL_MAP_READ, {}, pixel));
}

}  // namespace
}  // namespace gpumock::conformance::image_transfer
