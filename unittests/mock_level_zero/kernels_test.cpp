// Modules, kernels and launches.
#include <gpumock/launches.hpp>

#include "test_locations.hpp"
#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

using Bytes = std::vector<uint8_t>;

class LevelZeroKernels : public FakeTest {
 protected:
  void SetUp() override { NEEDS_SPIRV(); }

  // Keeps the module and the text of its log.
  ze_result_t build(const Bytes& bytes, ze_module_format_t format = ZE_MODULE_FORMAT_IL_SPIRV,
                    const void* next = nullptr) {
    const ze_module_desc_t desc{ZE_STRUCTURE_TYPE_MODULE_DESC, next, format, bytes.size(),
                                bytes.data()};
    ze_module_build_log_handle_t log = nullptr;
    const ze_result_t result =
        zeModuleCreate(rig.context, rig.device, &desc, &module, log_output(log));
    if (result == ZE_RESULT_SUCCESS) {
      rig.own(module, [made = module] { return zeModuleDestroy(made); });
    }
    take_log(log);
    return result;
  }

  // The older loader does not wrap the log of a failure, and then crashes on it.
  static bool gives_logs() { return has_new_loader() || !wraps_handles(); }
  static ze_module_build_log_handle_t* log_output(ze_module_build_log_handle_t& log) {
    return gives_logs() ? &log : nullptr;
  }
  void expect_log_to_have(const char* part) const {
    EXPECT_TRUE(!gives_logs() || log_text.find(part) != std::string::npos) << log_text;
  }

  void take_log(ze_module_build_log_handle_t log) {
    log_text.clear();
    if (!log) return;
    size_t length = 0;
    EXPECT_OK(zeModuleBuildLogGetString(log, &length, nullptr));
    log_text.resize(length - 1);
    EXPECT_OK(zeModuleBuildLogGetString(log, &length, log_text.data()));
    EXPECT_OK(zeModuleBuildLogDestroy(log));
  }

  Strings kernel_names() const {
    const char* names[8]{};
    uint32_t found = 8;
    EXPECT_OK(zeModuleGetKernelNames(module, &found, names));
    return {names, names + found};
  }

  Rig rig;
  ze_module_handle_t module = nullptr;
  std::string log_text;
};

TEST_F(LevelZeroKernels, MalformedSpirvIsABuildErrorWithALog) {
  const Bytes whole = spirv_from(ZE_KERNELS_SPIRV);
  for (const Bytes& bytes : {Bytes{1}, Bytes(64, 0x55), Bytes(whole.begin(), whole.begin() + 22),
                             Bytes(whole.begin(), whole.begin() + 200)}) {
    EXPECT_REFUSED(MODULE_BUILD_FAILURE, build(bytes));
    expect_log_to_have("error: invalid SPIR-V");
  }
  EXPECT_OK(build(whole));
  EXPECT_EQ(log_text, "");
  EXPECT_EQ(kernel_names(), (Strings{"scale", "mix", "tiled"}));
}

TEST_F(LevelZeroKernels, ModulesCheckTheirArguments) {
  const uint8_t byte = 0;
  ze_module_desc_t desc{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_IL_SPIRV, 1};
  const auto create = [&] {
    return zeModuleCreate(rig.context, rig.device, &desc, &module, nullptr);
  };
  EXPECT_REFUSED(INVALID_NULL_POINTER, create());
  desc.pInputModule = &byte;
  desc.inputSize = 0;
  EXPECT_REFUSED(INVALID_SIZE, create());
  desc.format = ze_module_format_t(2);
  EXPECT_REFUSED(INVALID_ENUMERATION, create());

  module = rig.module();
  ze_kernel_handle_t kernel = nullptr;
  const auto create_kernel = [&](const char* name, ze_kernel_flags_t flags) {
    const ze_kernel_desc_t kernel_desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, flags, name};
    return zeKernelCreate(module, &kernel_desc, &kernel);
  };
  EXPECT_REFUSED(INVALID_KERNEL_NAME, create_kernel("twice", 0));
  EXPECT_REFUSED(INVALID_NULL_POINTER, create_kernel(nullptr, 0));
  EXPECT_REFUSED(INVALID_ENUMERATION, create_kernel("scale", 4));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeModuleGetKernelNames(module, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeModuleGetNativeBinary(module, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeModuleGetProperties(module, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeModuleGetGlobalPointer(module, nullptr, nullptr, nullptr));
}

TEST_F(LevelZeroKernels, ANativeBinaryLoadsAgain) {
  size_t length = 0;
  EXPECT_OK(zeModuleGetNativeBinary(rig.module(), &length, nullptr));
  Bytes binary(length);
  EXPECT_OK(zeModuleGetNativeBinary(rig.module(), &length, binary.data()));
  EXPECT_OK(build(binary, ZE_MODULE_FORMAT_NATIVE));
  EXPECT_EQ(kernel_names().size(), 3U);
  binary.pop_back();
  EXPECT_REFUSED(INVALID_NATIVE_BINARY, build(binary, ZE_MODULE_FORMAT_NATIVE));
  EXPECT_REFUSED(INVALID_NATIVE_BINARY,
                 build(spirv_from(ZE_KERNELS_SPIRV), ZE_MODULE_FORMAT_NATIVE));
}

TEST_F(LevelZeroKernels, ANativeBinaryOfAnEarlierReleaseIsInvalid) {
  const Bytes binary = spirv_from(GPUMOCK_TEST_TESTS_DIR "/input/data/level-zero-binary-2.bin");
  ASSERT_TRUE(std::string(binary.begin(), binary.end()).starts_with("gpumock Level Zero 2"));
  EXPECT_REFUSED(INVALID_NATIVE_BINARY, build(binary, ZE_MODULE_FORMAT_NATIVE));
}

TEST_F(LevelZeroKernels, ImportsMustBeLinked) {
  if (!gives_logs()) GTEST_SKIP() << "this loader takes the array of modules for a wrapper";
  ze_module_handle_t modules[] = {rig.module(ZE_IMPORTER_SPIRV), rig.module()};
  ze_module_properties_t properties{ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
  EXPECT_OK(zeModuleGetProperties(modules[0], &properties));
  EXPECT_EQ(properties.flags, ZE_MODULE_PROPERTY_FLAG_IMPORTS);
  const ze_kernel_desc_t desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, "doubler"};
  ze_kernel_handle_t kernel = nullptr;
  EXPECT_REFUSED(INVALID_MODULE_UNLINKED, zeKernelCreate(modules[0], &desc, &kernel));
  ze_module_build_log_handle_t log = nullptr;
  EXPECT_REFUSED(MODULE_LINK_FAILURE, zeModuleDynamicLink(1, modules, log_output(log)));
  take_log(log);
  expect_log_to_have("error: no module exports \"twice\"\n");
  EXPECT_OK(zeModuleDynamicLink(2, modules, nullptr));
  rig.kernel("doubler", modules[0]);
}

TEST_F(LevelZeroKernels, SeveralModulesMakeOneProgram) {
  const Bytes parts[] = {spirv_from(ZE_IMPORTER_SPIRV), spirv_from(ZE_KERNELS_SPIRV)};
  const size_t sizes[] = {parts[0].size(), parts[1].size(), parts[1].size()};
  const uint8_t* inputs[] = {parts[0].data(), parts[1].data(), parts[1].data()};
  ze_module_program_exp_desc_t program{ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, nullptr, 2, sizes,
                                       inputs};
  EXPECT_OK(build({0}, ZE_MODULE_FORMAT_IL_SPIRV, &program));
  rig.kernel("doubler", module);
  program.count = 3;
  EXPECT_REFUSED(MODULE_BUILD_FAILURE, build({0}, ZE_MODULE_FORMAT_IL_SPIRV, &program));
  expect_log_to_have("defined more than once");
}

TEST_F(LevelZeroKernels, AVariableIsDeviceMemoryThatEndsWithItsModule) {
  module = rig.disown(rig.module());
  size_t length = 0;
  void* table = nullptr;
  EXPECT_CODE(ERROR_INVALID_GLOBAL_NAME,
              zeModuleGetGlobalPointer(module, "chair", &length, &table));
  EXPECT_OK(zeModuleGetGlobalPointer(module, "table", &length, &table));
  Integers values(4);
  ze_command_list_handle_t list = rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  const auto read = [&] {
    return zeCommandListAppendMemoryCopy(list, values.data(), table, length, nullptr, 0, nullptr);
  };
  EXPECT_OK(read());
  EXPECT_EQ(values, (Integers{1, 2, 3, 4}));
  EXPECT_RAISES("invalid-handle", ERROR_INVALID_ARGUMENT, zeMemFree(rig.context, table));
  EXPECT_OK(zeModuleDestroy(module));
  EXPECT_RAISES("use-after-release", ERROR_INVALID_ARGUMENT, read());
}

TEST_F(LevelZeroKernels, KernelsDescribeThemselves) {
  ze_kernel_handle_t tiled = rig.kernel("tiled");
  ze_kernel_properties_t properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  EXPECT_OK(zeKernelGetProperties(tiled, &properties));
  EXPECT_TRUE(properties.requiredGroupSizeX == 8 && properties.requiredGroupSizeY == 2);
  char text[64] = "";
  size_t length = 3;
  EXPECT_OK(zeKernelGetName(tiled, &length, text));
  EXPECT_STREQ(text, "ti");
  char* attributes = text;
  uint32_t room = sizeof text;
  EXPECT_OK(zeKernelGetSourceAttributes(tiled, &room, &attributes));
  EXPECT_STREQ(text, "reqd_work_group_size(8,2,1)");
  EXPECT_OK(zeKernelSetIndirectAccess(tiled, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED));
  ze_kernel_indirect_access_flags_t access = 0;
  EXPECT_OK(zeKernelGetIndirectAccess(tiled, &access));
  EXPECT_EQ(access, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  EXPECT_OK(zeKernelSetCacheConfig(tiled, ZE_CACHE_CONFIG_FLAG_LARGE_SLM));
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
  EXPECT_OK(zeKernelSuggestGroupSize(rig.kernel("scale"), 3000, 7, 1, &x, &y, &z));
  EXPECT_EQ((std::array{x, y, z}), (std::array{1000U, 1U, 1U}));

  EXPECT_REFUSED(INVALID_GLOBAL_WIDTH_DIMENSION,
                 zeKernelSuggestGroupSize(tiled, 8, 0, 1, &x, &y, &z));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelSuggestGroupSize(tiled, 8, 2, 1, &x, &y, nullptr));
  EXPECT_REFUSED(INVALID_GROUP_SIZE_DIMENSION, zeKernelSetGroupSize(tiled, 16, 1, 1));
  EXPECT_REFUSED(INVALID_GROUP_SIZE_DIMENSION, zeKernelSetGroupSize(rig.kernel("mix"), 64, 32, 1));
  EXPECT_REFUSED(INVALID_GROUP_SIZE_DIMENSION, zeKernelSetGroupSize(rig.kernel("mix"), 0, 1, 1));
  EXPECT_REFUSED(INVALID_ENUMERATION, zeKernelSetIndirectAccess(tiled, 8));
  EXPECT_REFUSED(INVALID_ENUMERATION, zeKernelSetCacheConfig(tiled, 4));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelGetIndirectAccess(tiled, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelGetProperties(tiled, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelGetName(tiled, nullptr, text));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelGetSourceAttributes(tiled, nullptr, &attributes));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeKernelSuggestMaxCooperativeGroupCount(tiled, nullptr));
}

struct Terms {
  int offset;
  long factor;
};

TEST_F(LevelZeroKernels, ArgumentsAreCheckedAndReachTheStandIn) {
  stand_in("mix", [](const Launch& launch, std::span<int> out, std::span<const int> in,
                     LocalMemory scratch, Terms terms) {
    out[0] = static_cast<int>(in[0] * terms.factor + terms.offset);
    out[1] = static_cast<int>(scratch.size);
    out[2] = static_cast<int>(launch.global_offset[1]);
  });
  ze_kernel_handle_t mix = rig.kernel("mix");
  int* out = rig.shared();
  int* in = rig.host() + 1;
  *in = 5;
  Terms terms{1, 10};
  EXPECT_REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, zeKernelSetArgumentValue(mix, 4, 8, &out));
  EXPECT_REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, zeKernelSetArgumentValue(mix, 0, 4, &out));
  EXPECT_OK(zeKernelSetArgumentValue(mix, 0, sizeof out, &out));
  EXPECT_OK(zeKernelSetArgumentValue(mix, 1, sizeof in, &in));
  EXPECT_OK(zeKernelSetArgumentValue(mix, 2, 1 << 20, nullptr));
  ze_command_list_handle_t list = rig.list();
  const ze_group_count_t groups{3, 2, 1};
  const auto launch = [&] {
    return zeCommandListAppendLaunchKernel(list, mix, &groups, nullptr, 0, nullptr);
  };
  EXPECT_REFUSED(OUT_OF_DEVICE_MEMORY, launch());
  EXPECT_OK(zeKernelSetArgumentValue(mix, 2, 48, nullptr));
  EXPECT_FINDING(IsFinding("invalid-call", "argument 3 of kernel \"mix\" was never set"), launch());
  EXPECT_RAISES("invalid-call", SUCCESS, zeKernelSetArgumentValue(mix, 3, 12, &terms));
  EXPECT_OK(zeKernelSetArgumentValue(mix, 3, sizeof terms, &terms));
  EXPECT_OK(zeKernelSetGroupSize(mix, 2, 2, 1));
  EXPECT_OK(zeKernelSetGlobalOffsetExp(mix, 0, 7, 0));
  EXPECT_OK(launch());

  // The list has its own copy of the arguments.
  terms.factor = 0;
  EXPECT_OK(zeKernelSetArgumentValue(mix, 3, sizeof terms, &terms));
  rig.run(list);
  EXPECT_EQ(Integers(out, out + 3), (Integers{51, 48, 7}));
  EXPECT_TRUE(HasGeometry({3, 2}, {2, 2}).Matches(launches().at(0)));
  list = rig.list(0, 1);
  EXPECT_REFUSED(INVALID_COMMAND_LIST_TYPE, launch());
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandListAppendLaunchKernel(list, mix, nullptr, nullptr, 0, nullptr));
}

TEST_F(LevelZeroKernels, ACooperativeLaunchMustFitTheDevice) {
  ze_kernel_handle_t tiled = rig.kernel("tiled");
  ze_group_count_t groups{0, 1, 1};
  EXPECT_OK(zeKernelSuggestMaxCooperativeGroupCount(tiled, &groups.groupCountX));
  ze_command_list_handle_t list = rig.list();
  EXPECT_OK(zeCommandListAppendLaunchCooperativeKernel(list, tiled, &groups, nullptr, 0, nullptr));
  groups.groupCountY = 2;
  EXPECT_REFUSED(INVALID_ARGUMENT, zeCommandListAppendLaunchCooperativeKernel(list, tiled, &groups,
                                                                              nullptr, 0, nullptr));
  rig.run(list);
  EXPECT_EQ(launches().size(), 1U);
}

TEST_F(LevelZeroKernels, ALaunchMayBringItsArguments) {
  NEEDS_NEW_LOADER();
  stand_in_for_scale();
  int* values = rig.host();
  values[count - 1] = 7;
  int factor = 3;
  void* arguments[] = {&values, &factor};
  ze_command_list_handle_t list = rig.immediate();
  const auto launch = [&, kernel = rig.kernel("scale")](uint32_t group_size) {
    return NEWER(zeCommandListAppendLaunchKernelWithArguments)(
        list, kernel, {2, 1, 1}, {group_size, 1, 1}, arguments, nullptr, nullptr, 0, nullptr);
  };
  EXPECT_REFUSED(INVALID_GROUP_SIZE_DIMENSION, launch(2048));
  EXPECT_OK(launch(count / 2));
  rig.finish(list);
  EXPECT_EQ(values[count - 1], 21);
}

}  // namespace
}  // namespace gpumock::level_zero::tests
