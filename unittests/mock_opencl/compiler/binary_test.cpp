#include <random>

#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::binary {

Module sample_module() {
  const Parameter parameter{
      "x",  "T", ParameterKind::image, 5, 0, ImageShape::volume, Access::write_only, true,
      true, true};
  const KernelSignature kernel{.name = "k",
                               .parameters = {parameter},
                               .required_group_size = {9, 10, 11},
                               .needs_uniform_groups = true,
                               .shared_bytes = 12,
                               .variables = {0},
                               .attributes = "cold",
                               .has_argument_info = true};
  const device_code::Variable variable{.name = "v",
                                       .size = 16,
                                       .alignment = 8,
                                       .initial_bytes = {std::byte{0}, std::byte{0xff}},
                                       .is_constant = true,
                                       .pointers = {{8, "v"}}};
  return {{{{kernel}, {variable}, {"f"}, {"k"}, {"w"}, {"u"}}, "bitcode"}, ModuleKind::library};
}

TEST(CompilerBinary, KeepsEveryField) {
  EXPECT_EQ(from_binary(to_binary(sample_module())), sample_module());
}

TEST(CompilerBinary, KeepsEverythingThatWasCompiled) {
  const Outcome compiled = compile(request(R"(
    void elsewhere(void);
    inline void helper(void) { elsewhere(); }
    kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(constant int* p, float3 v) { helper(); })"));
  ASSERT_TRUE(is_clean(compiled));
  EXPECT_EQ(from_binary(to_binary(compiled.module)), compiled.module);
  EXPECT_EQ(from_binary(to_binary({})), Module{});
}

TEST(CompilerBinary, RejectsAnyOtherLength) {
  std::vector<std::byte> bytes = to_binary(sample_module());
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(from_binary({bytes.data(), size})) << size;
  bytes.emplace_back();
  EXPECT_FALSE(from_binary(bytes));
}

TEST(CompilerBinary, RejectsEveryFlippedBit) {
  std::vector<std::byte> bytes = to_binary(sample_module());
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    EXPECT_FALSE(from_binary(bytes)) << bit;
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
  }
}

TEST(CompilerBinary, RejectsGarbageAfterAnyValidStart) {
  const std::vector<std::byte> valid = to_binary(sample_module());
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::byte> bytes = valid;
    bytes.resize(random() % (valid.size() - 8));
    for (auto count = random() % 300; count > 0; --count)
      bytes.push_back(static_cast<std::byte>(random() % 4 == 0 ? random() : 0));
    EXPECT_FALSE(from_binary(bytes)) << round;
  }
}

TEST(CompilerBinary, RejectsAnUnknownEnumeratorDespiteARightChecksum) {
  Module module = sample_module();
  module.kernels[0].parameters[0].shape = static_cast<ImageShape>(6);
  EXPECT_FALSE(from_binary(to_binary(module)));
}

TEST(CompilerBinary, RejectsWhatLiesOutsideItsVariablesDespiteARightChecksum) {
  Module module = sample_module();
  module.kernels[0].variables = {1};
  EXPECT_FALSE(from_binary(to_binary(module)));
  module = sample_module();
  module.variables[0].pointers[0].offset = 9;
  EXPECT_FALSE(from_binary(to_binary(module)));
}

}  // namespace gpumock::opencl::compiler::test::binary
