// Knows nothing of gpumock.
#include <CL/cl.h>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace {

cl_context create() {
  return clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);  // leaked
}

}  // namespace

TEST_CASE("two_devices") {
  cl_context context = create();
  cl_uint devices = 0;
  clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, nullptr);
  CHECK(devices == 2);
  CHECK(clReleaseContext(context) == CL_SUCCESS);
}

TEST_CASE("leak") { CHECK(create() != nullptr); }
