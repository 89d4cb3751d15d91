#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {
namespace {

class DeviceFault : public MachineTest {
 protected:
  cl_int outcome_of_fill(cl_mem buffer) {
    cl_event event = nullptr;
    EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, 0, nullptr, &event), CL_SUCCESS);
    clWaitForEvents(1, &event);
    return status_of(keep(event));
  }
};

TEST_F(DeviceFault, TheChosenCommandFailsWhenItRunsAndWritesNothing) {
  cl_mem first = make_buffer();
  cl_mem second = make_buffer();
  set_option("fail-command", "fill@2");
  EXPECT_EQ(outcome_of_fill(first), CL_COMPLETE);
  EXPECT_LT(outcome_of_fill(second), 0);
  EXPECT_EQ(contents_of(second)[0], 0);
  EXPECT_EQ(outcome_of_fill(second), CL_COMPLETE);
}

TEST_F(DeviceFault, ALostDeviceStaysLostButLetsGoOfItsObjects) {
  cl_mem buffer = clCreateBuffer(context, 0, 8, nullptr, nullptr);
  cl_event pending = nullptr;
  clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, 0, nullptr, &pending);
  set_option("lose-device", "clCreateBuffer@2");
  EXPECT_NE(make_buffer(), nullptr);
  for (int call = 0; call < 2; ++call)
    EXPECT_EQ(clCreateBuffer(context, 0, 8, nullptr, nullptr), nullptr);
  EXPECT_NE(clFinish(queue), CL_SUCCESS);
  run_pending();
  EXPECT_LT(status_of(keep(pending)), 0);
  EXPECT_EQ(clReleaseMemObject(buffer), CL_SUCCESS);
}

TEST_F(DeviceFault, ACallThatEndsSomethingStillDoesSoAsItLosesTheDevice) {
  cl_mem buffer = make_buffer();
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, UNLINKED, nullptr);
  set_option("lose-device", "clEnqueueUnmapMemObject");
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, UNLINKED), CL_SUCCESS);
  EXPECT_NE(clFinish(queue), CL_SUCCESS);
}

TEST_F(DeviceFault, TheMemoryLimitCountsWhatIsHeld) {
  set_option("memory-limit", "1K");
  cl_mem most = clCreateBuffer(context, 0, 1000, nullptr, nullptr);
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(clCreateBuffer(context, 0, 25, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  clReleaseMemObject(most);
  EXPECT_NE(keep(clCreateBuffer(context, 0, 1024, nullptr, nullptr)), nullptr);
}

TEST_F(DeviceFault, WrongValuesAreExplained) {
  const std::vector<std::array<const char*, 3>> cases{
      {"fail-command", "kernal", "did you mean \"kernel\""},
      {"fail-command", "copy@0", "a number from 1"},
      {"lose-device", "clFinish=CL_OUT_OF_RESOURCES", "cannot be chosen"},
      {"lose-device", "clFinsh", "did you mean \"clFinish\""},
      {"memory-limit", "12 bananas", "not a size"},
      {"memory-limit", "99999999999999G", "not a size"},
      {"memory-limit", "M", "not a size"},
      {"deadlock-ms", "0", "from 1"}};
  for (const auto& row : cases) {
    EXPECT_THAT(error_of([&] { set_option(row[0], row[1]); }), HasSubstr(row[2]));
  }
}

}  // namespace
}  // namespace gpumock::tests
