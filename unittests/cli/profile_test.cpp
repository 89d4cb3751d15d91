// `gpumock profile`, with the fakes and with broken drivers as the machine's.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::profile {

using testing::HasSubstr;
using testing::Not;

class ProfileCommand : public ShellTest {
 protected:
  // The test binary has put the fakes there.
  ProfileCommand() { variables_.erase("LD_LIBRARY_PATH"); }

  bool has_fake(const std::string& file) const { return sh("ls \"$FAKES\"/" + file).status == 0; }

  // Records the machine that the profile describes into out.json.
  Outcome record(const std::string& profile, const std::string& options, int status = 0) const {
    write("in.json", profile);
    return expect_status(status,
                         "gpumock run --profile in.json -- gpumock profile -o out.json " + options);
  }

  // Each value of the section in `file` must have come back.
  void expect_recorded(const std::string& file, const std::string& api) const {
    Report recorded = report("out.json");
    for (const auto& [pointer, value] : report(file).values) {
      if (!pointer.starts_with("/" + api + "/") || pointer.ends_with("_registers") ||
          pointer.ends_with("simds_per_unit")) {
        continue;
      }
      EXPECT_EQ(recorded.values[pointer], value) << pointer;
    }
  }
};

TEST_F(ProfileCommand, ARoundTripIsAFixedPoint) {
  for (const std::string options :
       {"", "--profile h100-cuda12.8 --devices 3 --platforms 2", "--profile intel-gpu-1.14"}) {
    const std::string first = output_of("gpumock run " + options + " -- gpumock profile | tee a");
    EXPECT_THAT(first, HasSubstr("CL_DEVICE_NAME"));
    EXPECT_EQ(output_of("gpumock run --profile ./a -- gpumock profile"), first) << options;
  }
}

// These profiles name every key, so a key that the fake gains and the recorder lacks shows here.
TEST_F(ProfileCommand, RecordsEveryKeyOfTheBuiltInProfiles) {
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {"intel-gpu", "level_zero", "libmock_level_zero.so"},
      {"amd-gpu", "hip", "libamdhip64.so.6"},
      {"h100", "cuda", "libnvidia-ml.so.1"}};
  for (const auto& [name, api, fake] : cases) {
    if (!has_fake(fake)) GTEST_SKIP() << "this build has no " << fake;
    record(output_of("cat \"$TESTS\"/../profiles/" + name + ".json"), std::string("--api ") + api);
    expect_recorded("in.json", api);
  }
}

TEST_F(ProfileCommand, RecordsACudaDeviceUnlikeTheDefault) {
  if (!has_fake("libcuda.so.1")) GTEST_SKIP() << "this build has no fake CUDA";
  const Outcome run = record(R"({"version": 1, "cuda": {
    "name": "a \"small\" one", "devices": 2, "driver_version": 12040, "newest_ptx": 84,
    "last_attribute": "CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID", "greatest_stream_priority": -1,
    "total_memory": 8589934592, "context_memory": 104857600,
    "limits": {"CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH": 2, "CU_LIMIT_PERSISTING_L2_CACHE_SIZE": "unsupported"},
    "attributes": {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": 7,
                   "CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID": -2013196221}}})",
                             "--api cuda");
  expect_recorded("in.json", "cuda");
  EXPECT_THAT(run.err, HasSubstr("the fake CUDA runtime needs a driver_version of at least"));
  EXPECT_THAT(run.err, HasSubstr("that is gpumock's own fake"));
}

TEST_F(ProfileCommand, LeavesOutWhatTheFakeCannotLiveUpTo) {
  const Outcome run = record(R"({"version": 1, "opencl": {"device": {
    "CL_DEVICE_EXTENSIONS": ["cl_khr_gl_sharing", "cl_khr_fp64", "cl_khr_command_buffer:1.0.0"],
    "CL_DEVICE_OPENCL_C_FEATURES": ["__opencl_c_pipes:3.0.0", "__opencl_c_int64:3.0.0"],
    "CL_DEVICE_PIPE_SUPPORT": true, "CL_DEVICE_SVM_CAPABILITIES": 15,
    "CL_DEVICE_PARTITION_PROPERTIES": [4232], "CL_DEVICE_IL_VERSION": "PTX_9.0 SPIR-V_1.2"}}})",
                             "--api opencl");
  // Each list on one line.
  const std::string text = output_of(R"(sed -z 's/\n *//g' out.json)");
  const char* svm = R"("CL_DEVICE_SVM_CAPABILITIES": ["CL_DEVICE_SVM_COARSE_GRAIN_BUFFER",)"
                    R"("CL_DEVICE_SVM_FINE_GRAIN_BUFFER","CL_DEVICE_SVM_ATOMICS"])";
  for (const char* expected :
       {R"("CL_DEVICE_EXTENSIONS": ["cl_khr_fp64"])", R"("CL_DEVICE_PIPE_SUPPORT": false)",
        R"("CL_DEVICE_OPENCL_C_FEATURES": ["__opencl_c_int64:3.0.0"])", svm,
        R"("CL_DEVICE_PARTITION_PROPERTIES": [])", R"("CL_DEVICE_IL_VERSION": "SPIR-V_1.2 ")"}) {
    EXPECT_THAT(text, HasSubstr(expected));
  }
  EXPECT_THAT(
      run.err,
      HasSubstr("model them: cl_khr_gl_sharing, cl_khr_command_buffer, __opencl_c_pipes\n"));
  EXPECT_THAT(run.err, HasSubstr("models: CL_DEVICE_PARTITION_PROPERTIES, CL_DEVICE_SVM_"));
}

TEST_F(ProfileCommand, DoesNotAnswerWhatAnOlderDriverDidNot) {
  record(R"({"version": 1, "opencl": {"device": {"CL_DEVICE_VERSION": "OpenCL 1.2 old"},
    "unanswered_queries": ["CL_PLATFORM_NUMERIC_VERSION", "CL_DEVICE_SVM_CAPABILITIES",
      "CL_DEVICE_OPENCL_C_ALL_VERSIONS", "CL_DEVICE_OPENCL_C_FEATURES",
      "CL_DEVICE_EXTENSIONS_WITH_VERSION"]}})",
         "--api opencl");
  const Report recorded = report("out.json");
  const std::string platform = "/opencl/platforms/0/";
  EXPECT_EQ(recorded[platform + "unanswered_queries/0"], "CL_PLATFORM_NUMERIC_VERSION");
  EXPECT_EQ(recorded[platform + "unanswered_queries/3"], "CL_DEVICE_SVM_CAPABILITIES");
  EXPECT_EQ(recorded[platform + "device/CL_DEVICE_OPENCL_C_ALL_VERSIONS/2"], "OpenCL C:1.2.0");
  EXPECT_EQ(output_of("gpumock run --profile out.json -- scenario compute 1"), "42\n");
}

TEST_F(ProfileCommand, RecordsEveryPlatformOrTheChosenOne) {
  const std::string two = R"({"version": 1, "opencl": {"platforms": [{},
    {"devices": 3, "platform": {"CL_PLATFORM_NAME": "Other Vendor"}}]}})";
  const std::pair<std::string, const char*> cases[] = {{"", "gpumock: 1\nOther Vendor: 3\n"},
                                                       {"--platform 0", "gpumock: 1\n"},
                                                       {"--platform vendor", "Other Vendor: 3\n"}};
  for (const auto& [option, machine] : cases) {
    record(two, "--api opencl " + option);
    EXPECT_EQ(output_of("gpumock run --profile out.json -- scenario machine"), machine);
  }
  EXPECT_THAT(record(two, "--platform 2", 1).err,
              HasSubstr(R"(no platform "2"; the choices are 0 "gpumock", 1 "Other Vendor")"));
}

TEST_F(ProfileCommand, GivesUnlikeDevicesAPlatformEach) {
  if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  const Outcome run =
      expect_status(0,
                    "OCL_ICD_FILENAMES=libpocl.so.2 POCL_DEVICES='basic pthread pthread' "
                    "gpumock profile --api opencl -o out.json");
  EXPECT_THAT(run.err, HasSubstr("has a platform of its own"));
  EXPECT_EQ(output_of("gpumock run --profile out.json -- scenario machine"),
            "Portable Computing Language: 1\nPortable Computing Language 2: 2\n");
}

class ProfileUnderLoader : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(ProfileUnderLoader);

TEST_P(ProfileUnderLoader, KeepsTheOrderOfNamedDrivers) {
  if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  const std::pair<std::string, const char*> cases[] = {
      {"$FAKES/libmock_opencl.so:libpocl.so.2", "gpumock: 1\nPortable Computing Language: 1\n"},
      {"libpocl.so.2:$FAKES/libmock_opencl.so", "Portable Computing Language: 1\ngpumock: 1\n"}};
  for (const auto& [drivers, machine] : cases) {
    output_of("OCL_ICD_FILENAMES=\"" + drivers + "\" gpumock profile --api opencl -o out.json");
    EXPECT_EQ(output_of("gpumock run --profile out.json -- scenario machine"), machine);
  }
}

TEST_F(ProfileCommand, KeepsTheOldFileIfThereIsNoDeviceOrADriverBreaks) {
  output_of(
      R"(mkdir none lib; cp "$PROGRAMS/libbroken_driver.so" lib/libOpenCL.so.1; echo old >p)");
  variables_.insert({{"OCL_ICD_VENDORS", "none/"},
                     {"CUDA_VISIBLE_DEVICES", "-1"},
                     {"HIP_VISIBLE_DEVICES", "-1"},
                     {"ZE_ENABLE_ALT_DRIVERS", "none.so"}});
  const std::pair<std::string, const char*> cases[] = {
      {"gpumock profile", "this machine has no device to record"},
      {"gpumock profile --api opencl", "opencl: the loader finds no platform"},
      {"OCL_ICD_FILENAMES=libgone.so gpumock profile", "cannot be loaded: libgone.so"},
      {"LD_LIBRARY_PATH=lib gpumock profile", "failed: the library has no clGet"},
      {"LD_LIBRARY_PATH=lib BREAK=crash gpumock profile",
       "the opencl driver crashed with signal 6 (Aborted); it printed: the device is on fire"},
      {"LD_LIBRARY_PATH=lib BREAK=exit gpumock profile", "ended the process with status 0"},
      {"LD_LIBRARY_PATH=lib BREAK=hang gpumock profile --timeout 0.1", "gave no answer in 0.1 s"}};
  for (const auto& [command, message] : cases) {
    EXPECT_THAT(expect_status(1, command + " -o p").err, HasSubstr(message));
    EXPECT_EQ(output_of("cat p; ls"), "old\nlib\nnone\np\n");
  }
}

TEST_F(ProfileCommand, WritesNothingThatTheFakesWouldRefuse) {
  if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
  const Outcome run = expect_status(
      1, R"(OCL_ICD_FILENAMES="$FAKES/libmock_opencl.so:libpocl.so.2" GPUMOCK_PLATFORMS=8 )"
         "gpumock profile --api opencl");
  EXPECT_THAT(run.err, HasSubstr("cannot stand for this machine: platforms must have 1 to 8"));
  EXPECT_EQ(run.out, "");
}

TEST_F(ProfileCommand, WritesThroughALinkAndKeepsTheMode) {
  EXPECT_EQ(output_of("echo old >real; chmod 640 real; ln -s real link\n"
                      "gpumock run -- gpumock profile --api opencl -o link\n"
                      "readlink link; stat -c %a real; head -n 1 real; ls"),
            "real\n640\n{\nlink\nreal\n");
}

TEST_F(ProfileCommand, NamesAWrongOption) {
  const std::pair<std::string, const char*> cases[] = {
      {"--api opnecl", R"(--api: unknown value "opnecl"; did you mean "opencl"?)"},
      {"--ouptut x", R"(did you mean "--output"?)"},
      {"--api cuda --platform 0", "--api leaves out opencl"},
      {"mine.json", "say -o mine.json"},
      {"--api opencl -o no/such/file", "cannot write no/such/file: No such file"}};
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(expect_status(2, "gpumock run -- gpumock profile " + options).err,
                HasSubstr(message));
  }
}

class ProfileKeys : public ProfileCommand {};

TEST_F(ProfileKeys, EachDeviceHasItsOwnUuidAndAddress) {
  if (!has_program("clinfo")) GTEST_SKIP() << "clinfo is not installed";
  EXPECT_EQ(output_of("gpumock run --profile h200 --devices 2 -- clinfo --raw | "
                      "awk '/DEVICE_UUID|PCI_BUS_I/ {print $NF}'"),
            "30306770-756d-6f63-6b2d-646576696365\n0\n0000:00:06.0\n"
            "30316770-756d-6f63-6b2d-646576696365\n1\n0000:01:06.0\n");
}

TEST_F(ProfileKeys, AWrongQueryOrFormatGetsItsSpelling) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("unanswered_queries": ["CL_DEVICE_NAEM"])", R"(did you mean "CL_DEVICE_NAME"?)"},
      {R"("image_formats": [{"flags": [], "types": [], "formats": ["CL_R:CL_FLAOT"]}])",
       R"(did you mean "CL_R:CL_FLOAT"?)"},
      {R"("device": {"CL_DEVICE_PCI_BUS_INFO_KHR": [1]})", "must have a domain, a bus"}};
  for (const auto& [member, message] : cases) {
    EXPECT_THAT(record(R"({"version": 1, "opencl": {)" + member + "}}", "", 2).err,
                HasSubstr(message));
  }
}

class RealDriverChoice : public ShellTest {};

// A copy of the fake plays the machine's driver: all that matters is which file is loaded.
TEST_F(RealDriverChoice, ALateDlopenGetsTheMachinesDriverOnlyIfThatIsAskedFor) {
  if (!has_program("late_cuda_user")) GTEST_SKIP() << "this build has no fake CUDA";
  output_of(R"(mkdir installed; cp "$FAKES/libcuda.so.1" installed)");
  const std::string run = R"(LD_LIBRARY_PATH="$PWD/installed" late_cuda_user)";
  EXPECT_THAT(output_of(run), HasSubstr("/gpumock/libcuda.so.1\ncuInit: 0\nis fake: 1\n"));
  const std::string real = output_of("GPUMOCK_DRIVER=real " + run);
  EXPECT_THAT(real, HasSubstr("/cuda-layer/libcuda.so.1\n"));
  EXPECT_THAT(real, Not(HasSubstr("is fake: 1")));
}

}  // namespace process_tests::profile
