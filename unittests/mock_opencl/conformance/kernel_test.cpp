// Creating kernels, their queries and their arguments.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::kernel {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr const char* source = R"(
  typedef struct { char tag; long value; } Pair;
  kernel void mixed(global const float* restrict input, local int* scratch, constant uint* table,
                    unsigned int count, float3 direction, Pair pair) {}
  kernel __attribute__((reqd_work_group_size(4, 2, 1))) void shaped(int unused) {}
)";

class ClKernel : public QueueTest {
 protected:
  Program program = build(source, "-cl-kernel-arg-info");
  Kernel kernel = make_kernel(program, "mixed");
  Bytes value = Bytes(32);
};

TEST_F(ClKernel, DescribesItself) {
  const Info info{clGetKernelInfo, kernel};
  EXPECT_EQ(info.text(CL_KERNEL_FUNCTION_NAME), "mixed");
  EXPECT_EQ(info.get<cl_uint>(CL_KERNEL_NUM_ARGS), 6U);
  EXPECT_EQ(info.get<cl_uint>(CL_KERNEL_REFERENCE_COUNT), 1U);
  EXPECT_EQ(info.get<cl_context>(CL_KERNEL_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_program>(CL_KERNEL_PROGRAM), program.get());
  EXPECT_EQ(info.text(CL_KERNEL_ATTRIBUTES), "");
  EXPECT_THAT(Info(clGetKernelInfo, make_kernel(program, "shaped")).text(CL_KERNEL_ATTRIBUTES),
              HasSubstr("reqd_work_group_size(4,"));
  info.expect_bad_queries_rejected(CL_KERNEL_FUNCTION_NAME);
}

TEST_F(ClKernel, IsCountedAndKeepsItsProgramAlive) {
  EXPECT_REFCOUNT_DELTA(kernel.get(), +1, EXPECT_OK(clRetainKernel(kernel)));
  EXPECT_REFCOUNT_DELTA(kernel.get(), -1, EXPECT_OK(clReleaseKernel(kernel)));
  program.reset();
  auto* const parent = Info{clGetKernelInfo, kernel}.get<cl_program>(CL_KERNEL_PROGRAM);
  EXPECT_EQ(Info(clGetProgramInfo, parent).text(CL_PROGRAM_SOURCE), source);
}

TEST_F(ClKernel, NeedsAKnownNameInABuiltProgram) {
  cl_uint count = 0;
  EXPECT_REJECTED(CL_INVALID_KERNEL_NAME, clCreateKernel(program, "absent", &error));
  EXPECT_BAD_VALUE(clCreateKernel(program, nullptr, &error));
  EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE,
                  clCreateKernel(make_program(source), "mixed", &error));
  EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE,
                  clCreateKernelsInProgram(make_program(source), 0, nullptr, &count));
}

TEST_F(ClKernel, IsMadeForEveryFunctionOfAProgram) {
  cl_uint count = 0;
  EXPECT_OK(clCreateKernelsInProgram(program, 0, nullptr, &count));
  EXPECT_EQ(count, 2U);
  cl_kernel handles[2] = {};
  EXPECT_BAD_VALUE(clCreateKernelsInProgram(program, 1, handles, nullptr));
  EXPECT_OK(clCreateKernelsInProgram(program, 2, handles, nullptr));
  std::vector<std::string> names;
  for (cl_kernel handle : handles) {
    const Kernel made{handle};
    names.push_back(Info{clGetKernelInfo, made}.text(CL_KERNEL_FUNCTION_NAME));
  }
  EXPECT_THAT(names, UnorderedElementsAre("mixed", "shaped"));
}

TEST_F(ClKernel, DescribesItsWorkGroups) {
  const Info info{clGetKernelWorkGroupInfo, kernel, device};
  const auto largest = info.get<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE);
  EXPECT_GE(largest, 1U);
  EXPECT_LE(largest, device_value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  EXPECT_EQ(Info(clGetKernelWorkGroupInfo, kernel, cl_device_id{})
                .get<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
            largest);
  EXPECT_GE(info.get<std::size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1U);
  EXPECT_EQ(info.bytes(CL_KERNEL_PRIVATE_MEM_SIZE).size(), sizeof(cl_ulong));
  EXPECT_EQ(info.get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), Triple{});
  EXPECT_EQ(Info(clGetKernelWorkGroupInfo, make_kernel(program, "shaped"), device)
                .get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            (Triple{4, 2, 1}));
  EXPECT_OK(clSetKernelArg(kernel, 1, 1024, nullptr));
  EXPECT_GE(info.get<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE), 1024U);
  info.expect_bad_queries_rejected(CL_KERNEL_WORK_GROUP_SIZE);
  EXPECT_BAD_VALUE(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_GLOBAL_WORK_SIZE,
                                            value.size(), value.data(), nullptr));
}

TEST_F(ClKernel, DescribesItsArguments) {
  const struct {
    const char* name;
    const char* type;
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_type_qualifier qualifiers;
  } arguments[] = {
      {"input", "float*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
       CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
      {"scratch", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_NONE},
      {"table", "uint*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST},
      {"count", "uint", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE},
      {"direction", "float3", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE},
      {"pair", "Pair", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE},
  };
  cl_uint index = 0;
  for (const auto& argument : arguments) {
    SCOPED_TRACE(argument.name);
    const Info info{clGetKernelArgInfo, kernel, index++};
    EXPECT_EQ(info.text(CL_KERNEL_ARG_NAME), argument.name);
    EXPECT_EQ(info.text(CL_KERNEL_ARG_TYPE_NAME), argument.type);
    EXPECT_EQ(info.get<cl_kernel_arg_address_qualifier>(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
              argument.space);
    EXPECT_EQ(info.get<cl_kernel_arg_type_qualifier>(CL_KERNEL_ARG_TYPE_QUALIFIER),
              argument.qualifiers);
    EXPECT_EQ(info.get<cl_uint>(CL_KERNEL_ARG_ACCESS_QUALIFIER),
              cl_uint{CL_KERNEL_ARG_ACCESS_NONE});
  }
  Info{clGetKernelArgInfo, kernel, 0U}.expect_bad_queries_rejected(CL_KERNEL_ARG_NAME);
  EXCEPT_ON(nvidia, "calls a bad index a bad value") {
    EXPECT_REJECTED(CL_INVALID_ARG_INDEX, clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME,
                                                             value.size(), value.data(), nullptr));
  }
}

TEST_F(ClKernel, TakesValuesOfExactlyTheirSize) {
  const std::pair<cl_uint, std::size_t> sizes[] = {
      {3, sizeof(cl_uint)}, {4, sizeof(cl_float3)}, {5, 16}};
  for (const auto& [index, size] : sizes) {
    SCOPED_TRACE(index);
    EXPECT_OK(clSetKernelArg(kernel, index, size, value.data()));
    EXCEPT_ON(pocl, "checks only the sizes of some types") {
      EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, index, size - 1, value.data()));
      EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, index, size * 2, value.data()));
    }
    EXPECT_REJECTED(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, index, size, nullptr));
  }
  EXPECT_REJECTED(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 6, 4, value.data()));
}

TEST_F(ClKernel, TakesABufferOrNullForAPointer) {
  const Memory buffer = make_buffer(16);
  cl_mem null_buffer = nullptr;
  for (const cl_uint index : {0, 2}) {
    EXPECT_REFCOUNT_DELTA(
        buffer.get(), 0,
        EXPECT_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), buffer.address())));
    EXPECT_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &null_buffer));
    EXPECT_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), nullptr));
    EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, index, 4, buffer.address()));
  }
  EXCEPT_ON(pocl, "checks the size of a null value") {
    EXPECT_OK(clSetKernelArg(kernel, 0, 0, nullptr));
  }
  const Context other = make_context();
  const Memory foreign = own(clCreateBuffer(other, 0, 16, nullptr, &error));
  EXCEPT_ON(pocl | nvidia, "accepts another context's buffer or calls it invalid") {
    EXPECT_WRONG_CONTEXT(clSetKernelArg(kernel, 0, sizeof(cl_mem), foreign.address()));
  }
}

TEST_F(ClKernel, TakesOnlyASizeForLocalMemory) {
  EXPECT_OK(clSetKernelArg(kernel, 1, 100, nullptr));
  EXCEPT_ON(nvidia, "accepts no bytes of local memory") {
    EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 0, nullptr));
  }
  EXPECT_REJECTED(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 4, value.data()));
}

class ClImageKernel : public ImageTest {
 protected:
  Kernel make_filter() {
    return make_kernel(build("kernel void filter(read_only image2d_t from, write_only image2d_t to,"
                             "                   sampler_t sampler, global int* out) {}",
                             "-cl-kernel-arg-info"),
                       "filter");
  }
  static cl_int set(cl_kernel kernel, cl_uint index, const void* handle) {
    return clSetKernelArg(kernel, index, sizeof handle, &handle);
  }
};

TEST_F(ClImageKernel, RunsWithImagesAndASampler) {
  const Kernel kernel = make_filter();
  const Info from{clGetKernelArgInfo, kernel, 0U};
  EXPECT_EQ(from.text(CL_KERNEL_ARG_TYPE_NAME), "image2d_t");
  EXPECT_EQ(from.get<cl_uint>(CL_KERNEL_ARG_ACCESS_QUALIFIER),
            cl_uint{CL_KERNEL_ARG_ACCESS_READ_ONLY});
  EXPECT_EQ(Info(clGetKernelArgInfo, kernel, 1U).get<cl_uint>(CL_KERNEL_ARG_ACCESS_QUALIFIER),
            cl_uint{CL_KERNEL_ARG_ACCESS_WRITE_ONLY});

  const Memory readable = own(create_image(plane.description, CL_MEM_READ_ONLY));
  const Memory writable = own(create_image(plane.description, CL_MEM_WRITE_ONLY));
  const auto sampler =
      own(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &error));
  EXPECT_OK(set(kernel, 0, readable));
  EXPECT_OK(set(kernel, 1, writable));
  EXPECT_OK(set(kernel, 2, sampler));
  EXPECT_OK(set(kernel, 3, nullptr));
  EXPECT_OK(
      clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, plane.extent.data(), nullptr, NO_EVENTS));
  EXPECT_OK(clFinish(queue));
  EXPECT_REJECTED(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 4, sampler.address()));
}

TEST_F(ClImageKernel, RejectsObjectsThatDoNotSuitTheParameter) {
  const Kernel kernel = make_filter();
  EXCEPT_ON(pocl | nvidia, "ignores an image's access flags") {
    EXPECT_REJECTED(CL_INVALID_ARG_VALUE,
                    set(kernel, 0, own(create_image(plane.description, CL_MEM_WRITE_ONLY))));
    EXPECT_REJECTED(CL_INVALID_ARG_VALUE,
                    set(kernel, 1, own(create_image(plane.description, CL_MEM_READ_ONLY))));
  }
  EXCEPT_ON(pocl, "does not check the kind of an object") {
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, set(kernel, 0, nullptr));
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, set(kernel, 0, make_buffer(16)));
    EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, set(kernel, 3, own(create_image(plane.description))));
    EXPECT_REJECTED(CL_INVALID_SAMPLER, set(kernel, 2, nullptr));
  }
}

TEST_F(ClImageKernel, TakesAMissingValueForAnInvalidObject) {
  SKIP_ON(pocl, "gives CL_INVALID_ARG_VALUE, as earlier specifications allowed");
  const Kernel kernel = make_filter();
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
  EXPECT_REJECTED(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 2, sizeof(cl_sampler), nullptr));
}

}  // namespace
}  // namespace gpumock::conformance::kernel
