#include <CL/cl.h>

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
  CompileRequest program =
      request(types + "kernel void k(" + declaration + ") {}", "-cl-std=CL3.0");
  program.target.features.insert(program.target.features.end(),
                                 {"__opencl_c_pipes", "__opencl_c_generic_address_space"});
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
    const Parameter expected{"x",  type_name, ParameterKind::value,
                             size, 0,         CL_KERNEL_ARG_ACCESS_NONE};
    EXPECT_EQ(parameter(declaration), expected) << declaration;
  }
}

TEST(CompilerSignatures, PointersHaveTheQualifiersOfWhatTheyPointTo) {
  using enum ParameterKind;
  const std::tuple<const char*, const char*, ParameterKind, cl_kernel_arg_type_qualifier> cases[] =
      {{"global void * x", "void*", global_pointer, 0},
       {"global int* const volatile x", "int*", global_pointer, 0},
       {"global unsigned char const* x", "uchar*", global_pointer, CL_KERNEL_ARG_TYPE_CONST},
       {"__local volatile uint4* restrict x", "uint4*", local_pointer,
        CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT},
       {"constant struct padded* x", "struct padded*", constant_pointer, CL_KERNEL_ARG_TYPE_CONST},
       {"global count_t* x", "count_t*", global_pointer, 0},
       {"tile_t x", "tile_t", local_pointer, CL_KERNEL_ARG_TYPE_CONST},
       {"local const float x[]", "float*", local_pointer, CL_KERNEL_ARG_TYPE_CONST},
       {"global int x[restrict 4]", "int*", global_pointer, CL_KERNEL_ARG_TYPE_RESTRICT}};
  for (const auto& [declaration, type_name, kind, qualifiers] : cases) {
    const Parameter expected{"x", type_name, kind, 0, 0, CL_KERNEL_ARG_ACCESS_NONE, qualifiers};
    EXPECT_EQ(parameter(declaration), expected) << declaration;
  }
}

TEST(CompilerSignatures, ImagesHaveATypeAndAnAccess) {
  const std::tuple<const char*, const char*, cl_uint, cl_uint> cases[] = {
      {"", "image1d_t", CL_MEM_OBJECT_IMAGE1D, CL_KERNEL_ARG_ACCESS_READ_ONLY},
      {"read_only", "image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_KERNEL_ARG_ACCESS_READ_ONLY},
      {"read_write", "image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER,
       CL_KERNEL_ARG_ACCESS_READ_WRITE},
      {"", "canvas_t", CL_MEM_OBJECT_IMAGE2D, CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
      {"const", "image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_KERNEL_ARG_ACCESS_READ_ONLY},
      {"__write_only", "image3d_t", CL_MEM_OBJECT_IMAGE3D, CL_KERNEL_ARG_ACCESS_WRITE_ONLY}};
  for (const auto& [qualifier, type_name, image_type, access] : cases) {
    const Parameter expected{"x", type_name, ParameterKind::image, 0, image_type, access};
    EXPECT_EQ(parameter(std::string{qualifier} + " " + type_name + " x"), expected) << type_name;
  }
}

TEST(CompilerSignatures, KnowsSamplersAndPipes) {
  EXPECT_EQ(parameter("const sampler_t x"),
            (Parameter{"x", "sampler_t", ParameterKind::sampler, 0, 0, CL_KERNEL_ARG_ACCESS_NONE}));
  EXPECT_EQ(parameter("lookup_t x").kind, ParameterKind::sampler);
  EXPECT_EQ(parameter("write_only pipe unsigned x"),
            (Parameter{"x", "uint", ParameterKind::global_pointer, 0, 0,
                       CL_KERNEL_ARG_ACCESS_WRITE_ONLY, CL_KERNEL_ARG_TYPE_PIPE}));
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
  EXPECT_THAT(kernel.required_work_group_size, ElementsAre(32, 3, 8));
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(32,3,8)");
}

TEST(CompilerSignatures, APlainKernelHasNoAttributes) {
  EXPECT_EQ(first_kernel(request("kernel void k() {}")), KernelSignature{.name = "k"});
}

TEST(CompilerSignatures, AddsUpLocalVariablesWithTheirAlignment) {
  const KernelSignature kernel = first_kernel(request(R"(
    typedef local float4 row_t[2];
    kernel void k(local int* dynamic) {
      local char flags[3];
      row_t rows[8];
      local int count;
      local int* private_pointer = dynamic;
      int private_array[100];
    })"));
  EXPECT_EQ(kernel.local_memory_size, 16 + 8 * 2 * 16 + 4U);
}

TEST(CompilerSignatures, RecordsWhatTheOptionsMeanForLaunchesAndQueries) {
  const auto with = [](const char* options) {
    return first_kernel(request("kernel void k() {}", options));
  };
  EXPECT_TRUE(with("-cl-kernel-arg-info").has_argument_info);
  EXPECT_FALSE(with("-cl-std=CL3.0").needs_uniform_work_groups);
  EXPECT_TRUE(with("-cl-std=CL3.0 -cl-uniform-work-group-size").needs_uniform_work_groups);
}

}  // namespace gpumock::opencl::compiler::test::signatures
