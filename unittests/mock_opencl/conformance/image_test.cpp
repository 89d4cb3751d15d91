// Creating images, their formats and their queries.
#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::image {
namespace {

using testing::ElementsAre;

using ClImage = ImageTest;

TEST_F(ClImage, OfEveryTypeDescribesItself) {
  for (const ImageShape& shape : image_shapes) {
    SCOPED_TRACE(shape.name);
    const cl_image_desc& given = shape.description;
    const Memory image = own(create_image(given, CL_MEM_READ_ONLY));
    const Info info{clGetImageInfo, image};
    EXPECT_EQ(info.bytes(CL_IMAGE_FORMAT), bytes_at(&rgba8, sizeof rgba8));
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_ELEMENT_SIZE), rgba8_size);
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_WIDTH), given.image_width);
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_HEIGHT), given.image_height);
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_DEPTH), given.image_depth);
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_ARRAY_SIZE), given.image_array_size);
    EXPECT_GE(info.get<std::size_t>(CL_IMAGE_ROW_PITCH), given.image_width * rgba8_size);
    EXPECT_EQ(info.get<std::size_t>(CL_IMAGE_SLICE_PITCH) != 0,
              given.image_depth + given.image_array_size != 0);
    EXPECT_EQ(info.get<cl_mem>(CL_IMAGE_BUFFER), nullptr);
    EXPECT_EQ(info.get<cl_uint>(CL_IMAGE_NUM_MIP_LEVELS), 0U);
    EXPECT_EQ(info.get<cl_uint>(CL_IMAGE_NUM_SAMPLES), 0U);

    const Info memory{clGetMemObjectInfo, image};
    EXPECT_EQ(memory.get<cl_mem_object_type>(CL_MEM_TYPE), given.image_type);
    EXPECT_EQ(memory.get<cl_mem_flags>(CL_MEM_FLAGS), cl_mem_flags{CL_MEM_READ_ONLY});
    EXPECT_GE(memory.get<std::size_t>(CL_MEM_SIZE), shape.size());
  }
}

TEST_F(ClImage, IgnoresDimensionsThatItsTypeLacks) {
  const Memory image = own(create_image({CL_MEM_OBJECT_IMAGE1D, 8, 5, 6, 7}));
  const Info info{clGetImageInfo, image};
  for (const cl_image_info name : {CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE}) {
    EXPECT_EQ(info.get<std::size_t>(name), 0U);
  }
}

TEST_F(ClImage, IsNotInterchangeableWithABuffer) {
  const Memory image = own(create_image(plane.description));
  const Memory buffer = make_buffer(plane.size());
  const cl_buffer_region region{0, 4};
  Bytes host(plane.size());
  Info{clGetImageInfo, image}.expect_bad_queries_rejected(CL_IMAGE_WIDTH);
  EXCEPT_ON(pocl, "answers image queries for a buffer") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    clGetImageInfo(buffer, CL_IMAGE_WIDTH, host.size(), host.data(), nullptr));
  }
  EXCEPT_ON(nvidia, "calls a buffer in place of an image a bad value") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    clEnqueueReadImage(queue, buffer, CL_TRUE, image_start.data(),
                                       plane.extent.data(), 0, 0, host.data(), NO_EVENTS));
  }
  EXCEPT_ON(pocl, "reads an image as a buffer") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, host.data(), NO_EVENTS));
  }
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                  clCreateSubBuffer(image, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error));
}

TEST_F(ClImage, TakesPaddedHostMemory) {
  SKIP_ON(nvidia, "misplaces the pixels of a padded 3D image");
  const Placement padded{{}, 48, 240};
  Bytes host = counting(padded.slice_pitch * 3);
  const Bytes expected = with_box(Bytes(volume.size()), volume.at({}), host, padded, {32, 4, 3});
  cl_image_desc description = volume.description;
  description.image_row_pitch = padded.row_pitch;
  description.image_slice_pitch = padded.slice_pitch;
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    EXPECT_EQ(pixels_of(own(create_image(description, flags, host.data())), volume.extent),
              expected);
  }
}

TEST_F(ClImage, OverABufferSharesItsBytes) {
  const Memory buffer = buffer_of(counting(line.size()));
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 8};
  description.buffer = buffer;
  const Memory image = own(create_image(description));
  EXPECT_EQ(Info(clGetImageInfo, image).get<cl_mem>(CL_IMAGE_BUFFER), buffer.get());
  EXPECT_EQ(Info(clGetMemObjectInfo, image).get<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT), buffer.get());
  EXPECT_EQ(pixels_of(image, line.extent), counting(line.size()));

  const Bytes pixels = counting(line.size(), 100);
  EXPECT_OK(clEnqueueWriteImage(queue, image, CL_TRUE, image_start.data(), line.extent.data(), 0, 0,
                                pixels.data(), NO_EVENTS));
  EXPECT_EQ(contents_of(buffer), pixels);

  const Triple pixel{1, 1, 1};
  EXCEPT_ON(pocl | nvidia, "does not reject a copy between an image and its own buffer") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    clEnqueueCopyImageToBuffer(queue, image, buffer, image_start.data(),
                                               pixel.data(), 16, NO_EVENTS));
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    clEnqueueCopyBufferToImage(queue, buffer, image, 16, image_start.data(),
                                               pixel.data(), NO_EVENTS));
  }
}

TEST_F(ClImage, OverABufferMustSuitIt) {
  SKIP_ON(pocl, "does not compare an image with its buffer");
  const Memory buffer = make_buffer(line.size(), CL_MEM_READ_ONLY);
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 8};
  EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR, create_image(description));
  description.buffer = buffer;
  EXCEPT_ON(nvidia, "does not compare an image's flags with its buffer's") {
    EXPECT_BAD_VALUE(create_image(description, CL_MEM_WRITE_ONLY));
    EXPECT_BAD_VALUE(create_image(description, CL_MEM_ALLOC_HOST_PTR));
  }
}

TEST_F(ClImage, ReturnsItsPropertiesAsGiven) {
  const cl_mem_properties none[] = {0};
  const cl_mem_properties unknown[] = {0x7FFF, 1, 0};
  const Memory image = own(
      clCreateImageWithProperties(context, none, 0, &rgba8, &plane.description, nullptr, &error));
  EXPECT_THAT(Info(clGetMemObjectInfo, image).list<cl_mem_properties>(CL_MEM_PROPERTIES),
              ElementsAre(0U));
  EXPECT_REJECTED(CL_INVALID_PROPERTY,
                  clCreateImageWithProperties(context, unknown, 0, &rgba8, &plane.description,
                                              nullptr, &error));
}

TEST_F(ClImage, RejectsBadFlagsAndHostPointers) {
  Bytes host(plane.size());
  EXPECT_BAD_VALUE(create_image(plane.description, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY));
  EXPECT_REJECTED(CL_INVALID_HOST_PTR, create_image(plane.description, CL_MEM_COPY_HOST_PTR));
  EXPECT_REJECTED(CL_INVALID_HOST_PTR, create_image(plane.description, 0, host.data()));
}

TEST_F(ClImage, RejectsBadFormats) {
  EXPECT_REJECTED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                  clCreateImage(context, 0, nullptr, &plane.description, nullptr, &error));
  for (const cl_image_format format : {cl_image_format{0x7FFF, CL_FLOAT},
                                       {CL_RGBA, 0x7FFF},
                                       {CL_RGBA, CL_UNORM_SHORT_565},
                                       {CL_BGRA, CL_FLOAT}}) {
    SCOPED_TRACE(format.image_channel_data_type);
    EXCEPT_ON(pocl | nvidia, "has other codes for invalid formats") {
      EXPECT_REJECTED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                      create_image(plane.description, 0, nullptr, format));
    }
  }
  const cl_image_format rare{CL_RGBx, CL_UNORM_SHORT_555};
  if (!supports(rare)) {
    EXCEPT_ON(pocl, "calls an unsupported format a bad operation") {
      EXPECT_REJECTED(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                      create_image(plane.description, 0, nullptr, rare));
    }
  }
}

TEST_F(ClImage, RejectsBadDescriptions) {
  Bytes host(1024);
  EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR,
                  clCreateImage(context, 0, &rgba8, nullptr, nullptr, &error));
  EXCEPT_ON(pocl, "calls a bad image type a bad value") {
    EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR, create_image({CL_MEM_OBJECT_BUFFER, 8, 4}));
  }
  EXCEPT_ON(pocl | nvidia, "accepts an empty image or calls it a bad buffer size") {
    EXPECT_REJECTED(CL_INVALID_IMAGE_SIZE, create_image({CL_MEM_OBJECT_IMAGE2D, 8, 0}));
  }
  // A pitch needs host memory, and must be a multiple of the pixel's size that holds a row.
  EXCEPT_ON(pocl | nvidia, "accepts a pitch without host memory") {
    EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR,
                    create_image({CL_MEM_OBJECT_IMAGE2D, 8, 4, 0, 0, 64}));
  }
  for (const std::size_t pitch : {28, 33}) {
    EXCEPT_ON(pocl | nvidia, "accepts bad pitches or has other codes for them") {
      EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR,
                      create_image({CL_MEM_OBJECT_IMAGE2D, 8, 4, 0, 0, pitch}, CL_MEM_COPY_HOST_PTR,
                                   host.data()));
    }
  }
  EXCEPT_ON(pocl | nvidia, "accepts bad pitches or has other codes for them") {
    EXPECT_REJECTED(CL_INVALID_IMAGE_DESCRIPTOR,
                    create_image({CL_MEM_OBJECT_IMAGE3D, 8, 4, 2, 0, 32, 96}, CL_MEM_COPY_HOST_PTR,
                                 host.data()));
  }
}

TEST_F(ClImage, RejectsDimensionsBeyondTheDevices) {
  SKIP_ON(pocl | nvidia, "accepts oversized images or has another code for them");
  const auto beyond = [&](cl_device_info limit) { return device_value<std::size_t>(limit) + 1; };
  const cl_image_desc too_large[] = {
      {CL_MEM_OBJECT_IMAGE1D, beyond(CL_DEVICE_IMAGE2D_MAX_WIDTH)},
      {CL_MEM_OBJECT_IMAGE2D, beyond(CL_DEVICE_IMAGE2D_MAX_WIDTH), 1},
      {CL_MEM_OBJECT_IMAGE2D, 1, beyond(CL_DEVICE_IMAGE2D_MAX_HEIGHT)},
      {CL_MEM_OBJECT_IMAGE3D, beyond(CL_DEVICE_IMAGE3D_MAX_WIDTH), 1, 2},
      {CL_MEM_OBJECT_IMAGE3D, 1, 1, beyond(CL_DEVICE_IMAGE3D_MAX_DEPTH)},
      {CL_MEM_OBJECT_IMAGE2D_ARRAY, 1, 1, 0, beyond(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)},
  };
  for (const cl_image_desc& description : too_large) {
    SCOPED_TRACE(&description - too_large);
    EXPECT_REJECTED(CL_INVALID_IMAGE_SIZE, create_image(description));
  }
}

TEST_F(ClImage, SupportsTheMandatoryFormats) {
  for (const ImageShape& shape : image_shapes) {
    SCOPED_TRACE(shape.name);
    for (const cl_channel_type type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32,
          CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT}) {
      EXPECT_TRUE(supports({CL_RGBA, type}, shape.description.image_type)) << type;
    }
    EXPECT_TRUE(supports({CL_BGRA, CL_UNORM_INT8}, shape.description.image_type));
  }
}

TEST_F(ClImage, CanBeMadeInEveryListedFormat) {
  for (const cl_image_format& format : formats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D)) {
    SCOPED_TRACE(testing::Message()
                 << format.image_channel_order << " of " << format.image_channel_data_type);
    const Memory image = own(create_image(plane.description, CL_MEM_READ_ONLY, nullptr, format));
    EXPECT_EQ(Info(clGetImageInfo, image).bytes(CL_IMAGE_FORMAT), bytes_at(&format, sizeof format));
  }
}

TEST_F(ClImage, FormatListFillsOnlyTheRoomItIsGiven) {
  cl_image_format room[2] = {};
  cl_uint count = 0;
  EXPECT_OK(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 1, room,
                                       &count));
  EXPECT_GT(count, 1U);
  EXPECT_NE(room[0].image_channel_order, 0U);
  EXPECT_EQ(room[1].image_channel_order, 0U);
  EXPECT_BAD_VALUE(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0,
                                              room, &count));
  EXPECT_BAD_VALUE(
      clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_BUFFER, 1, room, &count));
  EXCEPT_ON(pocl, "ignores unknown flags") {
    EXPECT_BAD_VALUE(
        clGetSupportedImageFormats(context, 1 << 20, CL_MEM_OBJECT_IMAGE2D, 1, room, &count));
  }
}

}  // namespace
}  // namespace gpumock::conformance::image
