// Filling images, and the conversion of the colour to the image's format.
#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::image_fill {
namespace {

template <typename T>
Bytes channels(std::initializer_list<T> values) {
  return bytes_at(values.begin(), values.size() * sizeof(T));
}

class ClImageFill : public ImageTest {
 protected:
  cl_int fill(cl_mem image, const void* colour, const Triple& origin, const Triple& region) {
    return clEnqueueFillImage(queue, image, colour, origin.data(), region.data(), 0, nullptr,
                              done.out());
  }

  // Formats beyond the mandatory ones are checked where the driver has them.
  void expect_stored(const cl_image_format& format, const Bytes& colour, const Bytes& stored) {
    if (!supports(format)) return;
    const Memory image = own(create_image(plane.description, 0, nullptr, format));
    EXPECT_OK(fill(image, colour.data(), {}, plane.extent));
    EXPECT_EQ(pixels_of(image, {1, 1, 1}), stored)
        << "order 0x" << std::hex << format.image_channel_order << ", type 0x"
        << format.image_channel_data_type;
  }

  Event done;
};

TEST_F(ClImageFill, CoversOnlyTheRegionOfEveryType) {
  const cl_uint colour[] = {7, 7, 7, 7};
  for (const ImageShape& shape : image_shapes) {
    const Bytes pixels = counting(shape.size());
    const Memory image = image_of(shape, pixels);
    EXPECT_OK(fill(image, colour, shape.inner_origin, shape.inner_region));
    EXPECT_EQ(pixels_of(image, shape.extent),
              with_box(pixels, shape.at(shape.inner_origin), Bytes(shape.inner_size(), 7),
                       shape.inner_packed(), shape.inner_bytes()))
        << shape.name;
  }
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_FILL_IMAGE});
}

TEST_F(ClImageFill, ScalesAndClampsNormalisedChannels) {
  const Bytes colour = channels<float>({-2, 0.2F, 1, 3});
  expect_stored({CL_RGBA, CL_UNORM_INT8}, colour, channels<cl_uchar>({0, 51, 255, 255}));
  expect_stored({CL_RGBA, CL_UNORM_INT16}, colour, channels<cl_ushort>({0, 13107, 65535, 65535}));
  EXCEPT_ON(pocl, "truncates signed channels instead of rounding them") {
    const Bytes with_sign = channels<float>({-1, 0.25F, 1, 3});
    expect_stored({CL_RGBA, CL_SNORM_INT8}, with_sign, channels<cl_char>({-127, 32, 127, 127}));
    expect_stored({CL_RGBA, CL_SNORM_INT16}, with_sign,
                  channels<cl_short>({-32767, 8192, 32767, 32767}));
  }
}

TEST_F(ClImageFill, SaturatesIntegerChannels) {
  const Bytes with_sign = channels<cl_int>({-70000, -5, 300, 70000});
  expect_stored({CL_RGBA, CL_SIGNED_INT8}, with_sign, channels<cl_char>({-128, -5, 127, 127}));
  expect_stored({CL_RGBA, CL_SIGNED_INT16}, with_sign,
                channels<cl_short>({-32768, -5, 300, 32767}));
  expect_stored({CL_RGBA, CL_SIGNED_INT32}, with_sign, with_sign);
  const Bytes colour = channels<cl_uint>({0, 5, 300, 0x80000000});
  expect_stored({CL_RGBA, CL_UNSIGNED_INT8}, colour, channels<cl_uchar>({0, 5, 255, 255}));
  expect_stored({CL_RGBA, CL_UNSIGNED_INT16}, colour, channels<cl_ushort>({0, 5, 300, 65535}));
  expect_stored({CL_RGBA, CL_UNSIGNED_INT32}, colour, colour);
}

TEST_F(ClImageFill, ConvertsFloatingPointChannels) {
  const Bytes colour = channels<float>({0, -2.5F, 1, 65504});
  expect_stored({CL_RGBA, CL_FLOAT}, colour, colour);
  expect_stored({CL_RGBA, CL_HALF_FLOAT}, colour, channels<cl_half>({0, 0xC100, 0x3C00, 0x7BFF}));
}

TEST_F(ClImageFill, StoresChannelsInTheFormatsOrder) {
  const Bytes colour = channels<float>({0.2F, 0.4F, 0.6F, 0.8F});
  const std::uint8_t r = 51, g = 102, b = 153, a = 204;
  const std::pair<cl_channel_order, Bytes> orders[] = {
      {CL_BGRA, {b, g, r, a}},
      {CL_ARGB, {a, r, g, b}},
      {CL_ABGR, {a, b, g, r}},
      {CL_R, {r}},
      {CL_A, {a}},
      {CL_RG, {r, g}},
      {CL_RA, {r, a}},
      {CL_INTENSITY, {r}},
      {CL_LUMINANCE, {r}},
  };
  for (const auto& [order, stored] : orders) expect_stored({order, CL_UNORM_INT8}, colour, stored);
}

TEST_F(ClImageFill, RejectsBadArguments) {
  const Memory image = own(create_image(plane.description));
  const cl_uint colour[4] = {};
  EXPECT_BAD_VALUE(fill(image, nullptr, {}, plane.extent));
  EXPECT_OUT_OF_BOUNDS(fill(image, colour, {1, 0, 0}, plane.extent));
  EXCEPT_ON(nvidia, "calls a buffer in place of an image a bad value") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT,
                    fill(make_buffer(plane.size()), colour, {}, plane.extent));
  }

  const Context other = make_context();
  const Memory foreign = own(clCreateImage(other, 0, &rgba8, &plane.description, nullptr, &error));
  EXPECT_WRONG_CONTEXT(fill(foreign, colour, {}, plane.extent));
}

}  // namespace
}  // namespace gpumock::conformance::image_fill
