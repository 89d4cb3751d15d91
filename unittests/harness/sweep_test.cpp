#include <csignal>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {
namespace {

class Sweep : public MachineTest {
 protected:
  // Allocates and uploads; `on_failed_copy` gets the buffer if the copy fails.
  void upload(const std::function<void(cl_mem)>& on_failed_copy) const {
    cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
    if (!buffer) throw std::runtime_error("no buffer");
    if (TRACE(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, "abc", UNLINKED)) != CL_SUCCESS) {
      return on_failed_copy(buffer);
    }
    clReleaseMemObject(buffer);
  }

  std::string report_for(const std::function<void(cl_mem)>& on_failed_copy) const {
    const testing::AssertionResult result = sweep_faults([&] { upload(on_failed_copy); });
    EXPECT_FALSE(result);
    return result.message();
  }
};

TEST_F(Sweep, PassesWhenEveryErrorPathCleansUp) {
  int runs_here = 0;
  EXPECT_TRUE(sweep_faults([&] {
    ++runs_here;
    upload(clReleaseMemObject);
  }));
  EXPECT_EQ(runs_here, 1);
}

TEST_F(Sweep, NamesTheCallWhoseFailureLeaksAndTheFaultThatReplaysIt) {
  upload(clReleaseMemObject);
  const std::string report = report_for([](cl_mem) {});
  EXPECT_THAT(report, HasSubstr("failing clEnqueueWriteBuffer leads to leak"));
  EXPECT_THAT(report, HasSubstr("--fail clEnqueueWriteBuffer@2=CL_"));
  EXPECT_THAT(report, HasSubstr(traced("").substr(1)));
  EXPECT_THAT(report, HasSubstr("2 injected faults: 1 problem"));
}

TEST_F(Sweep, SurvivesACrashAndReportsFindingsAndAssertions) {
  EXPECT_THAT(report_for([](cl_mem) { std::raise(SIGSEGV); }), HasSubstr("leads to a crash"));
  EXPECT_THAT(report_for([](cl_mem buffer) {
                clReleaseMemObject(buffer);
                clReleaseMemObject(buffer);
              }),
              HasSubstr("leads to double-release"));
  EXPECT_THAT(report_for([](cl_mem buffer) {
                clReleaseMemObject(buffer);
                ADD_FAILURE() << "the user was not told";
              }),
              HasSubstr("the user was not told"));
}

TEST_F(Sweep, HonoursAllowedFindings) {
  allow_findings("leak");
  EXPECT_TRUE(sweep_faults([&] { upload([](cl_mem) {}); }));
}

TEST_F(Sweep, FailsALoopsFirstAndLastTurnOnly) {
  const testing::AssertionResult result = sweep_faults([&] {
    std::vector<cl_mem> buffers(500);
    for (cl_mem& buffer : buffers) {
      if (!(buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr))) return;
    }
    for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  });
  EXPECT_THAT(result.message(), HasSubstr("--fail clCreateBuffer@500="));
  EXPECT_THAT(result.message(), HasSubstr("2 injected faults: 1 problem"));
}

TEST_F(Sweep, RefusesABodyThatShowsNothing) {
  EXPECT_THAT(sweep_faults([] {}).message(), HasSubstr("no call that can fail"));
  EXPECT_THAT(sweep_faults([] { ADD_FAILURE() << "always"; }).message(),
              HasSubstr("the run with no fault has a failed check"));
}

}  // namespace
}  // namespace gpumock::tests
