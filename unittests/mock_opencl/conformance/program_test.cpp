// Programs from source and from binaries: building, compiling and linking.
#include <fstream>

#include <gpumock/objects.hpp>

#include "test_locations.hpp"
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::program {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* two_kernels =
    "kernel void first(global int* out) { *out = 1; }\nkernel void second() {}\n";
constexpr const char* caller =
    "int answer(void); kernel void ask(global int* out) { *out = answer(); }";
constexpr const char* callee = "int answer(void) { return 42; }";

class ClProgram : public QueueTest {
 protected:
  static cl_int try_build(cl_program program, const char* options = "") {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }
  static cl_int try_compile(cl_program program, const char* options = "") {
    return clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr);
  }
  Program compile(const char* source) {
    Program program = make_program(source);
    EXPECT_OK(try_compile(program));
    return program;
  }
  cl_program link(const std::vector<cl_program>& inputs, const char* options = "") {
    return clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr,
                         nullptr, &error);
  }

  Info build_info(cl_program program) const { return Info{clGetProgramBuildInfo, program, device}; }
  cl_build_status build_status(cl_program program) const {
    return build_info(program).get<cl_build_status>(CL_PROGRAM_BUILD_STATUS);
  }
  int binary_type(cl_program program) const {
    return static_cast<int>(
        build_info(program).get<cl_program_binary_type>(CL_PROGRAM_BINARY_TYPE));
  }
  static std::vector<std::string> kernel_names(cl_program program) {
    return split(Info{clGetProgramInfo, program}.text(CL_PROGRAM_KERNEL_NAMES), ';');
  }

  static Bytes binary_of(cl_program program) {
    Bytes binary(Info{clGetProgramInfo, program}.get<std::size_t>(CL_PROGRAM_BINARY_SIZES));
    unsigned char* target = binary.data();
    EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof target, &target, nullptr));
    return binary;
  }
  cl_program load(const Bytes& binary) {
    const std::size_t size = binary.size();
    const unsigned char* data = binary.data();
    return clCreateProgramWithBinary(context, 1, &device, &size, &data, &binary_status, &error);
  }

  cl_int binary_status = 1;
};

TEST_F(ClProgram, DescribesItselfBeforeItIsBuilt) {
  const Program program = make_program(two_kernels);
  const Info info{clGetProgramInfo, program};
  EXPECT_EQ(info.get<cl_context>(CL_PROGRAM_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_uint>(CL_PROGRAM_REFERENCE_COUNT), 1U);
  EXPECT_EQ(info.get<cl_uint>(CL_PROGRAM_NUM_DEVICES), 1U);
  EXPECT_THAT(info.list<cl_device_id>(CL_PROGRAM_DEVICES), ElementsAre(device));
  EXPECT_EQ(info.text(CL_PROGRAM_SOURCE), two_kernels);
  EXPECT_THAT(info.bytes(CL_PROGRAM_IL), IsEmpty());
  EXCEPT_ON(pocl, "rejects these queries before a build") {
    EXPECT_EQ(info.get<std::size_t>(CL_PROGRAM_BINARY_SIZES), 0U);
    EXPECT_EQ(build_info(program).text(CL_PROGRAM_BUILD_LOG), "");
  }
  EXPECT_EQ(build_status(program), CL_BUILD_NONE);
  EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_NONE);
  EXPECT_EQ(build_info(program).text(CL_PROGRAM_BUILD_OPTIONS), "");

  info.expect_bad_queries_rejected(CL_PROGRAM_SOURCE);
  build_info(program).expect_bad_queries_rejected(CL_PROGRAM_BUILD_STATUS);

  std::size_t size = 0;
  for (const cl_program_info name : {CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES}) {
    EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE,
                    clGetProgramInfo(program, name, 0, nullptr, &size));
  }
}

TEST_F(ClProgram, IsCounted) {
  const Program program = make_program(two_kernels);
  EXPECT_REFCOUNT_DELTA(program.get(), +1, EXPECT_OK(clRetainProgram(program)));
  EXPECT_REFCOUNT_DELTA(program.get(), -1, EXPECT_OK(clReleaseProgram(program)));
}

TEST_F(ClProgram, JoinsItsStringsByTheirLengths) {
  const char* strings[] = {"kernel void unwanted", "joined() {}"};
  const std::size_t lengths[] = {12, 0};
  const Program program = own(clCreateProgramWithSource(context, 2, strings, lengths, &error));
  EXPECT_EQ(Info(clGetProgramInfo, program).text(CL_PROGRAM_SOURCE), "kernel void joined() {}");

  EXPECT_BAD_VALUE(clCreateProgramWithSource(context, 0, strings, nullptr, &error));
  EXCEPT_ON(pocl, "crashes on a null list of strings") {
    EXPECT_BAD_VALUE(clCreateProgramWithSource(context, 1, nullptr, nullptr, &error));
  }
  strings[1] = nullptr;
  EXPECT_BAD_VALUE(clCreateProgramWithSource(context, 2, strings, nullptr, &error));
}

TEST_F(ClProgram, DescribesItsBuild) {
  const char* options = "-cl-mad-enable -w";
  const Program program = build(two_kernels, options);
  EXPECT_EQ(build_status(program), CL_BUILD_SUCCESS);
  EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(build_info(program).text(CL_PROGRAM_BUILD_OPTIONS), options);
  EXCEPT_ON(nvidia, "gives 4 bytes for a size") {
    EXPECT_EQ(build_info(program).get<std::size_t>(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
              0U);
  }
  EXPECT_EQ(Info(clGetProgramInfo, program).get<std::size_t>(CL_PROGRAM_NUM_KERNELS), 2U);
  EXPECT_THAT(kernel_names(program), UnorderedElementsAre("first", "second"));
}

TEST_F(ClProgram, IsBuiltAgainWithOtherMacrosOnceItsKernelsAreGone) {
  const Program program = build("kernel void NAME() {}", "-D NAME=before");
  Kernel kernel = make_kernel(program, "before");
  EXPECT_REJECTED(CL_INVALID_OPERATION, try_build(program, "-DNAME=after"));
  EXCEPT_ON(nvidia, "compiles a program that has kernels") {
    EXPECT_REJECTED(CL_INVALID_OPERATION, try_compile(program, "-DNAME=after"));
  }
  kernel.reset();
  EXPECT_OK(try_build(program, "-DNAME=after"));
  EXPECT_THAT(kernel_names(program), ElementsAre("after"));
}

TEST_F(ClProgram, LogsWhyItsBuildFailed) {
  const Program program =
      make_program("kernel void broken(global int* out) { *out = undeclared_name; }");
  EXPECT_REJECTED(CL_BUILD_PROGRAM_FAILURE, try_build(program));
  EXPECT_EQ(build_status(program), CL_BUILD_ERROR);
  EXPECT_THAT(build_info(program).text(CL_PROGRAM_BUILD_LOG), HasSubstr("undeclared_name"));
  EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel(program, "broken", &error));
  EXPECT_REJECTED(CL_COMPILE_PROGRAM_FAILURE, try_compile(program));
  EXPECT_REJECTED(CL_BUILD_PROGRAM_FAILURE, try_build(make_program(caller)));
}

TEST_F(ClProgram, BuildRejectsBadArguments) {
  const Program program = make_program(two_kernels);
  cl_device_id null_device = nullptr;
  EXPECT_BAD_VALUE(clBuildProgram(program, 1, nullptr, "", nullptr, nullptr));
  EXPECT_BAD_VALUE(clBuildProgram(program, 0, &device, "", nullptr, nullptr));
  EXPECT_BAD_VALUE(clBuildProgram(program, 0, nullptr, "", nullptr, this));
  EXCEPT_ON(pocl | nvidia, "crashes on a null device") {
    EXPECT_REJECTED(CL_INVALID_DEVICE,
                    clBuildProgram(program, 1, &null_device, "", nullptr, nullptr));
  }
  EXCEPT_ON(nvidia, "reports a bad option as a failed build") {
    EXPECT_REJECTED(CL_INVALID_BUILD_OPTIONS, try_build(program, "-no-such-option"));
    EXPECT_REJECTED(CL_INVALID_COMPILER_OPTIONS, try_compile(program, "-no-such-option"));
  }
}

TEST_F(ClProgram, ComesBackFromItsBinary) {
  const Program loaded = own(load(binary_of(build(two_kernels))));
  EXPECT_EQ(binary_status, CL_SUCCESS);
  EXPECT_EQ(binary_type(loaded), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_OK(try_build(loaded));
  EXPECT_THAT(kernel_names(loaded), UnorderedElementsAre("first", "second"));
  EXPECT_EQ(Info(clGetKernelInfo, make_kernel(loaded, "first")).get<cl_uint>(CL_KERNEL_NUM_ARGS),
            1U);
  EXPECT_REJECTED(CL_INVALID_OPERATION, try_compile(loaded));
}

TEST_F(ClProgram, RejectsABinaryOfAnEarlierGpumock) {
  GPUMOCK_NEEDS_FAKE();
  std::ifstream file(GPUMOCK_TEST_TESTS_DIR "/input/data/opencl-binary-3.bin", std::ios::binary);
  const std::string binary(std::istreambuf_iterator<char>(file), {});
  ASSERT_THAT(binary, testing::StartsWith("gpumock OpenCL 3"));
  EXPECT_REJECTED(CL_INVALID_BINARY, load(Bytes(binary.begin(), binary.end())));
  EXPECT_EQ(binary_status, CL_INVALID_BINARY);
}

TEST_F(ClProgram, RejectsBadBinaries) {
  const Bytes junk = counting(64);
  EXCEPT_ON(nvidia, "checks a binary only when it is built") {
    EXPECT_REJECTED(CL_INVALID_BINARY, load(junk));
    EXPECT_EQ(binary_status, CL_INVALID_BINARY);
  }

  const std::size_t size = junk.size(), zero = 0;
  const unsigned char* data = junk.data();
  const unsigned char* null_data = nullptr;
  EXPECT_BAD_VALUE(clCreateProgramWithBinary(context, 0, &device, &size, &data, nullptr, &error));
  EXPECT_BAD_VALUE(clCreateProgramWithBinary(context, 1, nullptr, &size, &data, nullptr, &error));
  EXPECT_BAD_VALUE(clCreateProgramWithBinary(context, 1, &device, nullptr, &data, nullptr, &error));
  EXCEPT_ON(pocl, "crashes on a null list of binaries") {
    EXPECT_BAD_VALUE(
        clCreateProgramWithBinary(context, 1, &device, &size, nullptr, nullptr, &error));
  }
  EXPECT_BAD_VALUE(clCreateProgramWithBinary(context, 1, &device, &zero, &data, nullptr, &error));
  EXPECT_BAD_VALUE(
      clCreateProgramWithBinary(context, 1, &device, &size, &null_data, nullptr, &error));
}

TEST_F(ClProgram, HasNoUnknownBuiltInKernel) {
  EXPECT_BAD_VALUE(
      clCreateProgramWithBuiltInKernels(context, 1, &device, "no.such.kernel", &error));
  EXPECT_BAD_VALUE(clCreateProgramWithBuiltInKernels(context, 1, &device, nullptr, &error));
  EXPECT_BAD_VALUE(
      clCreateProgramWithBuiltInKernels(context, 0, nullptr, "no.such.kernel", &error));
}

TEST_F(ClProgram, CompilesWithEmbeddedHeaders) {
  const Program header = make_program("#define NAME from_header\n");
  const Program program = make_program("#include \"names/kernel.h\"\nkernel void NAME() {}");
  const char* name = "names/kernel.h";
  EXCEPT_ON(pocl, "does not check the list of headers") {
    EXPECT_BAD_VALUE(
        clCompileProgram(program, 0, nullptr, "", 1, nullptr, &name, nullptr, nullptr));
    EXPECT_BAD_VALUE(
        clCompileProgram(program, 0, nullptr, "", 0, header.address(), &name, nullptr, nullptr));
  }
  EXPECT_OK(
      clCompileProgram(program, 0, nullptr, "", 1, header.address(), &name, nullptr, nullptr));
  EXPECT_EQ(binary_type(program), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_THAT(kernel_names(own(link({program}))), ElementsAre("from_header"));
  EXCEPT_ON(pocl, "looks for kernels in a compiled object") {
    EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel(program, "from_header", &error));
  }
}

TEST_F(ClProgram, LinksObjectsAndLibraries) {
  const Program library = own(link({compile(callee)}, "-create-library"));
  EXPECT_EQ(binary_type(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  const Program linked = own(link({compile(caller), library}));
  EXPECT_EQ(build_status(linked), CL_BUILD_SUCCESS);
  EXPECT_EQ(binary_type(linked), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_THAT(kernel_names(linked), ElementsAre("ask"));
  EXCEPT_ON(pocl | nvidia, "builds a linked program again") {
    EXPECT_REJECTED(CL_INVALID_OPERATION, try_build(linked));
  }
}

TEST_F(ClProgram, LinksAnObjectThatCameBackFromItsBinary) {
  const Program object = own(load(binary_of(compile(callee))));
  EXPECT_EQ(binary_type(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_THAT(kernel_names(own(link({compile(caller), object}))), ElementsAre("ask"));
}

TEST_F(ClProgram, LinkFailsOnAMissingDefinition) {
  const Program object = compile(caller);
  // A driver may return a program that holds the log.
  Program failed;
  EXPECT_REJECTED(CL_LINK_PROGRAM_FAILURE, (failed = Program{link({object})}, error));
}

TEST_F(ClProgram, LinkRejectsBadArguments) {
  SKIP_ON(nvidia, "reports bad arguments as a failed link, or crashes on them");
  const Program object = compile(two_kernels);
  EXPECT_BAD_VALUE(
      clLinkProgram(context, 0, nullptr, "", 0, object.address(), nullptr, nullptr, &error));
  EXPECT_BAD_VALUE(clLinkProgram(context, 0, nullptr, "", 1, nullptr, nullptr, nullptr, &error));
  EXPECT_BAD_VALUE(
      clLinkProgram(context, 1, nullptr, "", 1, object.address(), nullptr, nullptr, &error));
  EXPECT_BAD_VALUE(
      clLinkProgram(context, 0, nullptr, "", 1, object.address(), nullptr, this, &error));
  EXCEPT_ON(pocl, "crashes on a null program") {
    EXPECT_REJECTED(CL_INVALID_PROGRAM, link({object, nullptr}));
  }
  EXPECT_REJECTED(CL_INVALID_OPERATION, link({object, make_program(callee)}));
  EXPECT_REJECTED(CL_INVALID_LINKER_OPTIONS, link({object}, "-no-such-option"));
}

TEST_F(ClProgram, TakesNoHeaderOrObjectOfAnotherContext) {
  SKIP_ON(pocl | nvidia, "accepts them, or reports a failed link");
  const Program object = compile(callee);
  const char* name = "callee.h";
  context = make_context();
  EXPECT_WRONG_CONTEXT(clCompileProgram(make_program(caller), 0, nullptr, "", 1, object.address(),
                                        &name, nullptr, nullptr));
  EXPECT_WRONG_CONTEXT(link({object}));
}

}  // namespace
}  // namespace gpumock::conformance::program
