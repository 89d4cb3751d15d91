// The ways by which code gets into an OpenCL program, and a launch into a queue.
#include "mock_opencl/command_buffer_api.hpp"
#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

// The system's headers have older forms of these.
using gpumock::opencl::clCommandNDRangeKernelKHR;
using gpumock::opencl::clCreateCommandBufferKHR;
using gpumock::opencl::clEnqueueCommandBufferKHR;
using gpumock::opencl::clFinalizeCommandBufferKHR;
using gpumock::opencl::clReleaseCommandBufferKHR;

class EnginePrograms : public KernelTest {
 protected:
  cl_int result_of(cl_program program, const char* name = "k") {
    cl_mem out = gpu.zeros(1);
    check(gpu.run(gpu.kernel_of(program, name), {{1}}, out));
    return gpu.read(out)[0];
  }

  cl_program compiled(const std::string& source) {
    cl_program program = gpu.unbuilt(source);
    check(clCompileProgram(program, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr,
                           nullptr));
    return program;
  }

  cl_program from_spirv(const std::string& code) {
    return gpu.keep(clCreateProgramWithIL(gpu.context, code.data(), code.size(), nullptr),
                    clReleaseProgram);
  }

  cl_program linked(const std::vector<cl_program>& parts, const char* options = "") {
    return gpu.keep(clLinkProgram(gpu.context, 0, nullptr, options, parts.size(), parts.data(),
                                  nullptr, nullptr, nullptr),
                    clReleaseProgram);
  }

  cl_program through_binary(cl_program program) {
    std::size_t size = 0;
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::vector<unsigned char> binary(size);
    const unsigned char* bytes = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
    return gpu.keep(
        clCreateProgramWithBinary(gpu.context, 1, &gpu.device, &size, &bytes, nullptr, nullptr),
        clReleaseProgram);
  }
};

constexpr const char* counts_in_variable = R"(
    global int counts[] = {10, 20};
    global int* global chosen = &counts[1];
    kernel void k(global int* out) { static global int calls; out[0] = ++*chosen + 100 * ++calls; }
    kernel void peek(global int* out) { out[0] = counts[1]; })";

TEST_F(EnginePrograms, EachHasItsOwnVariablesForAllItsKernels) {
  cl_program first = gpu.built(gpu.unbuilt(counts_in_variable));
  EXPECT_EQ(result_of(first), 121);
  EXPECT_EQ(result_of(first), 222);
  EXPECT_EQ(result_of(first, "peek"), 22);
  EXPECT_EQ(result_of(gpu.built(gpu.unbuilt(counts_in_variable))), 121);
}

TEST_F(EnginePrograms, ABinaryHoldsTheCodeAndTheInitialValues) {
  cl_program original = gpu.built(gpu.unbuilt(counts_in_variable));
  EXPECT_EQ(result_of(original), 121);
  EXPECT_EQ(result_of(gpu.built(through_binary(original))), 121);
}

TEST_F(EnginePrograms, LinkingJoinsFunctionsAndKeepsStaticOnesApart) {
  cl_program user = compiled(R"(extern constant int base; int twice(int);
      static int own(void) { return 1; }
      kernel void k(global int* out) { out[0] = twice(base) + own(); })");
  cl_program library = linked(
      {compiled("constant int base = 20;"), compiled("static int own(void) { return 2; }"
                                                     "int twice(int x) { return own() * x; }")},
      "-create-library");
  EXPECT_EQ(result_of(linked({through_binary(user), through_binary(library)})), 41);
}

TEST_F(EnginePrograms, AKernelMayCallAnother) {
  EXPECT_THAT(gpu.results_of(R"(kernel void inner(global int* out) { out[get_global_id(0)] += 2; }
      kernel void k(global int* out) { inner(out); inner(out); })",
                             4, 2),
              Each(4));
}

TEST_F(EnginePrograms, SpirvTakesTheValuesOfItsSpecializationConstants) {
  const std::string code = contents_of(ENGINE_LIBRARY_SPIRV);
  if (code.empty()) GTEST_SKIP() << "llvm-spirv is not installed";
  EXPECT_EQ(result_of(gpu.built(from_spirv(code), ""), "add_setting"), 3);
  cl_program specialized = from_spirv(code);
  const cl_int setting = -8;
  check(clSetProgramSpecializationConstant(specialized, 7, sizeof setting, &setting));
  EXPECT_EQ(result_of(gpu.built(specialized, ""), "add_setting"), -8);
}

TEST_F(EnginePrograms, LinkedSpirvKeepsItsSourceLines) {
  std::vector<cl_program> parts;
  for (const char* path : {ENGINE_LIBRARY_SPIRV, ENGINE_USER_SPIRV}) {
    const std::string code = contents_of(path);
    if (code.empty()) GTEST_SKIP() << "llvm-spirv is not installed";
    check(clCompileProgram(parts.emplace_back(from_spirv(code)), 0, nullptr, "", 0, nullptr,
                           nullptr, nullptr, nullptr));
  }
  cl_program program = linked(parts);
  EXPECT_EQ(result_of(program, "call_library"), 101);
  gpu.run(gpu.kernel_of(program, "reverse"), {{2}, {2}}, gpu.zeros(1), Local{8});
  EXPECT_THAT(
      take_findings(),
      ElementsAre(IsKernelFinding("out-of-bounds", contents_of(ENGINE_LIBRARY_SOURCE), "reads"),
                  IsFinding("out-of-bounds", HasSubstr("writes"))));
}

TEST_F(EnginePrograms, ACommandBufferRunsItsKernelsAtEachReplay) {
  cl_kernel kernel =
      gpu.kernel("kernel void k(global int* v, int add) { v[0] = v[0] * 10 + add; }");
  cl_mem value = gpu.zeros(1);
  cl_command_buffer_khr commands =
      gpu.keep(EXTENSION_FUNCTION(gpu, clCreateCommandBufferKHR)(1, &gpu.queue, nullptr, nullptr),
               EXTENSION_FUNCTION(gpu, clReleaseCommandBufferKHR));
  const std::size_t items = 1;
  for (const int add : {1, 2}) {
    Gpu::bind(kernel, value, add);
    check(EXTENSION_FUNCTION(gpu, clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1,
                                                             nullptr, &items, nullptr, 0, nullptr,
                                                             nullptr, nullptr));
  }
  check(EXTENSION_FUNCTION(gpu, clFinalizeCommandBufferKHR)(commands));
  for (const int expected : {0, 12}) {
    EXPECT_THAT(gpu.read(value), ElementsAre(expected));
    check(EXTENSION_FUNCTION(gpu, clEnqueueCommandBufferKHR)(0, nullptr, commands, 0, nullptr,
                                                             nullptr));
  }
  EXPECT_THAT(gpu.read(value), ElementsAre(1212));
}

}  // namespace
}  // namespace engine_tests
