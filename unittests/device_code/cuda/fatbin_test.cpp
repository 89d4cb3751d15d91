#include "support.hpp"

namespace gpumock::device_code::cuda::fatbin_test {

// Each fatbin has cubins for sm_80, sm_86 and sm_90a, and PTX for sm_80.
using Fatbin = BuiltImages;

TEST_F(Fatbin, PrefersTheClosestCubinToPtx) {
  for (const char* name : {"none.fatbin", "speed.fatbin", "size.fatbin"}) {
    for (const auto& [device, binary] : {std::pair{80U, 80U}, {89, 86}, {90, 90}, {120, 120}}) {
      SCOPED_TRACE(name + (" on " + std::to_string(device)));
      const Outcome outcome = load_data(built(name), device);
      EXPECT_EQ(outcome.image.binary_target, binary);
      EXPECT_EQ(layout_of(kernel_of(outcome, "empty")), "4@0");
      const bool is_from_ptx = kernel_of(outcome, "empty").registers == 0;
      EXPECT_EQ(is_from_ptx, device == 120);
    }
  }
}

TEST_F(Fatbin, PtxForANewerDeviceStandsInOnlyForMachineCodeThatRuns) {
  const Outcome outcome = load_data(built("newer_ptx.fatbin"), 90);
  EXPECT_NE(outcome.image.program, nullptr);
  EXPECT_EQ(outcome.image.ptx_target, 100U);
  EXPECT_EQ(outcome.image.binary_target, 90U);
  EXPECT_EQ(load_data(built("newer_ptx.fatbin"), 80).code, CUDA_ERROR_NO_BINARY_FOR_GPU);
}

TEST_F(Fatbin, WithNoUsableEntryListsWhatItHas) {
  EXPECT_THAT(load_data(built("size.fatbin"), 75),
              IsRejected(CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_90a cubin"));
}

TEST_F(Fatbin, DamagedCubinIsNotReplacedByPtx) {
  const std::string elf = "\177ELF", zstd = "\x28\xb5\x2f\xfd";
  for (const auto& [name, magic] : {std::pair{"none.fatbin", elf}, {"size.fatbin", zstd}}) {
    std::string fatbin = built(name);
    for (std::size_t at = 0; (at = fatbin.find(magic)) != fatbin.npos;) fatbin[at] ^= 0x10;
    EXPECT_EQ(load_data(fatbin).code, CUDA_ERROR_INVALID_IMAGE) << name;
  }
}

TEST_F(Fatbin, EveryTruncationIsInvalid) {
  const std::string fatbin = built("size.fatbin");
  for (std::size_t size = 0; size < fatbin.size(); ++size)
    ASSERT_EQ(load_data(fatbin.substr(0, size)).code, CUDA_ERROR_INVALID_IMAGE) << size;
  for (const std::size_t size : {4, 16})
    EXPECT_EQ(load_data(fatbin.substr(0, size) + std::string(fatbin.size(), 0)).code,
              CUDA_ERROR_INVALID_IMAGE)
        << size;
}

}  // namespace gpumock::device_code::cuda::fatbin_test
