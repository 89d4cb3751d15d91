// Code objects, and launches of their kernels.
#include <sys/mman.h>

#include <random>

#include "unittests/mock_hip/support.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::hip_tests {

class HipModule : public FakeTest, protected World {
 protected:
  void SetUp() override {
    FakeTest::SetUp();
    NEEDS_CODE_OBJECTS();
  }

  hipError_t launch(const char* name, dim3 grid, dim3 block, unsigned shared_bytes = 0) {
    void* arguments[] = {&memory};
    return hipModuleLaunchKernel(function(name), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                 shared_bytes, stream, arguments, nullptr);
  }

  // The image ends where the readable memory does. A module that loads is used and unloaded.
  static hipError_t try_image(const std::string& image) {
    constexpr size_t room = 1 << 16;
    auto* pages = static_cast<char*>(
        mmap(nullptr, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + room, room, PROT_NONE);
    image.copy(pages + room - image.size(), image.size());
    hipModule_t loaded = nullptr;
    const hipError_t code = hipModuleLoadData(&loaded, pages + room - image.size());
    munmap(pages, 2 * room);
    if (code != hipSuccess) return code;
    hipFunction_t kernel = nullptr;
    void* address = nullptr;
    Floats zeros(16);
    std::vector<void*> arguments(8, zeros.data());
    if (hipModuleGetFunction(&kernel, loaded, "weigh") == hipSuccess) {
      hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr);
    }
    hipModuleGetGlobal(&address, nullptr, loaded, "counter");
    return hipModuleUnload(loaded);
  }

  static std::string refusal_of(const std::string& image, hipError_t code = hipErrorInvalidImage) {
    EXPECT_EQ(try_image(image), code);
    return take_findings().at(0).message;
  }

  static std::string replaced(std::string image, const std::string& old, const std::string& text) {
    return image.replace(image.find(old), text.size(), text);
  }
};

TEST_F(HipModule, BundlesAndBareCodeObjectsGiveKernelsAndVariables) {
  for (const char* path : {HIP_BUNDLE, HIP_ELF}) {
    hipModule_t loaded = nullptr;
    ok(hipModuleLoadData(&loaded, bytes_of_file(path).data()));
    hipFunction_t kernel = nullptr;
    int value = 0;
    ok(hipModuleGetFunction(&kernel, loaded, "tile"));
    EXPECT_STREQ(hipKernelNameRef(kernel), "tile");
    ok(hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel));
    EXPECT_EQ(value, 16384);
    ok(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&value, kernel, 64, 0));
    EXPECT_EQ(value, 4);
    gives(hipErrorNotFound, "", hipModuleGetFunction(&kernel, loaded, "counter"));

    void* address = nullptr;
    size_t size = 0;
    ok(hipModuleGetGlobal(&address, &size, loaded, "zeros"));
    EXPECT_EQ(size, 16U);
    ok(hipModuleGetGlobal(&address, &size, loaded, "counter"));
    ok(hipMemcpyDtoH(&value, address, size));
    EXPECT_EQ(value, 7);
    ok(hipModuleUnload(loaded));
    gives(hipErrorInvalidValue, "use-after-release", hipMemcpyDtoH(&value, address, size));
    gives(hipErrorInvalidHandle, "use-after-release",
          hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_NUM_REGS, kernel));
  }
}

TEST_F(HipModule, ALaunchThatNothingRunsIsAnErrorButSucceeds) {
  set_option("device-code", "run");
  ok(launch("tile", 1, 1));
  gives(hipSuccess, "kernel-not-run", hipStreamSynchronize(stream));
  ok(scale(memory, 2, stream));
  gives(hipSuccess, "", hipStreamSynchronize(stream));
}

TEST_F(HipModule, ARefusalNamesItsCause) {
  using testing::HasSubstr;
  const std::string elf = bytes_of_file(HIP_ELF);
  const std::string bundle = bytes_of_file(HIP_BUNDLE);
  EXPECT_THAT(refusal_of(".version 8.0"), HasSubstr("neither an ELF code object nor"));
  EXPECT_THAT(refusal_of(elf.substr(0, 900)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(bundle.substr(0, 5000)), HasSubstr("cut off"));
  EXPECT_THAT(
      refusal_of(replaced(elf, "amdhsa.kernels", "amdhsa.kernels" + std::string(99, '\x91'))),
      HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal_of(replaced(bundle, "gfx90a", "gfx908"), hipErrorNoBinaryForGpu),
              HasSubstr("it holds gfx1030, gfx908"));
  EXPECT_THAT(refusal_of(replaced(elf, "gfx90a", "gfx908"), hipErrorNoBinaryForGpu),
              HasSubstr("it holds gfx908"));
  EXPECT_THAT(refusal_of("CCOB...."), HasSubstr("the compressed bundle has version"));
  hipModule_t loaded = nullptr;
  gives(hipErrorFileNotFound, "", hipModuleLoad(&loaded, "/no/such/file.co"));
}

TEST_F(HipModule, MetadataThatClaimsHugeCountsIsRefused) {
  // An array, a map and a string of 2^32 - 1 items.
  for (const std::string type : {"\xdd", "\xdf", "\xdb"}) {
    EXPECT_THAT(refusal_of(replaced(bytes_of_file(HIP_ELF), "amdhsa.kernels",
                                    "amdhsa.kernels" + type + "\xff\xff\xff\xff")),
                testing::HasSubstr("not MessagePack"));
  }
}

TEST_F(HipModule, LoadingKeepsNoThreadWaiting) {
  const WatchedImage image(bytes_of_file(HIP_BUNDLE), [&] { ok(hipEventQuery(event)); });
  hipModule_t loaded = nullptr;
  ok(hipModuleLoadData(&loaded, image.data()));
  ok(hipModuleUnload(loaded));
}

TEST_F(HipModule, AMutatedImageLoadsOrIsRefused) {
  set_option("stacks", "off");
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  std::map<hipError_t, int> answers;
  for (const char* path : {HIP_BUNDLE, HIP_ELF}) {
    const std::string original = bytes_of_file(path);
    for (int round = 0; round < 1500; ++round) {
      std::string image = original;
      for (unsigned edits = 1 + random() % 8; edits > 0; --edits) {
        const size_t reach = random() % 4 == 0 ? 256 : image.size();
        image[random() % reach] = static_cast<char>(random() % 2 == 0 ? random() : 0xff);
      }
      if (random() % 8 == 0) image.resize(1 + random() % image.size());
      ++answers[try_image(image)];
      take_findings();
    }
  }
  EXPECT_GT(answers[hipSuccess], 100);
  EXPECT_GT(answers[hipErrorInvalidImage], 100);
  EXPECT_EQ(answers[hipSuccess] + answers[hipErrorInvalidImage] + answers[hipErrorNoBinaryForGpu],
            3000);
}

TEST_F(HipModule, BothArgumentFormsReachTheStandIn) {
  struct {
    float* values;
    float factor;
  } buffer{memory, 5};
  size_t size = sizeof buffer;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  const auto launch_with_extra = [&] {
    return hipModuleLaunchKernel(function("scale"), 1, 1, 1, 2, 1, 1, 0, stream, nullptr, extra);
  };
  ok(fill(memory, stream));
  ok(scale(memory, 3, stream));
  ok(launch_with_extra());
  buffer.factor = 0;
  EXPECT_EQ(read(memory, 3), (Floats{15, 15, 3}));
  size = sizeof memory;
  refused(hipErrorInvalidValue, launch_with_extra());
}

TEST_F(HipModule, ArgumentsHaveTheSizesOfTheMetadata) {
  struct {
    float* first;
    int count[2];
    double weight;
  } range{memory, {2}, 0.5};
  char tag = 'x';
  void* arguments[] = {&tag, &range};
  const auto weigh = [&] {
    return hipModuleLaunchKernel(function("weigh"), 2, 3, 1, 4, 1, 1, 0, stream, arguments,
                                 nullptr);
  };
  ok(weigh());
  ok(launch("_ZN4blas5clearIiEEvPT_", 1, 1));
  ok(hipModuleLaunchKernel(function("nothing"), 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  ok(hipFree(std::exchange(memory, nullptr)));
  const std::vector<Launch> all = launches();
  ASSERT_EQ(all.size(), 3U);
  EXPECT_THAT(all[0], HasArgument(0, tag));
  EXPECT_THAT(all[0], HasArgument(1, range));
  EXPECT_THAT(all[0], HasGeometry({2, 3}, {4}));
  EXPECT_EQ(all[1].source_name, "blas::clear<int>");
  EXPECT_TRUE(all[2].arguments.empty());

  ok(weigh());
  EXPECT_EQ(take_findings().at(0).severity, "warning");
  ok(scale(range.first, 2, stream));
  EXPECT_EQ(take_findings().at(0).severity, "error");
}

TEST_F(HipModule, TheGeometryIsChecked) {
  ok(launch("tile", 1, 128, 49152));
  refused(hipErrorInvalidValue, launch("tile", 1, 128, 49153));
  refused(hipErrorLaunchFailure, launch("tile", 1, 129));
  refused(hipErrorInvalidValue, launch("tile", 1, {32, 33}));
  refused(hipErrorInvalidConfiguration, launch("tile", 0, 1));
  refused(hipErrorInvalidConfiguration, launch("tile", 1U << 30, 4));
}

}  // namespace gpumock::hip_tests
