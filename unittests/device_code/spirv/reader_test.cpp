#include <gtest/gtest.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

#include "device_code/spirv/plain_module.hpp"
#include "engine/front_ends.hpp"

namespace gpumock::device_code::spirv {
namespace {

using Words = std::vector<std::uint32_t>;
using Names = std::vector<std::string>;
using Sizes = std::vector<std::size_t>;
using Extent = std::array<std::size_t, 3>;

using engine::Built;

std::span<const std::byte> bytes_of(const Words& words) { return std::as_bytes(std::span{words}); }

// Unless the module is refused before, this starts a process.
Built translate(const Words& words, std::span<const Specialization> values = {}) {
  return engine::translate_spirv(bytes_of(words), values, engine::Cache());
}

template <typename T>
T initial_value(const Variable& variable, std::size_t offset) {
  std::vector<std::byte> bytes = variable.initial_bytes;
  bytes.resize(variable.size);
  T value{};
  std::memcpy(&value, &bytes.at(offset), sizeof value);
  return value;
}

template <typename T>
const T& named(const std::vector<T>& items, const std::string& name) {
  return items.at(std::ranges::find(items, name, &T::name) - items.begin());
}

// On what clang and LLVM's translator make of kernels.cl.
class SpirvCompiled : public testing::Test {
 protected:
  void SetUp() override {
    std::ifstream file{READER_KERNELS_SPIRV, std::ios::binary};
    if (!file) GTEST_SKIP() << "needs clang-15 at build time";
    for (std::uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) {
      words.push_back(word);
    }
    static const Built built = translate(words);
    ASSERT_TRUE(built.module) << built.log;
    module = *built.module;
  }

  const KernelSignature& kernel(const std::string& name) const {
    return named(module.kernels, name);
  }

  Words words;
  engine::Module module;
};

TEST_F(SpirvCompiled, ListsKernelsInOrder) {
  Names names;
  for (const KernelSignature& each : module.kernels) names.push_back(each.name);
  EXPECT_EQ(names, (Names{"nothing", "values", "pointers", "images", "shaped", "specialized"}));
  EXPECT_TRUE(kernel("nothing").parameters.empty());
}

TEST_F(SpirvCompiled, ValuesHaveTheSizesOfOpenClC) {
  Sizes sizes;
  for (const Parameter& parameter : kernel("values").parameters) {
    EXPECT_EQ(parameter.kind, ParameterKind::value);
    sizes.push_back(parameter.size);
  }
  EXPECT_EQ(sizes, (Sizes{1, 2, 4, 8, 16, 16, 24, 5}));
  EXPECT_EQ(kernel("values").parameters.at(6).name, "g");
  EXPECT_EQ(kernel("values").parameters.at(6).type_name, "Padded");
}

TEST_F(SpirvCompiled, PointersHaveAddressSpacesAndQualifiers) {
  const auto& parameters = kernel("pointers").parameters;
  ASSERT_EQ(parameters.size(), 5U);
  EXPECT_EQ(parameters[0].kind, ParameterKind::global_pointer);
  EXPECT_EQ(parameters[2].kind, ParameterKind::constant_pointer);
  EXPECT_EQ(parameters[3].kind, ParameterKind::local_pointer);
  EXPECT_EQ(parameters[0].size, 8U);
  EXPECT_TRUE(parameters[0].is_restrict && !parameters[0].is_const);
  EXPECT_TRUE(parameters[1].is_const && !parameters[1].is_restrict);
  EXPECT_TRUE(parameters[4].is_volatile);
}

TEST_F(SpirvCompiled, ImagesHaveShapesAndAccess) {
  const auto& parameters = kernel("images").parameters;
  const std::pair<ImageShape, Access> expected[] = {
      {ImageShape::plane, Access::read_only},      {ImageShape::volume, Access::write_only},
      {ImageShape::buffer, Access::read_write},    {ImageShape::line, Access::read_only},
      {ImageShape::line_array, Access::read_only}, {ImageShape::plane_array, Access::read_only}};
  for (std::size_t i = 0; i < std::size(expected); ++i) {
    EXPECT_EQ(parameters.at(i).kind, ParameterKind::image) << i;
    EXPECT_TRUE(std::pair(parameters[i].shape, parameters[i].access) == expected[i]) << i;
  }
  EXPECT_EQ(parameters.back().kind, ParameterKind::sampler);
}

TEST_F(SpirvCompiled, GivesEachKernelItsOwnGeometryAndLocalMemory) {
  EXPECT_EQ(kernel("shaped").required_group_size, (Extent{8, 4, 2}));
  EXPECT_EQ(kernel("shaped").required_sub_group_size, 16U);
  EXPECT_EQ(kernel("specialized").group_size_hint, (Extent{32, 1, 1}));
  EXPECT_EQ(kernel("specialized").required_group_size, Extent{});
  for (const KernelSignature& each : module.kernels) {
    EXPECT_EQ(each.shared_bytes, each.name == "shaped" ? 64U * 4 + 8 : 0U) << each.name;
  }
}

TEST_F(SpirvCompiled, VariablesHaveSizesAndInitialBytes) {
  EXPECT_EQ(module.variables.size(), 4U);
  EXPECT_EQ(initial_value<int>(named(module.variables, "counter"), 0), 7);
  EXPECT_FALSE(named(module.variables, "counter").is_constant);
  EXPECT_EQ(named(module.variables, "scratch").size, 400U);
  EXPECT_EQ(named(module.variables, "root").size, 32U);
  const Variable& table = named(module.variables, "table");
  EXPECT_TRUE(table.is_constant);
  EXPECT_EQ(table.size, 48U);
  EXPECT_EQ(initial_value<double>(table, 24 + 8), 0.25);
  EXPECT_EQ(initial_value<short>(table, 24 + 16 + 4), 8);
}

TEST_F(SpirvCompiled, TheHeaderListsSpecializationConstants) {
  const std::optional<Header> header = read_header(bytes_of(words));
  ASSERT_TRUE(header);
  EXPECT_EQ(header->major_version, 1U);
  EXPECT_EQ(header->address_bits, 64U);
  Sizes size_by_id(4);
  for (const auto& constant : header->specialization_constants) {
    size_by_id.at(constant.id) = constant.size;
  }
  EXPECT_EQ(size_by_id, (Sizes{0, 4, 8, 1}));
}

TEST_F(SpirvCompiled, ListsSymbols) {
  EXPECT_EQ(module.imports, Names{"imported"});
  EXPECT_EQ(std::ranges::count(module.exports, "exported"), 1);
  EXPECT_EQ(std::ranges::count(module.exports, "counter"), 1);
  EXPECT_EQ(std::ranges::count(module.functions, "exported"), 1);
  EXPECT_EQ(std::ranges::count(module.functions, "counter"), 0);
}

TEST_F(SpirvCompiled, ReadsEitherByteOrderAtAnyAlignment) {
  for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  std::vector<std::byte> shifted(1 + 4 * words.size());
  std::memcpy(&shifted[1], words.data(), shifted.size() - 1);
  const Built built = engine::translate_spirv(std::span{shifted}.subspan(1), {}, engine::Cache());
  ASSERT_TRUE(built.module) << built.log;
  EXPECT_EQ(built.module->kernels.at(1).name, "values");
}

Words mutated(Words words, std::mt19937& random) {
  for (auto changes = 1 + random() % 3; changes > 0; --changes) {
    const std::uint32_t other = words[random() % words.size()];
    std::uint32_t& word = words[random() % words.size()];
    const std::uint32_t choices[] = {0, ~0U, word + 1, word ^ (1U << random() % 32), other};
    word = choices[random() % std::size(choices)];
  }
  if (random() % 8 == 0) words.resize(random() % words.size());
  return words;
}

TEST_F(SpirvCompiled, SeededMutationsAreRefusedOrRewrittenAsWholeInstructions) {
  std::mt19937 random{4};
  int rejected = 0;
  constexpr int rounds = 600;
  for (int round = 0; round < rounds; ++round) {
    const PlainModule plain = make_plain(bytes_of(mutated(words, random)), {});
    if (plain.problem.empty()) {
      EXPECT_TRUE(read_header(bytes_of(plain.words))) << round;
    } else {
      ++rejected;
    }
  }
  EXPECT_GT(rejected, rounds / 10);
  EXPECT_LT(rejected, rounds);
}

TEST_F(SpirvCompiled, SeededMutationsGiveAModuleOrALog) {
  std::mt19937 random{5};
  int rejected = 0;
  constexpr int rounds = 30;
  for (int round = 0; round < rounds; ++round) {
    const Built built = translate(mutated(words, random));
    ASSERT_NE(built.module.has_value(), built.log.starts_with("error: ")) << round;
    rejected += built.module ? 0 : 1;
  }
  EXPECT_GT(rejected, rounds / 4);
  EXPECT_LT(rejected, rounds);
}

// Each instruction is its opcode and operands.
Words assemble(std::vector<Words> instructions) {
  Words words{spv::MagicNumber, 0x00010200, 0, 100, 0};
  for (const spv::Capability needed :
       {spv::CapabilityAddresses, spv::CapabilityKernel, spv::CapabilityInt8})
    instructions.insert(instructions.begin(), {spv::OpCapability, needed});
  for (Words instruction : instructions) {
    instruction[0] |= static_cast<std::uint32_t>(instruction.size()) << 16;
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
  return words;
}

const Words memory_model{spv::OpMemoryModel, spv::AddressingModelPhysical64,
                         spv::MemoryModelOpenCL};
const Words kernel_k{spv::OpEntryPoint, spv::ExecutionModelKernel, 9, 'k'};
const Words int_type{spv::OpTypeInt, 1, 32, 0};
const Words void_type{spv::OpTypeVoid, 8};
const Words type_of_k{spv::OpTypeFunction, 7, 8};
const Words function_k{spv::OpFunction, 8, 9, 0, 7};
const Words label{spv::OpLabel, 10};
const Words return_void{spv::OpReturn};
const Words function_end{spv::OpFunctionEnd};

TEST(SpirvAssembled, SpecializationShapesWorkGroupsArraysAndInitializers) {
  const Words words = assemble({memory_model,
                                kernel_k,
                                {spv::OpExecutionModeId, 9, spv::ExecutionModeLocalSizeId, 2, 2, 2},
                                {spv::OpDecorate, 2, spv::DecorationSpecId, 40},
                                int_type,
                                {spv::OpSpecConstant, 1, 2, 3},
                                {spv::OpTypeArray, 3, 1, 2},
                                {spv::OpTypePointer, 4, spv::StorageClassWorkgroup, 3},
                                {spv::OpVariable, 4, 5, spv::StorageClassWorkgroup},
                                {spv::OpTypePointer, 20, spv::StorageClassCrossWorkgroup, 1},
                                {spv::OpVariable, 20, 21, spv::StorageClassCrossWorkgroup, 2},
                                void_type,
                                type_of_k,
                                function_k,
                                label,
                                {spv::OpLoad, 3, 11, 5, spv::MemoryAccessVolatileMask},
                                {spv::OpStore, 21, 2},
                                return_void,
                                function_end});
  const Specialization five[] = {{40, 4}, {40, 5}};
  for (const std::size_t value : {3, 5}) {
    const Built built = translate(words, std::span{five}.first(value == 5 ? 2 : 0));
    ASSERT_TRUE(built.module) << built.log;
    EXPECT_EQ(built.module->kernels.at(0).required_group_size[2], value);
    EXPECT_EQ(built.module->kernels.at(0).shared_bytes, 4 * value);
    EXPECT_EQ(initial_value<unsigned>(built.module->variables.at(0), 0), value);
  }
}

TEST(SpirvAssembled, GroupsCarryDecorations) {
  const Built built = translate(assemble({memory_model,
                                          kernel_k,
                                          {spv::OpDecorate, 30, spv::DecorationCPacked},
                                          {spv::OpDecorationGroup, 30},
                                          {spv::OpGroupDecorate, 30, 3},
                                          int_type,
                                          {spv::OpTypeInt, 2, 8, 0},
                                          {spv::OpTypeStruct, 3, 2, 1},
                                          void_type,
                                          {spv::OpTypeFunction, 7, 8, 3},
                                          function_k,
                                          {spv::OpFunctionParameter, 3, 4},
                                          label,
                                          return_void,
                                          function_end}));
  ASSERT_TRUE(built.module) << built.log;
  EXPECT_EQ(built.module->kernels.at(0).parameters.at(0).size, 5U);
}

TEST(SpirvAssembled, NamesWhatIsWrong) {
  const std::pair<Words, const char*> cases[] = {
      {{}, "magic number"},
      {{spv::MagicNumber, 0x00010000}, "inside its header"},
      {{spv::MagicNumber, 0x00020000, 0, 1, 0}, "version"},
      {{spv::MagicNumber, 0x00010000, 0, 1, 0, 0}, "length of 0"},
      {{spv::MagicNumber, 0x00010000, 0, 1, 0, 9U << 16}, "past the end"},
      {assemble({}), "no memory model"},
      {assemble({memory_model, {spv::OpDecorate, 1}}), "too few operands"},
      {assemble({memory_model, kernel_k, function_k, label}), "inside a function"},
  };
  for (const auto& [words, cause] : cases) {
    const Built built = translate(words);
    EXPECT_FALSE(built.module) << cause;
    EXPECT_NE(built.log.find(cause), std::string::npos) << cause << ": " << built.log;
  }
}

TEST(SpirvAssembled, WellFormedNonsenseIsABuildError) {
  const std::pair<const char*, Words> cases[] = {
      {"a shader",
       assemble({{spv::OpMemoryModel, spv::AddressingModelLogical, spv::MemoryModelGLSL450}})},
      {"a kernel with no body", assemble({memory_model, kernel_k})},
      {"a call of nothing", assemble({memory_model,
                                      kernel_k,
                                      void_type,
                                      type_of_k,
                                      function_k,
                                      label,
                                      {spv::OpFunctionCall, 8, 11, 50},
                                      return_void,
                                      function_end})},
      {"a block with no end",
       assemble({memory_model, kernel_k, void_type, type_of_k, function_k, label, function_end})},
      {"a struct that holds itself", assemble({memory_model,
                                               kernel_k,
                                               {spv::OpTypeStruct, 1, 1},
                                               void_type,
                                               {spv::OpTypeFunction, 7, 8, 1},
                                               function_k,
                                               {spv::OpFunctionParameter, 1, 2},
                                               label,
                                               return_void,
                                               function_end})},
      {"an initializer of 4 GiB",
       assemble({memory_model,
                 int_type,
                 {spv::OpConstant, 1, 2, 1U << 30},
                 {spv::OpTypeArray, 3, 1, 2},
                 {spv::OpTypeStruct, 4, 3, 1},
                 {spv::OpConstantNull, 3, 5},
                 {spv::OpConstantComposite, 4, 6, 5, 2},
                 {spv::OpTypePointer, 7, spv::StorageClassCrossWorkgroup, 4},
                 {spv::OpVariable, 7, 8, spv::StorageClassCrossWorkgroup, 6}})},
  };
  for (const auto& [what, words] : cases) {
    const Built built = translate(words);
    EXPECT_FALSE(built.module) << what;
    EXPECT_TRUE(built.log.starts_with("error: ")) << what << ": " << built.log;
  }
}

}  // namespace
}  // namespace gpumock::device_code::spirv
