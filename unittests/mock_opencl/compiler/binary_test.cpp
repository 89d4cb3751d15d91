#include <random>

#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::binary {

// Applications cache binaries, so every later version must read this one. Never regenerate it.
constexpr std::string_view format_1_hex =
    "4750554d4f434b4201000000000000000100000000000000010000000000000001000000000000006b010000"
    "0000000000010000000000000078010000000000000054040000000000000005000000000000000600000000"
    "000000070000000000000008000000000000000400000000000000636f6c6409000000000000000a00000000"
    "0000000b000000000000000c0000000000000001000000000000000000000000000000010000000000000001"
    "000000000000006b010000000000000001000000000000007501000000000000000100000000000000775925"
    "0020b15fe1c8";

std::vector<unsigned char> format_1_binary() {
  std::vector<unsigned char> bytes;
  for (std::size_t i = 0; i < format_1_hex.size(); i += 2) {
    bytes.push_back(std::stoi(std::string{format_1_hex.substr(i, 2)}, nullptr, 16));
  }
  return bytes;
}

TEST(CompilerBinary, ReadsFormatOne) {
  const Parameter parameter{"x", "T", ParameterKind::image, 5, 6, 7, 8};
  const KernelSignature kernel{"k", {parameter}, "cold", {9, 10, 11}, 12, true, false};
  EXPECT_EQ(from_binary(format_1_binary()),
            (Module{ModuleKind::library, {kernel}, {"k"}, {"u"}, {"w"}}));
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
  std::vector<unsigned char> bytes = format_1_binary();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(from_binary({bytes.data(), size})) << size;
  bytes.push_back(0);
  EXPECT_FALSE(from_binary(bytes));
}

TEST(CompilerBinary, RejectsEveryFlippedBit) {
  std::vector<unsigned char> bytes = format_1_binary();
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    bytes[bit / 8] ^= 1U << bit % 8;
    EXPECT_FALSE(from_binary(bytes)) << bit;
    bytes[bit / 8] ^= 1U << bit % 8;
  }
}

TEST(CompilerBinary, RejectsGarbageAfterAnyValidStart) {
  const std::vector<unsigned char> valid = format_1_binary();
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::vector<unsigned char> bytes = valid;
    bytes.resize(random() % (valid.size() - 8));
    for (auto count = random() % 300; count > 0; --count)
      bytes.push_back(random() % 4 == 0 ? random() : 0);
    EXPECT_FALSE(from_binary(bytes)) << round;
  }
}

TEST(CompilerBinary, RejectsAnUnknownKindDespiteARightChecksum) {
  EXPECT_FALSE(from_binary(to_binary({.kind = static_cast<ModuleKind>(3)})));
}

}  // namespace gpumock::opencl::compiler::test::binary
