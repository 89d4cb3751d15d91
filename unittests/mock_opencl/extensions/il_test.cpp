#include <fstream>
#include <iterator>

#include "mock_opencl/global_variables_api.hpp"
#include "unittests/mock_opencl/extensions/support.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::conformance::il {
namespace {

struct Settings {
  cl_char tag;
  cl_double factor;
};

Bytes file_bytes(const char* path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

class ClIl : public ExtensionTest {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(has_extension("cl_khr_il_program"), "SPIR-V programs");
    NEEDS_FEATURE(!kernels.empty(), "clang-15 at build time");
  }

  cl_program create(const Bytes& bytes) {
    return clCreateProgramWithIL(context, bytes.data(), bytes.size(), &error);
  }
  static cl_int build_with(cl_program program, const char* options = "") {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }
  static Bytes binary_of(cl_program program) {
    Bytes binary(Info{clGetProgramInfo, program}.get<std::size_t>(CL_PROGRAM_BINARY_SIZES));
    const unsigned char* start = binary.data();
    EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    return binary;
  }
  Program reload(cl_program program) {
    const Bytes binary = binary_of(program);
    const unsigned char* start = binary.data();
    const std::size_t length = binary.size();
    return own(clCreateProgramWithBinary(context, 1, &device, &length, &start, nullptr, &error));
  }
  std::string log_of(cl_program program) const {
    return Info{clGetProgramBuildInfo, program, device}.text(CL_PROGRAM_BUILD_LOG);
  }

  Bytes kernels = file_bytes(IL_KERNELS_SPIRV);
};

TEST_F(ClIl, KernelsHaveSignaturesAndRun) {
  const Program program =
      own(FETCHED(clCreateProgramWithILKHR)(context, kernels.data(), kernels.size(), &error));
  EXPECT_OK(build_with(program, "-cl-std=CL2.0 -cl-kernel-arg-info"));
  const Info info{clGetProgramInfo, program};
  EXPECT_EQ(info.bytes(CL_PROGRAM_IL), kernels);
  EXPECT_EQ(info.text(CL_PROGRAM_SOURCE), "");
  EXPECT_EQ(info.text(CL_PROGRAM_KERNEL_NAMES), "scale;specialized");

  const Kernel kernel = make_kernel(program, "scale");
  const Info group{clGetKernelWorkGroupInfo, kernel, device};
  EXPECT_EQ(group.get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), (Triple{4, 1, 1}));
  EXPECT_EQ(group.get<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE), 32U);
  const Info argument{clGetKernelArgInfo, kernel, 0U};
  EXPECT_EQ(argument.text(CL_KERNEL_ARG_TYPE_NAME), "int*");
  EXPECT_EQ(argument.get<cl_bitfield>(CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);

  const Memory buffer = buffer_of({1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0});
  const Settings settings{'x', 3};
  const std::size_t items = 4;
  EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.address()));
  EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, sizeof settings - 1, &settings));
  EXPECT_OK(clSetKernelArg(kernel, 1, sizeof settings, &settings));
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, NO_EVENTS));
  EXPECT_EQ(contents_of(buffer).at(12), 12);
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, clSetKernelArg(make_kernel(program, "specialized"), 1,
                                                        sizeof(cl_mem), buffer.address()));
}

TEST_F(ClIl, ModulesLinkAndSurviveAsBinaries) {
  const Program caller = own(create(file_bytes(IL_CALLER_SPIRV)));
  EXPECT_REJECTED(CL_BUILD_PROGRAM_FAILURE, build_with(caller));
  EXPECT_NE(log_of(caller).find("twice"), std::string::npos);

  const Program library = own(create(kernels));
  const cl_program inputs[] = {caller, library};
  for (cl_program input : inputs) {
    EXPECT_OK(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  }
  const Program linked =
      own(clLinkProgram(context, 0, nullptr, "", 2, inputs, nullptr, nullptr, &error));
  const Program loaded = reload(linked);
  EXPECT_OK(build_with(loaded));
  EXPECT_EQ(Info(clGetProgramInfo, loaded).get<std::size_t>(CL_PROGRAM_NUM_KERNELS), 3U);
}

TEST_F(ClIl, ASyclKernelGoesByItsType) {
  const Program program = own(create(file_bytes(IL_SYCL_SPIRV)));
  EXPECT_OK(build_with(program));
  int runs = 0;
  GPUMOCK_NEEDS_FAKE();
  stand_in("app::Count", [&](const Launch&) { ++runs; });
  EXPECT_OK(clEnqueueTask(queue, make_kernel(program, "_ZTSN3app5CountE"), NO_EVENTS));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(runs, 1);
}

TEST_F(ClIl, TheHostReachesVariables) {
  NEEDS_FEATURE(has_extension("cl_intel_global_variable_access"), "access to variables");
  using namespace opencl;
  using Table = std::array<cl_int, 4>;
  const auto read = FETCHED(clEnqueueReadGlobalVariableINTEL);
  const auto write = FETCHED(clEnqueueWriteGlobalVariableINTEL);
  const auto table_of = [&](cl_program program) {
    Table table{};
    EXPECT_OK(read(queue, program, "table", CL_TRUE, sizeof table, 0, table.data(), NO_EVENTS));
    return table;
  };
  const Program program = own(create(file_bytes(IL_SYCL_SPIRV)));
  const cl_int value = 9;
  const auto write_at = [&](const char* name, std::size_t offset, const void* source) {
    return write(queue, program, name, CL_FALSE, sizeof value, offset, source, NO_EVENTS);
  };
  EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE, write_at("table", 0, &value));
  EXPECT_OK(build_with(program));
  EXPECT_REJECTED(CL_INVALID_ARG_VALUE, write_at("chair", 0, &value));
  EXPECT_BAD_VALUE(write_at(nullptr, 0, &value));
  EXPECT_BAD_VALUE(write_at("table", 0, nullptr));
  EXPECT_BAD_VALUE(write_at("table", 13, &value));
  EXPECT_OK(write_at("table", 12, &value));
  EXPECT_EQ(table_of(program), (Table{1, 2, 3, 9}));

  const Program loaded = reload(program);
  EXPECT_OK(build_with(loaded));
  EXPECT_EQ(table_of(loaded), (Table{1, 2, 3, 4}));
}

TEST_F(ClIl, SpecializationConstants) {
  const Program program = own(create(kernels));
  const auto set = clSetProgramSpecializationConstant;
  const cl_long value = 9;
  EXPECT_OK(set(program, 7, sizeof(cl_int), &value));
  EXPECT_REJECTED(CL_INVALID_SPEC_ID, set(program, 8, sizeof(cl_int), &value));
  EXPECT_BAD_VALUE(set(program, 7, sizeof value, &value));
  EXPECT_BAD_VALUE(set(program, 7, sizeof(cl_int), nullptr));
  EXPECT_REJECTED(CL_INVALID_PROGRAM, set(make_program(";"), 7, sizeof(cl_int), &value));
  EXPECT_OK(build_with(program));
}

TEST_F(ClIl, SpecializationShapesTheKernel) {
  // A kernel "k" whose work-group has the size of constant 1 in each dimension.
  const cl_uint words[] = {0x07230203, 0x10200, 0,       9,      0,  // the header
                           0x20011,    4,       0x20011, 6,    // OpCapability Addresses, Kernel
                           0x3000e,    2,       2,             // OpMemoryModel Physical64 OpenCL
                           0x4000f,    6,       5,       'k',  // OpEntryPoint
                           0x6014b,    5,       38,      2,      2,
                           2,                                // OpExecutionModeId LocalSizeId
                           0x40047,    2,       1,       1,  // OpDecorate SpecId
                           0x40015,    1,       32,      0,  // OpTypeInt
                           0x40032,    1,       2,       2,  // OpSpecConstant
                           0x20013,    3,       0x30021, 4,      3,  // OpTypeVoid, OpTypeFunction
                           0x50036,    3,       5,       0,      4,  // OpFunction
                           0x200f8,    6,       0x100fd, 0x10038};
  const Program program = own(create(bytes_at(words, sizeof words)));
  for (const cl_uint size : {2, 3, 4}) {
    if (size != 2) EXPECT_OK(clSetProgramSpecializationConstant(program, 1, sizeof size, &size));
    EXPECT_OK(build_with(program));
    const Kernel kernel = make_kernel(program, "k");
    EXPECT_EQ(Info(clGetKernelWorkGroupInfo, kernel, device)
                  .get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
              (Triple{size, size, size}));
  }
}

TEST_F(ClIl, BadInputGivesAnErrorOrALog) {
  EXPECT_BAD_VALUE(clCreateProgramWithIL(context, nullptr, 4, &error));
  EXPECT_BAD_VALUE(clCreateProgramWithIL(context, kernels.data(), 0, &error));
  EXPECT_BAD_VALUE(create(counting(64)));
  EXPECT_REJECTED(CL_INVALID_BUILD_OPTIONS, build_with(own(create(kernels)), "--no-such"));

  GPUMOCK_NEEDS_FAKE();
  const Program truncated = own(create(slice(kernels, 0, kernels.size() - 4)));
  EXPECT_REJECTED(CL_BUILD_PROGRAM_FAILURE, build_with(truncated));
  EXPECT_EQ(log_of(truncated), "error: invalid SPIR-V: it ends inside a function\n");
  kernels[5] = 9;  // the minor version
  EXPECT_BAD_VALUE(create(kernels));
}

using ClIlAbsent = ExtensionTest;

TEST_F(ClIlAbsent, TheProfileCanTakeItAway) {
  GPUMOCK_NEEDS_OPTIONS(PROFILE_OPTION("limited.json"));
  const cl_uint header[] = {0x07230203, 0x00010000, 0, 1, 0};
  EXPECT_REJECTED(CL_INVALID_OPERATION,
                  clCreateProgramWithIL(context, header, sizeof header, &error));
  EXPECT_REJECTED(CL_INVALID_OPERATION,
                  clSetProgramSpecializationConstant(make_program(";"), 0, 4, header));
}

using ClLoading = ClIl;

TEST_F(ClLoading, NoKindOfProgramKeepsAThreadWaiting) {
  GPUMOCK_NEEDS_FAKE();
  const auto small_call = [&] { EXPECT_OK(clFlush(queue)); };
  std::string source;
  for (int i = 0; i < 300; ++i)
    source += "kernel void k" + std::to_string(i) + "(global int* p) {}\n";
  for (const std::size_t length : {std::size_t{0}, source.size()}) {
    const WatchedImage image(source, small_call);
    const char* text = image.data();
    own(clCreateProgramWithSource(context, 1, &text, &length, &error));
  }
  {
    const WatchedImage image(padded_spirv(kernels), small_call);
    own(clCreateProgramWithIL(context, image.data(), image.size(), &error));
  }
  const Bytes binary = binary_of(build(source.c_str()));
  const WatchedImage image(std::string(binary.begin(), binary.end()), small_call);
  const auto* start = reinterpret_cast<const unsigned char*>(image.data());
  const std::size_t length = image.size();
  own(clCreateProgramWithBinary(context, 1, &device, &length, &start, nullptr, &error));
}

// A thread can see that status only if its query is answered in the middle of a build.
TEST_F(ClLoading, OtherThreadsSeeABuildInProgress) {
  GPUMOCK_NEEDS_FAKE();
  const Program from_il = own(create(kernels));
  EXPECT_OK(build_with(from_il));
  const Program from_binary = reload(from_il);
  for (cl_program program : {cl_program{from_il}, cl_program{from_binary}}) {
    const std::jthread builder([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_OK(build_with(program));
    });
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    cl_build_status status = CL_BUILD_NONE;
    while (status != CL_BUILD_IN_PROGRESS && std::chrono::steady_clock::now() < deadline) {
      EXPECT_OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status,
                                      &status, nullptr));
    }
    EXPECT_EQ(status, CL_BUILD_IN_PROGRESS);
  }
}

}  // namespace
}  // namespace gpumock::conformance::il
