#include "support.hpp"

namespace gpumock::device_code::cuda::linker_test {

struct Input {
  InputType type;
  std::string data;
};

Input ptx_input(const std::string& body) { return {InputType::ptx, ptx_with(body)}; }
Input caller() { return ptx_input(".extern .func helper(); .visible .entry k() { call helper; }"); }

// An input's failure is seen here because complete() repeats it.
Outcome link_and_load(const std::vector<Input>& inputs) {
  Linker linker({});
  for (const Input& input : inputs) linker.add(input.type, bytes_of(input.data));
  std::vector<std::byte> cubin;
  const Outcome outcome = linker.complete(cubin);
  return outcome.code == CUDA_SUCCESS ? load(cubin, {}) : outcome;
}

TEST(CudaLinker, ResolvesCallsAcrossInputs) {
  const Outcome outcome = link_and_load(
      {caller(),
       ptx_input(".visible .func helper() { .shared .b8 tile[40]; st.shared.u8 [tile], 0; }")});
  EXPECT_EQ(kernel_of(outcome, "k").shared_bytes, 40U);
  EXPECT_THAT(outcome.image.functions, testing::ElementsAre("helper"));
}

TEST(CudaLinker, NamesMissingAndDuplicateSymbols) {
  const Input callee = ptx_input(".visible .func helper() {}");
  EXPECT_THAT(link_and_load({caller(), ptx_input(".func helper() {}")}),
              IsRejected(CUDA_ERROR_INVALID_SOURCE, "no input defines 'helper'"));
  EXPECT_THAT(link_and_load({callee, callee}),
              IsRejected(CUDA_ERROR_INVALID_SOURCE, "'helper' is defined by two"));
  EXPECT_THAT(link_and_load({}), IsAccepted());
}

TEST(CudaLinker, StrongDefinitionReplacesWeakOnes) {
  const Input weak = ptx_input(".weak .global .u8 v = 1; .func own() {}");
  const Outcome outcome = link_and_load({weak, ptx_input(".visible .global .u8 v = 2;"), weak});
  EXPECT_EQ(hex_of(variable_of(outcome, "v")), "02");
  EXPECT_EQ(outcome.image.variables.size(), 1U);
}

TEST(CudaLinker, GarbageGivesEachTypesCode) {
  for (const auto& [type, code] : {std::pair{InputType::cubin, CUDA_ERROR_INVALID_IMAGE},
                                   {InputType::ptx, CUDA_ERROR_INVALID_IMAGE},
                                   {InputType::fatbin, CUDA_ERROR_INVALID_IMAGE},
                                   {InputType::object, CUDA_ERROR_UNKNOWN},
                                   {InputType::library, CUDA_ERROR_UNKNOWN},
                                   {InputType::nvvm, CUDA_ERROR_JIT_COMPILER_NOT_FOUND}}) {
    EXPECT_EQ(Linker({}).add(type, bytes_of(std::string(200, 'x'))).code, code)
        << static_cast<int>(type);
  }
}

using CudaLinkerOfBinaries = BuiltImages;

TEST_F(CudaLinkerOfBinaries, KeepsAllThatTheInputDescribes) {
  expect_test_kernels(link_and_load({{InputType::cubin, built("relocatable.cubin")}}));
  expect_test_kernels(link_and_load({{InputType::ptx, built("kernels.ptx")}}));
}

TEST_F(CudaLinkerOfBinaries, NeedsRelocatableCode) {
  for (const Input& input :
       {Input{InputType::cubin, built("kernels.cubin")}, {InputType::fatbin, built("size.fatbin")}})
    EXPECT_THAT(link_and_load({input}), IsRejected(CUDA_ERROR_NO_BINARY_FOR_GPU, "-rdc"));
}

TEST_F(CudaLinkerOfBinaries, SkipsAFatbinForOtherDevices) {
  EXPECT_THAT(Linker({.architecture = 75}).add(InputType::fatbin, bytes_of(built("size.fatbin"))),
              IsAccepted());
}

TEST_F(CudaLinkerOfBinaries, TakesObjectsWholeAndLibraryMembersAsNeeded) {
  const Input object{InputType::object, built("helper.o")},
      library{InputType::library, built("helper.a")};
  EXPECT_EQ(link_and_load({object}).image.kernels.size(), 1U);
  EXPECT_EQ(link_and_load({library, caller()}).image.kernels.size(), 2U);
  EXPECT_EQ(link_and_load({library, object, caller()}).image.kernels.size(), 2U);
}

}  // namespace gpumock::device_code::cuda::linker_test
