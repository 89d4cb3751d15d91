// What a process sees of the machine, and what its forks see. The conformance cases have the codes
// for one GPU.
#include "unittests/mock_cuda/findings/support.hpp"
#include "unittests/support/shell.hpp"

namespace gpumock::cuda_tests::process {

class CudaInAProcess : public process_tests::ShellTest {
 protected:
  CudaInAProcess() { variables_["USER_PROGRAM"] = GPUMOCK_PROCESS_USER; }

  std::string run(int status, const std::string& steps) const {
    return expect_status(
               status, R"(gpumock run --devices 4 --json report.json -- "$USER_PROGRAM" )" + steps)
        .out;
  }
};

TEST_F(CudaInAProcess, VisibleDevicesAreRenumberedAndKeepTheirIdentity) {
  // The UUID of device N begins with the digits "0N", which are 303N in hexadecimal.
  const std::pair<const char*, const char*> cases[] = {
      {"3,1", "0 03@3 01@1 "},
      {"2, 0,-1,1", "0 02@2 00@0 "},
      {"1,4,2", "0 01@1 "},
      {"GPU-3032,GPU-30316770-756d-6f63-6b2d-646576696365", "0 02@2 01@1 "},
      {"GPU-3033,GPU-303,GPU-3030", "0 03@3 "},
      {"2,GPU-3031", "0 02@2 "}};
  for (const auto& [list, seen] : cases) {
    variables_["CUDA_VISIBLE_DEVICES"] = list;
    EXPECT_EQ(run(0, "init list"), seen) << list;
    EXPECT_THAT(report().each("rule"), IsEmpty());
  }
}

TEST_F(CudaInAProcess, HidingEveryDeviceIsNoFindingButNamingOneTwiceIs) {
  variables_["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_EQ(run(0, "init"), "100 ");
  EXPECT_THAT(report().each("rule"), IsEmpty());
  variables_["CUDA_VISIBLE_DEVICES"] = "1,2,1";
  EXPECT_EQ(run(0, "init"), "101 ");
  EXPECT_THAT(report().each("message"), ElementsAre(HasSubstr("names device 1 twice")));
}

TEST_F(CudaInAProcess, AForkCannotUseWhatItsParentStarted) {
  EXPECT_EQ(run(86, "init fork init"), "0 3 ");
  EXPECT_THAT(report().each("rule"), ElementsAre("use-after-fork"));
  EXPECT_EQ(run(86, "init fork fork list"), "0 ");
  EXPECT_THAT(report().each("function"), ElementsAre("cuDeviceGetCount"));
}

TEST_F(CudaInAProcess, AnEarlyForkAnIdleOneAndAnExecAreLegal) {
  for (const auto& [steps, codes] :
       {std::pair{"fork init", "0 "}, {"init fork", "0 "}, {"init exec init", "0 0 "}}) {
    EXPECT_EQ(run(0, steps), codes);
    EXPECT_THAT(report().each("rule"), IsEmpty());
  }
}

}  // namespace gpumock::cuda_tests::process
