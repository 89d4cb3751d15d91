// Options and profiles.
#include "core/config/profile.hpp"
#include "core/process/option_table.hpp"
#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::options_test {

using Options = FakeTest;
using Profiles = FakeTest;

std::string profile_error(const std::string& json) {
  const TemporaryFile file(json);
  std::string error = error_of([&] { core::OptionSet().set("profile", file.path()); });
  return error.starts_with(file.path()) ? error.substr(file.path().size()) : error;
}

template <typename Handle>
std::string text_of(cl_int (*query)(Handle, cl_uint, size_t, void*, size_t*), Handle handle,
                    cl_uint name) {
  char text[100]{};
  query(handle, name, sizeof text, text, nullptr);
  return text;
}

TEST_F(Options, EachValueReachesItsMember) {
  core::OptionSet options;
  EXPECT_EQ(options.schedule, core::Schedule::eager);
  EXPECT_TRUE(options.stacks);
  EXPECT_FALSE(options.strict || options.reuse_handles);

  options.set("schedule", "random");
  options.set("seed", "0xffffffffffffffff");
  options.set("devices", "64");
  options.set("stacks", "0");
  options.set("strict", "true");
  options.set("fail", "clFlush, clFinish@2");
  options.set("fail", "clCreateBuffer=-5");
  EXPECT_EQ(options.schedule, core::Schedule::random);
  EXPECT_EQ(options.seed, UINT64_MAX);
  EXPECT_EQ(options.devices, 64U);
  EXPECT_FALSE(options.stacks);
  EXPECT_TRUE(options.strict);
  EXPECT_EQ(options.get("fail"), "clFlush,clFinish@2,clCreateBuffer=-5");
  EXPECT_EQ(core::find_option("idle-ms").variable(), "GPUMOCK_IDLE_MS");
}

TEST_F(Options, ABadValueIsExplainedAndChangesNothing) {
  const std::array<const char*, 3> rows[] = {
      {"shedule", "lazy", R"(unknown option "shedule"; did you mean "schedule"?)"},
      {"schedule", "lasy", R"(unknown value "lasy"; did you mean "lazy"?)"},
      {"handles", "x", "the choices are quarantine, reuse"},
      {"strict", "", "the choices are off, on"},
      {"devices", "0", R"("0" is not a whole number from 1 to 64)"},
      {"devices", "2x", "from 1 to 64"},
      {"platforms", "9", "from 1 to 8"},
      {"seed", "-1", "is not a whole number"},
      {"seed", "18446744073709551616", "is not a whole number"},
      {"idle-ms", "1.5", "is not a whole number"},
      {"profile", "defualt", R"(unknown profile "defualt"; did you mean "default"?)"},
      {"profile", "no/such.json", "cannot read profile no/such.json: No such file"},
      {"profile", "/", "Is a directory"},
      {"fail", "clFlush,clFinnish", R"(did you mean "clFinish"?)"},
      {"fail", "clFlush@0", "must be a number from 1"},
      {"fail", "clFlush@", "must be a number from 1"},
      {"fail", "clFlush=CL_SUCCESS", "the code is no failure"},
      {"fail", "clFlush=CL_OUT_OF_RESOURCE", R"(did you mean "CL_OUT_OF_RESOURCES"?)"},
      {"fail", "clFlush=-4294967296", "unknown code"},
      {"fail", "clGetPlatformIDs", "the loader answers clGetPlatformIDs itself"},
      {"fail", "", "expected FUNCTION[@N][=CODE], but found nothing"},
      {"suppress", " ", "expected FILE, but found nothing"},
  };
  for (const auto& row : rows) {
    core::OptionSet options;
    EXPECT_THAT(error_of([&] { options.set(row[0], row[1]); }), HasSubstr(row[2]));
    EXPECT_TRUE(options.given.empty() && options.faults.empty()) << row[0] << '=' << row[1];
  }
}

TEST_F(Options, TheMachineCannotBeReshapedOnceALoaderHasSeenIt) {
  all_platforms();
  EXPECT_THAT(error_of([] { set_option("devices", "5"); }),
              HasSubstr(R"(GPUMOCK_NEEDS_OPTIONS("devices=5"))"));
}

TEST_F(Options, PlatformsAndDevicesMultiply) {
  GPUMOCK_NEEDS_OPTIONS("platforms=3", "devices=2");
  Lines names;
  for (cl_platform_id platform : all_platforms()) {
    names.push_back(text_of(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    EXPECT_EQ(devices_of(platform).size(), 2U);
  }
  EXPECT_EQ(names, (Lines{"gpumock", "gpumock 2", "gpumock 3"}));
}

// As files, since loading one by its name skips the checks.
TEST_F(Profiles, TheBuiltInOnesAreValid) {
  ASSERT_FALSE(core::built_in_profiles().empty());
  for (const core::BuiltInProfile& profile : core::built_in_profiles()) {
    EXPECT_EQ(profile_error(std::string(profile.json)), "nothing was thrown") << profile.name;
  }
}

TEST_F(Profiles, APlatformInheritsFromItsSectionAndThatFromTheDefault) {
  const TemporaryFile profile(
      "\xEF\xBB\xBF// Two vendors.\r\n"
      R"({"version": 1, "extends": "default", "opencl": {
            "devices": 2,
            "device": {"CL_DEVICE_NAME": "shared"},
            "platforms": [{}, {"devices": 3, "device": {"CL_DEVICE_VENDOR": "second"}}]}})");
  GPUMOCK_NEEDS_OPTIONS("profile=" + profile.path());
  Lines seen;
  for (cl_platform_id platform : all_platforms()) {
    const auto devices = devices_of(platform);
    seen.push_back(std::to_string(devices.size()) + " " +
                   text_of(clGetDeviceInfo, devices.at(0), CL_DEVICE_NAME) + " " +
                   text_of(clGetDeviceInfo, devices.at(0), CL_DEVICE_VENDOR));
  }
  EXPECT_EQ(seen, (Lines{"2 shared gpumock", "3 shared second"}));
}

TEST_F(Profiles, ErrorsGiveTheFileTheLineAndTheCause) {
  const auto opencl = [](const std::string& members) {
    return "{\"version\": 1, \"opencl\": {\n" + members + "\n}}";
  };
  const auto device = [&](const std::string& members) {
    return opencl("\"device\": {\n" + members + "\n}");
  };
  const std::pair<std::string, const char*> rows[] = {
      {"", ":1: syntax error"},
      {"{\"version\": 1,\n}", ":2: syntax error"},
      {"{\"version\": 1} x", ":1: syntax error"},
      {"[]", ":1: a profile must be an object"},
      {"{}", R"(:1: "version" is missing)"},
      {R"({"version": 2})", ":1: this gpumock reads profile version 1, not 2"},
      {"{\"version\": 1,\n\"version\": 1}", R"(:2: key "version" is given twice)"},
      {R"({"version": 1, "opncl": {}})", R"(:1: unknown key "opncl"; did you mean "opencl"?)"},
      {R"({"version": 1, "extends": "defalt"})", R"(:1: unknown profile "defalt")"},
      {R"({"version": 1, "opencl": 3})", ":1: opencl must be an object"},
      {std::string(100, '['), ":1: nested more than 16 deep"},
      {opencl(R"("devices": 0)"), ":2: devices is 0, but must be from 1 to 64"},
      {opencl(R"("devices": -1)"), ":2: devices must be a whole number from 1 to 64, but is -1"},
      {opencl(R"("devices": "2")"),
       R"(:2: devices must be a whole number from 1 to 64, but is the string "2")"},
      {opencl(R"("devices": 1.0)"), ":2: devices must be a whole number from 1 to 64, but is 1.0"},
      {opencl(R"("platforms": [])"), ":2: platforms must have 1 to 8 entries"},
      {opencl(R"("platforms": {})"), ":2: platforms must be a list"},
      {opencl(R"("platforms": [{"devise": {}}])"), R"(:2: unknown key "devise")"},
      {opencl(R"("resolves_unadvertised_functions": 1)"),
       ":2: resolves_unadvertised_functions must"},
      {device(R"("CL_DEVICE_NAM": "x")"), ":3: unknown "},
      {device(R"("CL_DEVICE_NAME": null)"), ":3: CL_DEVICE_NAME must be a string"},
      {device(R"("CL_DEVICE_TYPE": "GPU")"), ":3: unknown "},
      {device(R"("CL_DEVICE_VERSION": "3.0")"), ":3: CL_DEVICE_VERSION must begin like"},
      {device(R"("CL_DEVICE_VENDOR_ID": 4294967296)"), ":3: CL_DEVICE_VENDOR_ID is 4294967296"},
      {device(R"("CL_DEVICE_MEM_BASE_ADDR_ALIGN": 24)"), ":3: CL_DEVICE_MEM_BASE_ADDR_ALIGN must"},
      {device(R"("CL_DEVICE_MAX_WORK_ITEM_SIZES": [1])"), ":3: CL_DEVICE_MAX_WORK_ITEM_SIZES must"},
  };
  for (const auto& [json, error] : rows) {
    EXPECT_THAT(profile_error(json), testing::StartsWith(error)) << json;
  }
}

}  // namespace gpumock::tests::options_test
