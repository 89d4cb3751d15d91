// What the tests of extensions share. Like the conformance tests, they also run on real drivers.
#pragma once

#include <CL/cl_ext.h>

#include <gpumock/stand_in.hpp>

#include "test_locations.hpp"
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance {

class ExtensionTest : public QueueTest {
 protected:
  // 0 if the device lacks it.
  cl_version version_of(const std::string& extension) const;

  template <typename Function>
  Function* fetch(const char* name) const {
    return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  // `add_one(global uchar*)`.
  Kernel make_add_one();
};

#define FETCHED(function) fetch<decltype(function)>(#function)

// For GPUMOCK_NEEDS_OPTIONS: a profile in this folder.
#define PROFILE_OPTION(name) "profile=" GPUMOCK_TEST_TESTS_DIR "/mock_opencl/extensions/" name

}  // namespace gpumock::conformance
