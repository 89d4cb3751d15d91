// Stand-ins for kernels.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::stand_in_test {

class StandIns : public MachineTest {
 protected:
  // Launches `sum` over sixteen threes, and returns the launch's status.
  cl_int run_sum() {
    cl_kernel kernel = make_kernel("sum");
    cl_mem terms = make_buffer();
    total = make_buffer();
    const cl_int three = 3;
    clEnqueueFillBuffer(queue, terms, &three, sizeof three, 0, buffer_size, UNLINKED);
    clSetKernelArg(kernel, 0, sizeof terms, &terms);
    clSetKernelArg(kernel, 1, 24, nullptr);
    clSetKernelArg(kernel, 2, sizeof total, &total);
    const size_t offset[] = {1, 2}, global[] = {8, 2}, local[] = {4, 1};
    cl_event event = nullptr;
    clEnqueueNDRangeKernel(queue, kernel, 2, offset, global, local, 0, nullptr, &event);
    clFinish(queue);
    return status_of(keep(event));
  }

  std::string complaint_about_sum() {
    EXPECT_EQ(run_sum(), CL_OUT_OF_RESOURCES);
    return take_only("invalid-call").message;
  }

  cl_mem total = nullptr;
};

using Terms = std::span<const int>;
using Sizes = std::array<size_t, 3>;

TEST_F(StandIns, GetTheGeometryAndTheMemory) {
  stand_in("sum", [](const Launch& launch, Terms terms, LocalMemory scratch, std::span<int> sum) {
    EXPECT_EQ(launch.dimensions, 2U);
    EXPECT_EQ(launch.global_size, (Sizes{8, 2, 1}));
    EXPECT_EQ(launch.local_size, (Sizes{4, 1, 1}));
    EXPECT_EQ(launch.global_offset, (Sizes{1, 2, 0}));
    EXPECT_EQ(scratch.size, 24U);
    for (const int term : terms) sum[0] += term;
  });
  EXPECT_EQ(run_sum(), CL_COMPLETE);
  EXPECT_EQ(contents_of(total).front(), 48);
}

TEST_F(StandIns, GetTheValuesOfTheEnqueueAndTheRestOfAnAllocation) {
  stand_in("scale", [](const Launch&, std::span<float> values, float factor) {
    EXPECT_EQ(values.size(), 14U);
    values[0] *= factor;
  });
  auto* values = static_cast<float*>(make_svm());
  values[2] = 1;
  cl_kernel kernel = make_kernel("scale");
  clSetKernelArgSVMPointer(kernel, 0, values + 2);
  for (const float factor : {2.0F, 5.0F}) {
    clSetKernelArg(kernel, 1, sizeof factor, &factor);
    launch(kernel);
  }
  clFinish(queue);
  EXPECT_EQ(values[2], 10);

  stand_in("scale", [](const Launch&, std::span<float>, double) {});
  launch(kernel);
  const std::string launched = traced("launched at");
  clFinish(queue);
  const Finding finding = take_only("invalid-call");
  EXPECT_EQ(finding.message,
            "the stand-in of kernel \"scale\" failed: argument 1 has 4 bytes, but it takes 8");
  EXPECT_EQ(story_of(finding), Lines{launched});

  stand_in("scale", [](const Launch&, std::span<float>, std::span<float>) {});
  launch(kernel);
  clFinish(queue);
  EXPECT_THAT(take_only("invalid-call").message, HasSubstr("argument 1 is not memory"));
}

TEST_F(StandIns, ALaunchWithoutOneRunsTheKernel) {
  EXPECT_EQ(run_sum(), CL_COMPLETE);
  EXPECT_EQ(contents_of(total).front(), 6);
  EXPECT_EQ(testing::PrintToString(launches()), "{ sum over 8 x 2 }");
}

TEST_F(StandIns, AreAllThatRunsWhenDeviceCodeIsSkipped) {
  set_option("device-code", "skip");
  EXPECT_EQ(run_sum(), CL_COMPLETE);
  EXPECT_EQ(contents_of(total).front(), 0);
  EXPECT_EQ(testing::PrintToString(launches()), "{ sum over 8 x 2 }");
  stand_in("sum", [](const Launch&, Terms, LocalMemory, std::span<int> sum) { sum[0] = 1; });
  EXPECT_EQ(run_sum(), CL_COMPLETE);
  EXPECT_EQ(contents_of(total).front(), 1);
}

TEST_F(StandIns, AMismatchOrAnExceptionFailsTheLaunch) {
  stand_in("sum", [](const Launch&, Terms) {});
  EXPECT_THAT(complaint_about_sum(), HasSubstr("it takes 1 arguments, but the kernel has 3"));
  stand_in("sum", [](const Launch&, size_t, LocalMemory, Terms) {});
  EXPECT_THAT(complaint_about_sum(), HasSubstr("argument 0 is memory: take it as a std::span"));
  stand_in("sum", [](const Launch&, Terms, size_t, Terms) {});
  EXPECT_THAT(complaint_about_sum(), HasSubstr("argument 1 is local memory"));
  stand_in("sum", [](const Launch&, Terms, LocalMemory, LocalMemory) {});
  EXPECT_THAT(complaint_about_sum(), HasSubstr("argument 2 is not local memory"));
  stand_in("sum", [](const Launch&) { throw std::runtime_error("diverged"); });
  EXPECT_THAT(complaint_about_sum(), HasSubstr("diverged"));
}

TEST_F(StandIns, MayNotWriteReadOnlyMemory) {
  cl_kernel kernel = make_kernel("scale");
  cl_mem constant = keep(clCreateBuffer(context, CL_MEM_READ_ONLY, 4, nullptr, nullptr));
  const float factor = 1;
  clSetKernelArg(kernel, 0, sizeof constant, &constant);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);
  stand_in("scale", [](const Launch&, std::span<float>, float) {});
  launch(kernel);
  clFinish(queue);
  EXPECT_THAT(take_only("invalid-call").message, HasSubstr("argument 0, which is read-only"));
}

}  // namespace gpumock::tests::stand_in_test
