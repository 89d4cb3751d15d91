// Suppression files.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::suppression_test {

namespace {
void make_a_mistake(cl_command_queue queue) { clEnqueueMarker(queue, nullptr); }
}  // namespace

using Suppressions = MachineTest;

std::string error_for(const std::string& text) {
  const TemporaryFile file(text);
  std::string error = error_of([&] { set_option("suppress", file.path()); });
  const size_t at = error.find(file.path());
  return at == std::string::npos ? error : error.substr(at + file.path().size());
}

struct Case {
  const char* name;
  const char* text;
  bool hides;
};

void PrintTo(const Case& one, std::ostream* out) { *out << one.name; }

const Case cases[] = {
    {"EntryPoint", "invalid-call:^clEnqueueMarker$", true},
    {"Function", "invalid-call:make_a_mistake", true},
    {"FunctionAsReportsSpellIt", "invalid-call:suppression_test::make_a_mistake", true},
    {"FunctionWithoutParameters", "invalid-call:::make_a_mistake$", true},
    {"Caller", "invalid-call:TestBody", true},
    {"FileName", "invalid-call:^suppression_test.cpp$", true},
    {"FilePath", "invalid-call:core/suppression_test", true},
    {"Library", "invalid-call:^unittests$", true},
    {"Wildcard", "invalid-call:make_*_mistake", true},
    {"EveryRule", "*:make_a_mistake", true},
    {"CommentsAndBlanks", "# why\n\n  invalid-call : make_a_mistake  # known\n", true},
    {"WindowsText", "\xEF\xBB\xBFinvalid-call:^clEnqueueMarker$\r\nleak:other\r\n", true},
    {"Empty", "", false},
    {"CommentedOut", "#invalid-call:make_a_mistake", false},
    {"AnotherRule", "leak:make_a_mistake", false},
    {"AnchoredStart", "invalid-call:^EnqueueMarker", false},
    {"AnchoredEnd", "invalid-call:clEnqueue$", false},
    {"OnlyStarsAreWild", "invalid-call:make?a_mistake\ninvalid-call:[m]ake_a_mistake", false},
    {"TheDriversOwnFrames", "invalid-call:libmock_opencl\ninvalid-call:libOpenCL", false},
};

class SuppressionLine : public MachineTest, public testing::WithParamInterface<Case> {};

INSTANTIATE_TEST_SUITE_P(, SuppressionLine, testing::ValuesIn(cases),
                         testing::PrintToStringParamName());

TEST_P(SuppressionLine, HidesOnlyWhatItMatches) {
  set_option("suppress", TemporaryFile(GetParam().text).path());
  make_a_mistake(queue);
  EXPECT_EQ(take_findings().size(), GetParam().hides ? 0U : 1U);
  EXPECT_EQ(calls("clEnqueueMarker").at(0).code, CL_INVALID_VALUE);
}

TEST_F(Suppressions, FilesAddUp) {
  set_option("suppress", TemporaryFile("leak:make_buffer").path());
  set_option("suppress", TemporaryFile("leak:SetUp").path());
  make_buffer();
  make_image();
  EXPECT_THAT(take_leaks(), ElementsAre(IsFinding("leak", HasSubstr("(image)"))));
}

TEST_F(Suppressions, ErrorsGiveTheFileAndTheLine) {
  EXPECT_EQ(error_for("leak:a\r\n\r\nleek:b"), ":3: unknown rule \"leek\"; did you mean \"leak\"?");
  EXPECT_EQ(error_for("# note\nleak"), ":2: expected rule:pattern, but found \"leak\"");
  EXPECT_EQ(error_for("leak: # all"), ":1: expected rule:pattern, but found \"leak:\"");
  EXPECT_EQ(error_for(std::string(2 << 20, '\n')), ": it is larger than 1 MiB");
  EXPECT_EQ(error_of([] { set_option("suppress", "/no/such"); }),
            "gpumock: cannot read suppression file /no/such: No such file or directory");
}

TEST_F(Suppressions, AFileWithAnErrorHidesNothing) {
  error_for("invalid-call:make_a_mistake\nnonsense");
  make_a_mistake(queue);
  take_only("invalid-call");
}

TEST_F(Suppressions, AConditionHidesSomeOfTheLeaksFromOnePlace) {
  EXPECT_EQ(take_leaks().size(), 2U) << "the fixture's context and queue";
  const TemporaryFile file(
      "leak:clEnqueueMarker if newest-of-in-order-queue\n"
      "leak:clCreateCommandQueue if held-by-child  # why\n");
  set_option("suppress", file.path());
  for (const int events : {0, 1, 3}) {
    cl_command_queue leaked = clCreateCommandQueue(context, device, 0, nullptr);
    cl_event event = nullptr;
    for (int i = 0; i < events; ++i) clEnqueueMarker(leaked, &event);
  }
  const auto leaks = take_leaks();
  ASSERT_EQ(leaks.size(), 2U);
  EXPECT_EQ(std::pair(leaks[0].function, leaks[0].count),
            std::pair(std::string("clEnqueueMarker"), 2UL));
  EXPECT_EQ(leaks[1].count, 1U);
  EXPECT_THAT(error_for("leak:f if held-by-chlid"), HasSubstr("held-by-child"));
  EXPECT_THAT(error_for("race:f if held-by-child"), HasSubstr("only a suppression of leak"));
  EXPECT_EQ(error_for("leak:what if tests"), "nothing was thrown");
}

}  // namespace gpumock::tests::suppression_test
