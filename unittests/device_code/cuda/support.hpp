// Inputs for the tests of the image readers, and short forms of what they return.
#pragma once

#include <cuda.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda {

inline Bytes bytes_of(std::string_view data) { return std::as_bytes(std::span(data)); }

inline Outcome load_data(std::string_view data, unsigned architecture = 90) {
  return load(bytes_of(data), {.architecture = architecture});
}

inline std::string ptx_with(const std::string& body, const std::string& version = "8.3",
                            const std::string& target = "sm_90") {
  return ".version " + version + "\n.target " + target + "\n.address_size 64\n" + body + "\n";
}

// These throw, and so fail the test, if the image was rejected or lacks the name.
KernelSignature kernel_of(const Outcome& outcome, std::string_view name);
Variable variable_of(const Outcome& outcome, std::string_view name);

std::string layout_of(const KernelSignature& kernel);  // "SIZE@OFFSET ..."
std::string hex_of(const Variable& variable);

// Checks an image made from inputs/kernels.cu.
void expect_test_kernels(const Outcome& outcome);

MATCHER_P2(IsRejected, code, cause, "") {
  *result_listener << "code " << arg.code << ": " << arg.reason;
  return arg.code == code && arg.reason.find(cause) != std::string::npos;
}

MATCHER(IsAccepted, "") {
  *result_listener << arg.reason;
  return arg.code == CUDA_SUCCESS;
}

// For tests that read what nvcc built.
class BuiltImages : public testing::Test {
 protected:
  void SetUp() override;
  static std::string built(const std::string& name);
};

}  // namespace gpumock::device_code::cuda
