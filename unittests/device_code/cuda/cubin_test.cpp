#include <elf.h>

#include "support.hpp"

namespace gpumock::device_code::cuda::cubin_test {

using Cubin = BuiltImages;

TEST_F(Cubin, DescribesKernelsAndVariables) {
  for (const char* name : {"kernels.cubin", "relocatable.cubin"}) {
    SCOPED_TRACE(name);
    const Outcome outcome = load_data(built(name));
    expect_test_kernels(outcome);
    EXPECT_GT(kernel_of(outcome, "busy").registers, kernel_of(outcome, "bounded").registers);
  }
}

TEST_F(Cubin, RunsOnLaterDevicesOfItsMajorVersion) {
  const std::string cubin = built("sm_80.cubin");
  EXPECT_EQ(load_data(cubin, 86).image.binary_target, 80U);
  for (const unsigned device : {75, 90})
    EXPECT_THAT(load_data(cubin, device), IsRejected(CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_80"));
}

TEST_F(Cubin, ForAnExactArchitectureRunsOnNoOther) {
  const std::string cubin = built("sm_100a.cubin");
  EXPECT_EQ(load_data(cubin, 100).image.ptx_target, 80U);
  EXPECT_THAT(load_data(cubin, 103), IsRejected(CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_100a"));
}

TEST_F(Cubin, DamagedHeaderGivesTheDriversCode) {
  for (const auto& [offset, code] :
       {std::pair<std::size_t, CUresult>{EI_MAG0, CUDA_ERROR_INVALID_IMAGE},
        {EI_CLASS, CUDA_ERROR_UNKNOWN},
        {offsetof(Elf64_Ehdr, e_type), CUDA_SUCCESS},
        {offsetof(Elf64_Ehdr, e_machine), CUDA_ERROR_INVALID_IMAGE}}) {
    std::string cubin = built("kernels.cubin");
    cubin[offset] ^= 0x10;
    EXPECT_EQ(load_data(cubin).code, code) << offset;
  }
}

TEST_F(Cubin, EveryTruncationIsInvalid) {
  const std::string cubin = built("sm_80.cubin");
  for (std::size_t size = 0; size < cubin.size(); ++size)
    ASSERT_EQ(load_data(cubin.substr(0, size), 80).code, CUDA_ERROR_INVALID_IMAGE) << size;
  for (const std::size_t size : {4, 16, 64, 1024})
    EXPECT_EQ(load_data(cubin.substr(0, size) + std::string(cubin.size(), 0), 80).code,
              CUDA_ERROR_INVALID_IMAGE)
        << size;
}

}  // namespace gpumock::device_code::cuda::cubin_test
