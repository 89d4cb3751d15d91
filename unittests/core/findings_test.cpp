// Folding, severity, labels and the text of a report.

#include <fstream>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::findings_test {

using Findings = MachineTest;

TEST_F(Findings, TheSameMistakeFromOnePlaceFoldsWhateverItsNumbers) {
  cl_mem buffer = make_buffer();
  for (size_t offset = 100; offset < 110; ++offset) {
    clEnqueueFillBuffer(queue, buffer, "x", 1, offset, 4, UNLINKED);
  }
  clEnqueueFillBuffer(queue, buffer, "x", 1, 100, 4, UNLINKED);

  const auto found = take_findings();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].count, 10U);
  EXPECT_THAT(found[0].message, HasSubstr("at offset 100 "));
  EXPECT_THAT(found[0].report, testing::EndsWith("  this happened 10 times\n"));
  EXPECT_EQ(found[1].count, 1U);
}

TEST_F(Findings, DifferentMistakesFromOnePlaceStayApart) {
  for (const cl_mem_flags flags : {0, 1 << 30}) clCreateBuffer(context, flags, 0, nullptr, nullptr);
  EXPECT_EQ(take_findings().size(), 2U);
}

TEST_F(Findings, ThoseThatAreTakenLeaveTheJsonReportHoweverMany) {
  const TemporaryFile file("");
  set_option("json", file.path());
  const auto count_in_report = [&] {
    std::ifstream text(file.path());
    int count = 0;
    for (std::string line; std::getline(text, line);)
      count += line.find("taken_") != line.npos ? 1 : 0;
    return count;
  };
  for (int i = 0; i < 100; ++i) {
    cl_mem buffer = clCreateBuffer(context, 0, 1, nullptr, nullptr);
    label(buffer, "taken_" + std::to_string(i));
    clReleaseMemObject(buffer);
    clReleaseMemObject(buffer);
  }
  EXPECT_EQ(count_in_report(), 100);
  EXPECT_EQ(take_findings().size(), 100U);
  EXPECT_EQ(count_in_report(), 0);
}

TEST_F(Findings, NamesThatDifferInADigitStayApart) {
  const char* source = "kernel void pass1(int a) {} kernel void pass2(int a) {}";
  cl_program program = keep(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  for (const char* name : {"pass1", "pass2"}) launch(keep(clCreateKernel(program, name, nullptr)));
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("invalid-call", HasSubstr("\"pass1\"")),
                                           IsFinding("invalid-call", HasSubstr("\"pass2\""))));
}

TEST_F(Findings, StrictMakesWarningsErrorsAndKeepsTheCode) {
  set_option("strict", "on");
  EXPECT_EQ(clWaitForEvents(1, reinterpret_cast<cl_event*>(&queue)), CL_INVALID_EVENT);
  EXPECT_EQ(take_only("invalid-handle").severity, "error");
  EXPECT_EQ(clEnqueueMarker(queue, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(take_only("invalid-call").severity, "error");
}

TEST_F(Findings, WithStacksOffAReportIsOneLine) {
  set_option("stacks", "off");
  cl_event event = clCreateUserEvent(context, nullptr);
  const std::string name = name_of(event);
  clReleaseEvent(event);
  clReleaseEvent(event);
  EXPECT_EQ(take_only("double-release").report,
            "gpumock: error: double-release: clReleaseEvent: event is " + name +
                ", which was already released\n");
}

TEST_F(Findings, ALabelOutlivesItsObject) {
  cl_mem buffer = clCreateBuffer(context, 0, 1, nullptr, nullptr);
  const std::string number = number_of(buffer);
  label(buffer, "weights {}");
  clReleaseMemObject(buffer);
  clRetainMemObject(buffer);
  EXPECT_THAT(take_only("use-after-release").message,
              HasSubstr("cl_mem " + number + " \"weights {}\" (1 byte)"));
  EXPECT_THAT(error_of([&] { label(buffer, "late"); }), HasSubstr("is no live object"));
}

TEST_F(Findings, AReportShowsTheCallersAndEndsAtTheTest) {
  cl_kernel kernel = make_kernel("scale");
  launch(kernel);
  const int line = __LINE__ - 1;
  EXPECT_THAT(
      take_only("invalid-call").report,
      testing::MatchesRegex("gpumock: warning: invalid-call: clEnqueueNDRangeKernel: [^\n]*\n"
                            "  called at  [^\n]*launch[^\n]*  support.cpp:[0-9]+\n"
                            " +[^\n]*TestBody\\(\\) +findings_test.cpp:" +
                            std::to_string(line) + "\n"));
}

}  // namespace gpumock::tests::findings_test
