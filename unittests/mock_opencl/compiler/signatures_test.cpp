#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::signatures {

KernelSignature first_kernel(const CompileRequest& program) {
  const Outcome outcome = build(program);
  EXPECT_TRUE(is_clean(outcome));
  return outcome.module.kernels.at(0);
}

Parameter parameter(const std::string& declaration) {
  const std::string types = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    struct padded { char c; float3 v; };
    typedef struct __attribute__((packed)) { char c; int i; } packed_t;
    union either { char c; long l; };
    enum colour { red };
    typedef unsigned int count_t;
    typedef local const float* tile_t;
    typedef write_only image2d_t canvas_t;
    typedef sampler_t lookup_t;
  )";
  const CompileRequest program =
      request(types + "kernel void k(" + declaration + ") {}", "-cl-std=CL3.0");
  Parameter result = first_kernel(program).parameters.at(0);
  EXPECT_EQ(result.name, "x");
  return result;
}

TEST(CompilerSignatures, ListsDefinedKernelsInSourceOrder) {
  const Outcome outcome = build(request(R"(
    #define DEFINE(name) __kernel void name##_kernel(void) {}
    kernel void only_declared(int);
    kernel void late(int other_name);
    void helper(__attribute__((annotate("kernel"))) int kernel_count) {}
    DEFINE(made)
    void kernel swapped() {}
    __kernel_exec(1, float4) void hinted() {}
    void late(int count) {})"));
  ASSERT_TRUE(is_clean(outcome));
  std::vector<std::string> names;
  names.reserve(outcome.module.kernels.size());
  for (const KernelSignature& kernel : outcome.module.kernels) names.push_back(kernel.name);
  ASSERT_THAT(names, ElementsAre("made_kernel", "swapped", "hinted", "late"));
  EXPECT_THAT(outcome.module.kernels[0].parameters, IsEmpty());
  EXPECT_EQ(outcome.module.kernels[3].parameters.at(0).name, "count");
}

TEST(CompilerSignatures, ValuesHaveATypeNameAndASize) {
  const std::tuple<const char*, const char*, std::size_t> cases[] = {
      {"const volatile int x", "int", 4},
      {"unsigned x", "uint", 4},
      {"signed char x", "char", 1},
      {"short unsigned int x", "ushort", 2},
      {"private unsigned long x", "ulong", 8},
      {"half x", "half", 2},
      {"float3 x", "float3", 16},
      {"uchar3 x", "uchar3", 4},
      {"double16 x", "double16", 128},
      {"const struct padded x", "struct padded", 32},
      {"packed_t x", "packed_t", 5},
      {"union either x", "union either", 8},
      {"enum colour x", "enum colour", 4},
      {"count_t x", "count_t", 4}};
  for (const auto& [declaration, type_name, size] : cases) {
    const Parameter expected{"x", type_name, ParameterKind::value, size};
    EXPECT_EQ(parameter(declaration), expected) << declaration;
  }
}

TEST(CompilerSignatures, PointersHaveTheQualifiersOfWhatTheyPointTo) {
  using enum ParameterKind;
  const std::tuple<const char*, const char*, ParameterKind, std::string> cases[] = {
      {"global void * x", "void*", global_pointer, ""},
      {"global int* const volatile x", "int*", global_pointer, ""},
      {"global unsigned char const* x", "uchar*", global_pointer, "const"},
      {"__local volatile uint4* restrict x", "uint4*", local_pointer, "volatile restrict"},
      {"constant struct padded* x", "struct padded*", constant_pointer, "const"},
      {"global count_t* x", "count_t*", global_pointer, ""},
      {"tile_t x", "float*", local_pointer, "const"},
      {"local const float x[]", "float*", local_pointer, "const"},
      {"global int x[restrict 4]", "int*", global_pointer, "restrict"}};
  for (const auto& [declaration, type_name, kind, qualifiers] : cases) {
    const Parameter expected{.name = "x",
                             .type_name = type_name,
                             .kind = kind,
                             .size = 8,
                             .is_const = qualifiers == "const",
                             .is_restrict = qualifiers.ends_with("restrict"),
                             .is_volatile = qualifiers.starts_with("volatile")};
    EXPECT_EQ(parameter(declaration), expected) << declaration;
  }
}

TEST(CompilerSignatures, ImagesHaveATypeAndAnAccess) {
  const std::tuple<const char*, const char*, ImageShape, Access> cases[] = {
      {"", "image1d_t", ImageShape::line, Access::read_only},
      {"read_only", "image1d_array_t", ImageShape::line_array, Access::read_only},
      {"read_write", "image1d_buffer_t", ImageShape::buffer, Access::read_write},
      {"", "canvas_t", ImageShape::plane, Access::write_only},
      {"const", "image2d_array_t", ImageShape::plane_array, Access::read_only},
      {"__write_only", "image3d_t", ImageShape::volume, Access::write_only}};
  for (const auto& [qualifier, type_name, shape, access] : cases) {
    const Parameter expected{"x", type_name, ParameterKind::image, 8, 0, shape, access};
    EXPECT_EQ(parameter(std::string{qualifier} + " " + type_name + " x"), expected) << type_name;
  }
}

TEST(CompilerSignatures, KnowsSamplers) {
  EXPECT_EQ(parameter("const sampler_t x"),
            (Parameter{"x", "sampler_t", ParameterKind::sampler, 8}));
  EXPECT_EQ(parameter("lookup_t x").kind, ParameterKind::sampler);
}

TEST(CompilerSignatures, GathersTheAttributesOfAllDeclarations) {
  const KernelSignature kernel = first_kernel(request(R"(
    __attribute__((vec_type_hint(uchar2))) kernel void k(int);
    __attribute__(( work_group_size_hint(1,
                                         2, 3), reqd_work_group_size(4,5,6) ))
    kernel void k(__attribute__((unused)) int x) {})"));
  EXPECT_EQ(kernel.attributes,
            "vec_type_hint(uchar2) work_group_size_hint(1,2,3) reqd_work_group_size(4,5,6)");
}

TEST(CompilerSignatures, EvaluatesTheRequiredWorkGroupSize) {
  const KernelSignature kernel = first_kernel(request(R"(
    enum { rows = 3 };
    kernel __attribute__((reqd_work_group_size((TILE) * 2, rows, sizeof(int) << 1u))) void k() {})",
                                                      "-DTILE=0x10"));
  EXPECT_THAT(kernel.required_group_size, ElementsAre(32, 3, 8));
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(32,3,8)");
}

TEST(CompilerSignatures, APlainKernelHasNoAttributes) {
  EXPECT_EQ(first_kernel(request("kernel void k() {}")),
            (KernelSignature{.name = "k", .needs_uniform_groups = true}));
}

TEST(CompilerSignatures, AddsUpTheLocalVariablesThatAreUsedWithTheirAlignment) {
  const KernelSignature kernel = first_kernel(request(R"(
    typedef local float4 row_t[2];
    kernel void k(local int* dynamic) {
      local char flags[3];
      row_t rows[8];
      local int count;
      local int* private_pointer = dynamic;
      local int unused[100];
      int private_array[100];
      flags[0] = private_array[*private_pointer];
      rows[0][0] = 0;
      count = 0;
    })"));
  EXPECT_EQ(kernel.shared_bytes, 16 + 8 * 2 * 16 + 4U);
}

TEST(CompilerSignatures, RecordsWhatTheOptionsMeanForLaunchesAndQueries) {
  const auto with = [](const char* options) {
    return first_kernel(request("kernel void k() {}", options));
  };
  EXPECT_TRUE(with("-cl-kernel-arg-info").has_argument_info);
  EXPECT_FALSE(with("-cl-std=CL3.0").needs_uniform_groups);
  EXPECT_TRUE(with("-cl-std=CL3.0 -cl-uniform-work-group-size").needs_uniform_groups);
}

}  // namespace gpumock::opencl::compiler::test::signatures
