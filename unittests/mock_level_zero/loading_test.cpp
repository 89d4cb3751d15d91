// Other threads go on while a module is built.
#include "unittests/mock_level_zero/support.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::level_zero::tests {

class LevelZeroLoading : public FakeTest, protected Rig {
 protected:
  ze_result_t create_watched(ze_module_format_t format, const std::string& bytes,
                             std::function<void()> call) {
    const WatchedImage image(bytes, std::move(call));
    const ze_module_desc_t desc{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                .format = format,
                                .inputSize = image.size(),
                                .pInputModule = reinterpret_cast<const uint8_t*>(image.data())};
    return zeModuleCreate(context, device, &desc, &made, nullptr);
  }

  ze_module_handle_t made = nullptr;
};

TEST_F(LevelZeroLoading, NeitherFormatKeepsAThreadWaiting) {
  NEEDS_SPIRV();
  const auto small_call = [&] { EXPECT_OK(zeContextGetStatus(context)); };
  EXPECT_OK(create_watched(ZE_MODULE_FORMAT_IL_SPIRV, padded_spirv(spirv_from(ZE_KERNELS_SPIRV)),
                           small_call));
  size_t bytes = 0;
  EXPECT_OK(zeModuleGetNativeBinary(made, &bytes, nullptr));
  std::string binary(bytes, 0);
  EXPECT_OK(zeModuleGetNativeBinary(made, &bytes, reinterpret_cast<uint8_t*>(binary.data())));
  EXPECT_OK(zeModuleDestroy(made));
  EXPECT_OK(create_watched(ZE_MODULE_FORMAT_NATIVE, binary, small_call));
  EXPECT_OK(zeModuleDestroy(made));
}

}  // namespace gpumock::level_zero::tests
