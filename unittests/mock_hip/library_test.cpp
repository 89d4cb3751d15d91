// The two libraries: their symbols, what differs between them, and whole programs.
#include <dlfcn.h>

#include <sstream>
#include <thread>

#include "unittests/mock_hip/support.hpp"
#include "unittests/support/shell.hpp"

namespace gpumock::hip_tests {

using HipLibrary = process_tests::ShellTest;

TEST_F(HipLibrary, BothHaveEverySymbolOfTheRealOneInItsVersionNode) {
  if (sizeof REAL_HIP == 1 || !has_program("nm")) GTEST_SKIP() << "needs libamdhip64.so.5 and nm";
  std::istringstream lines(
      output_of("nm -D --defined-only " REAL_HIP " | sed -n 's/.* \\(.*\\)@@/\\1 /p'"));
  size_t count = 0;
  for (std::string name, node; lines >> name >> node; ++count) {
    for (int major : {5, 6}) EXPECT_TRUE(symbol_of(major, name.c_str(), node.c_str())) << name;
  }
  EXPECT_GT(count, 400U);
}

TEST_F(HipLibrary, OnlyTheNewerHasTheSymbolsOfHip6) {
  EXPECT_TRUE(symbol_of(6, "hipStreamBeginCaptureToGraph", "hip_6.1"));
  EXPECT_TRUE(symbol_of(6, "hipGetDevicePropertiesR0600", "hip_6.0"));
  EXPECT_FALSE(symbol_of(5, "hipStreamBeginCaptureToGraph"));
  EXPECT_FALSE(symbol_of(5, "hipGetDevicePropertiesR0600"));
}

TEST_F(HipLibrary, EachAnswersAsItsVersionDoes) {
  int version = 0;
  ok(hipRuntimeGetVersion(&version));
  EXPECT_EQ(version, HIP_VERSION);
  ok(HIP_6(hipRuntimeGetVersion)(&version));
  EXPECT_EQ(version / 100000, 602);
  EXPECT_STREQ(hipGetErrorString(hipErrorOutOfMemory), "hipErrorOutOfMemory");
  EXPECT_STREQ(HIP_6(hipGetErrorString)(hipErrorOutOfMemory), "out of memory");
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(777)), "hipErrorUnknown");

  World world;
  hipPointerAttribute_t attributes{};
  ok(hipPointerGetAttributes(&attributes, world.memory));
  EXPECT_EQ(attributes.memoryType, hipMemoryTypeDevice);
  ok(HIP_6(hipPointerGetAttributes)(&attributes, world.memory));
  EXPECT_EQ(int{attributes.memoryType}, 2);
  gives(hipErrorInvalidValue, "", hipPointerGetAttributes(&attributes, &version));
  ok(HIP_6(hipPointerGetAttributes)(&attributes, &version));
  EXPECT_EQ(attributes.device, hipInvalidDeviceId);

  hipGraph_t graph = capture(world.stream, [&] { ok(fill(world.memory, world.stream)); });
  hipGraphNodeType type{};
  ok(hipGraphNodeGetType(nodes_of(graph).at(0), &type));
  EXPECT_EQ(type, hipGraphNodeTypeMemset);
  ok(HIP_6(hipGraphNodeGetType)(nodes_of(graph).at(0), &type));
  EXPECT_EQ(int{type}, 2);
  ok(HIP_6(hipGraphDestroy)(graph));
}

TEST_F(HipLibrary, PropertiesComeInBothLayouts) {
  hipDeviceProp_t older{};
  ok(hipGetDeviceProperties(&older, 0));
  EXPECT_STREQ(older.gcnArchName, "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(older.gcnArch, 910);

  using Lookup = hipError_t (*)(const char*, void**, int, uint64_t, int*);
  const auto lookup = reinterpret_cast<Lookup>(symbol_of(6, "hipGetProcAddress"));
  void* found = nullptr;
  ok(lookup("hipGetDeviceProperties", &found, 602, 0, nullptr));
  ASSERT_EQ(found, symbol_of(6, "hipGetDevicePropertiesR0600"));
  // By the offsets of ROCm 6.2's header, not by the fake's own struct.
  std::vector<int> newer(1472 / sizeof(int) + 1, -1);
  ok(reinterpret_cast<hipError_t (*)(void*, int)>(found)(newer.data(), 0));
  EXPECT_STREQ(reinterpret_cast<const char*>(&newer[1160 / 4]), older.gcnArchName);
  EXPECT_EQ(newer[308 / 4], older.warpSize);
  EXPECT_EQ(newer[388 / 4], older.multiProcessorCount);
  EXPECT_EQ(newer[616 / 4], older.l2CacheSize);
  EXPECT_EQ(newer.back(), -1);
  gives(hipErrorInvalidValue, "", lookup("malloc", &found, 602, 0, nullptr));
}

TEST_F(HipLibrary, ACallThatIsNotModelledSaysSo) {
  gives(hipErrorNotSupported, "unsupported-call", hipDestroyExternalMemory(nullptr));
  EXPECT_EQ(hipGetLastError(), hipErrorNotSupported);
}

TEST_F(HipLibrary, TheLastErrorIsTheThreadsLastAnswer) {
  refused(hipErrorInvalidDevice, hipSetDevice(9));
  std::thread([] { EXPECT_EQ(hipPeekAtLastError(), hipSuccess); }).join();
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  refused(hipErrorInvalidValue, hipInit(1));
  ok(hipInit(0));
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(HipLibrary, FaultsAndSpiesReachBothLibrariesAndTheLastError) {
  fail("hipDeviceSynchronize@1=hipErrorLaunchFailure");
  EXPECT_EQ(HIP_6(hipDeviceSynchronize)(), hipErrorLaunchFailure);
  GPUMOCK_SPY(spy, hipSetDevice);
  EXPECT_CALL(spy, Call).WillOnce(testing::Return(hipErrorNoDevice));
  EXPECT_EQ(HIP_6(hipSetDevice)(0), hipErrorNoDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorNoDevice);
}

TEST_F(HipLibrary, RunsAProgramWithChevronsInPlaceOfTheSystemsLibrary) {
  NEEDS_CODE_OBJECTS();
  variables_["PROGRAM"] = HIP_PROGRAM;
  const auto outcome = expect_status(0, "gpumock run --device-code skip -- \"$PROGRAM\"");
  EXPECT_EQ(outcome.out, "hipSuccess\nhipErrorInvalidValue\n7 9\n");
  EXPECT_THAT(outcome.err, testing::HasSubstr("1 kernel launch had no stand-in"));
  EXPECT_THAT(expect_status(86, "gpumock run -- \"$PROGRAM\"").err,
              testing::ContainsRegex("error: kernel-not-run: [^\n]*kernel \"add<int>\""));
  EXPECT_THAT(
      expect_status(86, "gpumock run -- \"$PROGRAM\" bug").err,
      testing::HasSubstr("use-after-release: hipLaunchKernel: argument 0 of kernel \"add<int>\""));
}

TEST_F(HipLibrary, HasNoDeviceWhenRealDriversAreAskedFor) {
  NEEDS_CODE_OBJECTS();
  variables_["PROGRAM"] = HIP_PROGRAM;
  expect_status(3, "GPUMOCK_DRIVER=real LD_LIBRARY_PATH=\"$FAKES\" \"$PROGRAM\"");
}

TEST_F(HipLibrary, VariablesHideDevicesAndRenumberTheOthers) {
  if (!has_program("python3")) GTEST_SKIP() << "needs python3";
  write("list.py", R"(import ctypes
hip, count, uuid = ctypes.CDLL("libamdhip64.so.6"), ctypes.c_int(-1), (ctypes.c_char * 16)()
print(hip.hipGetDeviceCount(ctypes.byref(count)), end=":")
assert count.value >= 0
for ordinal in range(count.value):
    hip.hipDeviceGetUuid(uuid, ordinal)
    print(uuid.raw.decode()[-1], end="")
)");
  const std::pair<std::string, const char*> cases[] = {
      {"HIP_VISIBLE_DEVICES=3,1,3,0", "0:310"},
      {"HIP_VISIBLE_DEVICES=2,01,0", "0:2"},
      {"HIP_VISIBLE_DEVICES= CUDA_VISIBLE_DEVICES=1", "0:1"},
      {"HIP_VISIBLE_DEVICES=GPU-67706d6f636b0002 CUDA_VISIBLE_DEVICES=1", "0:2"},
      {"HIP_VISIBLE_DEVICES=-1", "100:"},
      {"ROCR_VISIBLE_DEVICES='3, 1,3,0'", "0:31"},
      {"ROCR_VISIBLE_DEVICES=GPU-67706D6F636B0001,GPU-6770,2", "0:1"},
      {"ROCR_VISIBLE_DEVICES=3,2,1 HIP_VISIBLE_DEVICES=2,0", "0:13"},
      {"ROCR_VISIBLE_DEVICES=", "100:"}};
  for (const auto& [variables, seen] : cases) {
    EXPECT_EQ(output_of(variables + " gpumock run --strict --devices 4 -- python3 list.py"), seen)
        << variables;
  }
}

// The test below reads what this one prints.
TEST(HipDriverProbe, NamesTheLoadedLibrary) {
  Dl_info found{};
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "hipInit"), &found), 0);
  std::printf("hipInit is in %s\n", found.dli_fname);
}

TEST_F(HipLibrary, ATestBinaryThatFindsTheRealOneSwapsInTheFake) {
  if (sizeof REAL_HIP == 1) GTEST_SKIP() << "needs libamdhip64.so.5";
  output_of("mkdir installed && ln -s " REAL_HIP " installed/libamdhip64.so.5");
  const std::string run =
      R"(LD_LIBRARY_PATH="$PWD/installed" "$UNITTESTS" --gtest_filter='HipDriverProbe.*')";
  EXPECT_THAT(output_of(run), testing::HasSubstr("/gpumock/libamdhip64.so.5\n"));
}

TEST_F(HipLibrary, AProfileReshapesTheDeviceAndItsMistakesAreNamed) {
  NEEDS_CODE_OBJECTS();
  variables_["PROGRAM"] = HIP_PROGRAM;
  write("other.json", R"({"version": 1, "hip": {"target": "gfx1100"}})");
  EXPECT_THAT(expect_status(0, "gpumock run --profile other.json -- \"$PROGRAM\"").err,
              testing::HasSubstr("nothing for this gfx1100 device: it holds gfx90a"));
  write("typo.json", R"({"version": 1, "hip": {"attributes": {"WarpSise": 32}}})");
  EXPECT_THAT(expect_status(2, "gpumock run --profile typo.json -- true").err,
              testing::HasSubstr("WarpSize"));
}

}  // namespace gpumock::hip_tests
