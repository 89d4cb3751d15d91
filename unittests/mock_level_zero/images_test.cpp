#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroImages : public FakeTest {
 protected:
  // Four rows of four integers, which count from 0.
  static ze_image_handle_t counting_image(Rig& rig) {
    const ze_image_desc_t desc{
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .type = ZE_IMAGE_TYPE_2D,
        .format = {ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_SINT, ZE_IMAGE_FORMAT_SWIZZLE_R,
                   ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1},
        .width = 4,
        .height = 4,
        .depth = 1};
    ze_image_handle_t image = nullptr;
    EXPECT_OK(zeImageCreate(rig.context, rig.device, &desc, &image));
    rig.own(image, [image] { return zeImageDestroy(image); });
    const Integers values = counting_from(0);
    ze_command_list_handle_t list = rig.list();
    EXPECT_OK(zeCommandListAppendImageCopyFromMemory(list, image, values.data(), nullptr, nullptr,
                                                     0, nullptr));
    rig.run(list);
    return image;
  }
};

TEST_F(LevelZeroImages, ARegionComesBackPacked) {
  Rig rig;
  ze_image_handle_t image = counting_image(rig);
  Integers middle(4);
  ze_image_region_t region{1, 1, 0, 2, 2, 1};
  ze_command_list_handle_t list = rig.list();
  EXPECT_OK(zeCommandListAppendImageCopyToMemory(list, middle.data(), image, &region, nullptr, 0,
                                                 nullptr));
  region.originX = 3;
  EXPECT_RAISES("out-of-bounds", ERROR_INVALID_ARGUMENT,
                zeCommandListAppendImageCopyToMemory(list, middle.data(), image, &region, nullptr,
                                                     0, nullptr));
  rig.run(list);
  EXPECT_EQ(middle, (Integers{5, 6, 9, 10}));
}

TEST_F(LevelZeroImages, AKernelReadsThePixels) {
  NEEDS_SPIRV();
  Rig rig;
  ze_image_handle_t image = counting_image(rig);
  int* values = rig.host();
  ze_kernel_handle_t kernel = rig.kernel("transpose", rig.module(ZE_IMAGES_SPIRV));
  EXPECT_OK(zeKernelSetArgumentValue(kernel, 0, sizeof image, &image));
  EXPECT_OK(zeKernelSetArgumentValue(kernel, 1, sizeof values, &values));
  EXPECT_OK(zeKernelSetGroupSize(kernel, count, 1, 1));
  const ze_group_count_t groups{1, 1, 1};
  ze_command_list_handle_t list = rig.list();
  EXPECT_OK(zeCommandListAppendLaunchKernel(list, kernel, &groups, nullptr, 0, nullptr));
  rig.run(list);
  EXPECT_EQ(integers_at(values), (Integers{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
