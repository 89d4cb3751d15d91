#include <CL/cl.h>

#include <gpumock/gtest.hpp>

class Contexts : public gpumock::Test {
 protected:
  static cl_context create() {
    const cl_device_type type = CL_DEVICE_TYPE_ALL;
    return clCreateContextFromType(nullptr, type, nullptr, nullptr, nullptr);  // leaked
  }
};

TEST_F(Contexts, AreCounted) {
  cl_context context = create();
  EXPECT_REFCOUNT_DELTA(context, +1, clRetainContext(context));
  clReleaseContext(context);
  clReleaseContext(context);
}

TEST_F(Contexts, MayRaiseAnExpectedFinding) {
  GPUMOCK_NEEDS_FAKE();
  cl_context context = create();
  clReleaseContext(context);
  EXPECT_FINDING("double-release", clReleaseContext(context));
}

TEST_F(Contexts, MayNeedAMachineOfTheirOwn) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2");
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  EXPECT_EQ(platforms, 2U);
}

TEST_F(Contexts, Leak) { EXPECT_NE(create(), nullptr); }
