// For tests that start the programs of this folder.
#pragma once

#include "unittests/support/shell.hpp"

namespace gpumock::cudart_tests {

class CudartProgram : public process_tests::ShellTest {
 protected:
  CudartProgram() {
    variables_["BUILT"] = CUDART_PROGRAMS;
    variables_["STAND_INS"] = CUDART_PROGRAMS "/libcudart_stand_ins.so";
    variables_["NVIDIA_CUDART"] = NVIDIA_CUDART;
    variables_["CONTROL"] = CONTROL_LIBRARY;
    variables_["NVCC"] = NVCC;
    variables_["UNITTESTS"] = std::filesystem::read_symlink("/proc/self/exe");
  }
};

class CudartNvccProgram : public CudartProgram {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(CUDART_PROGRAMS "/saxpy_shared")) GTEST_SKIP() << "needs nvcc";
    CudartProgram::SetUp();
  }
};

}  // namespace gpumock::cudart_tests
