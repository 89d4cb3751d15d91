// Tests that fail, skip or crash on purpose. verdict_test.cpp runs them and reads their output.
#include <CL/cl.h>
#include <sys/resource.h>

#include <cstdlib>

#include <gpumock/calls.hpp>
#include <gpumock/control.h>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>
#include <gpumock/stand_in.hpp>

namespace gpumock::specimens {

using Specimen = FakeTest;

cl_context make_context() {
  return clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
}

void release_twice() {
  cl_context context = make_context();
  clReleaseContext(context);
  clReleaseContext(context);
}

// Builds the kernels `scale` and `shift`, and creates the first.
void make_kernels() {
  const char* source = "kernel void scale() {} kernel void shift() {}";
  cl_context context = make_context();
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  clReleaseKernel(clCreateKernel(program, "scale", nullptr));
  clReleaseProgram(program);
  clReleaseContext(context);
}

void crash() {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::abort();
}

TEST_F(Specimen, Leaks) { make_context(); }

TEST_F(Specimen, FollowsAFailure) { clReleaseContext(make_context()); }

TEST_F(Specimen, ExpectsItsLeak) {
  expect_finding("leak");
  make_context();
}

TEST_F(Specimen, ReleasesTwice) {
  allow_findings("leak");
  release_twice();
}

TEST_F(Specimen, ExpectsInVain) { expect_finding("double-release"); }

TEST_F(Specimen, StopsShortOfItsFaults) {
  fail("clCreateContextFromType@1,clCreateContextFromType@3");
  set_option("fail-command", "copy");
  make_context();
  clReleaseContext(make_context());
}

TEST_F(Specimen, MisspellsAStandIn) {
  stand_in("scael", [](const Launch&) {});
  make_kernels();
}

TEST_F(Specimen, LeavesItsStandInsUnused) {
  for (const char* kernel : {"scale", "shift"}) stand_in(kernel, [](const Launch&) {});
  make_kernels();
}

TEST_F(Specimen, SkipsHalfWay) {
  fail("clCreateBuffer");
  expect_finding("double-release");
  make_context();
  GTEST_SKIP() << "not today";
}

TEST_F(Specimen, StopsAtAnAssertion) {
  make_context();
  FAIL() << "the real cause";
}

TEST_F(Specimen, Crashes) {
  release_twice();
  crash();
}

TEST_F(Specimen, PassesElsewhere) {
  GPUMOCK_NEEDS_OPTIONS("devices=3", "strict");
  EXPECT_STREQ(gpumock_get_option("devices"), "3");
  EXPECT_STREQ(gpumock_get_option("strict"), "on");
}

TEST_F(Specimen, FailsElsewhere) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  ADD_FAILURE() << "two \"quoted\"\nlines";
  make_context();
}

TEST_F(Specimen, SkipsElsewhere) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  GTEST_SKIP() << "not there either";
}

TEST_F(Specimen, CrashesElsewhere) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  release_twice();
  crash();
}

TEST_F(Specimen, ExitsElsewhere) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  std::exit(0);
}

TEST_F(Specimen, NeedsABadValue) { GPUMOCK_NEEDS_OPTIONS("devices=many"); }

TEST_F(Specimen, NeedsABadName) { GPUMOCK_NEEDS_OPTIONS("device=2"); }

TEST_F(Specimen, NeedsAnOptionTwice) { GPUMOCK_NEEDS_OPTIONS("fail=clFlush", "fail=clFinish"); }

TEST_F(Specimen, NeedsAMissingDriver) { GPUMOCK_NEEDS_REAL_ICD("libno-such-driver.so"); }

}  // namespace gpumock::specimens
