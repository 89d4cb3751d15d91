// Programs that are built with a sanitizer, on the ordinary fakes.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::sanitizers {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr int findings_status = 86;

struct Toolchain {
  std::string name;
  std::string compiler;
  bool checks_threads;

  int error_status() const { return checks_threads ? 66 : 1; }
};

// Each compiler and each sanitizer meets both languages.
const Toolchain toolchains[] = {{"GccAddressC", "gcc", false},
                                {"GccThreadCxx", "g++", true},
                                {"ClangAddressCxx", "clang++", false},
                                {"ClangThreadC", "clang", true}};

// "client.c:12": the line of that file in programs/ which ends with the comment.
std::string line_of(const std::string& file, const std::string& comment) {
  return std::filesystem::path(place_of("../../sanitizers/programs/" + file, comment)).filename();
}

class SanitizedPrograms : public ShellTest, public testing::WithParamInterface<Toolchain> {
 protected:
  void SetUp() override {
    variables_["UBSAN_OPTIONS"] = "halt_on_error=1";
    variables_["TSAN_OPTIONS"] = "atexit_sleep_ms=0";
    write("empty.c", "int main(void) { return 0; }");
    const Outcome tried =
        sh(compile(GetParam().compiler, "empty.c", "") + " && " + launcher() + "./client");
    if (tried.status != 0) GTEST_SKIP() << "this sanitizer cannot run here: " << tried.err;
  }

  static std::string compile(const std::string& compiler, const std::string& sources,
                             const std::string& arguments) {
    const bool is_cxx = compiler.ends_with("++");
    return compiler +
           (GetParam().checks_threads ? " -fsanitize=thread" : " -fsanitize=address,undefined") +
           " -g1 -w -pthread -o client " + (is_cxx ? "-std=c++20 -x c++ " : "") + sources +
           " -x none " + arguments;
  }

  // Older sanitizers fail to start where the kernel randomises more than 28 bits of an address.
  std::string launcher() const { return sh("setarch -R true").status == 0 ? "setarch -R " : ""; }

  void check_api(const std::string& source, const std::string& arguments) {
    if (arguments.empty()) GTEST_SKIP() << "that fake was left out of the build";
    const std::string folder = "\"$TESTS\"/sanitizers/programs/";
    const Outcome built =
        sh(compile(GetParam().compiler, folder + "client.c " + folder + source, arguments));
    ASSERT_EQ(built.status, 0) << built.err;
    run_ = launcher() + "gpumock run --json report.json ";
    expect_silence_about_correct_code();
    expect_the_sanitizers_reports();
    expect_gpumocks_findings();
  }

 private:
  std::string errors_of(const std::string& scenario, int status) const {
    return expect_status(status, run_ + "./client " + scenario).err;
  }

  void expect_silence_about_correct_code() const {
    for (const std::string schedule : {"eager", "lazy", "random"}) {
      EXPECT_EQ(expect_status(0, run_ + "--schedule " + schedule + " ./client correct").err, "");
    }
    EXPECT_EQ(errors_of("status", 7), "");
  }

  void expect_the_sanitizers_reports() const {
    const auto expect_report = [&](const std::string& scenario, const std::string& report) {
      EXPECT_THAT(errors_of(scenario, GetParam().error_status()), HasSubstr(report));
    };
    if (GetParam().checks_threads) return expect_report("race", "ThreadSanitizer: data race");
    expect_report("undefined", line_of("client.c", "undefined"));
    expect_report("lose", "4096 byte(s) leaked in 1 allocation(s)");
    // A driver that copies before it returns does so under the sanitizer's eyes.
    const Outcome overflow = sh(run_ + "./client overflow");
    EXPECT_NE(overflow.status, 0);
    EXPECT_THAT(overflow.err, ContainsRegex("out-of-bounds: .* overruns the|heap-buffer-overflow"));
  }

  void expect_gpumocks_findings() const {
    const std::string mistakes = errors_of("mistakes", findings_status);
    EXPECT_THAT(mistakes, ContainsRegex("double-release.*" + line_of("client.c", "freed early") +
                                        ".*leak.*" + line_of("client.c", "leaked")));
    EXPECT_EQ(mistakes.find("Sanitizer"), std::string::npos) << mistakes;

    const auto pooled = "[^\n]*\n[^\n]*\n[^\n]*" + line_of("client.c", "pooled");
    EXPECT_THAT(errors_of("keep", 0), ContainsRegex("warning: kept-at-exit" + pooled));
    EXPECT_THAT(errors_of("drop", findings_status), ContainsRegex("error: leak" + pooled));

    for (const std::string scenario : {"touch", "memcpy"}) {
      const std::string err = errors_of(scenario, GetParam().error_status());
      EXPECT_THAT(err, ContainsRegex("^gpumock: error: device-pointer-on-host.*" +
                                     line_of("client.c", scenario) + ".*Sanitizer: SEGV"));
      EXPECT_EQ(err.find("WARNING"), std::string::npos) << err;
      EXPECT_EQ(report().each("rule"), Strings{"device-pointer-on-host"});
    }
  }

  std::string run_;
};

// Each API meets both sanitizers and both compilers, at half the cost of every combination.
class SanitizedProgramsToo : public SanitizedPrograms {};

const auto name_of = [](const auto& toolchain) { return toolchain.param.name; };
INSTANTIATE_TEST_SUITE_P(, SanitizedPrograms, testing::Values(toolchains[0], toolchains[3]),
                         name_of);
INSTANTIATE_TEST_SUITE_P(, SanitizedProgramsToo, testing::Values(toolchains[1], toolchains[2]),
                         name_of);

void PrintTo(const Toolchain& toolchain, std::ostream* out) { *out << toolchain.compiler; }

TEST_P(SanitizedProgramsToo, OpenCl) { check_api("opencl.c", SANITIZED_OPENCL); }
TEST_P(SanitizedPrograms, LevelZero) { check_api("level_zero.c", SANITIZED_LEVEL_ZERO); }
TEST_P(SanitizedPrograms, Cuda) { check_api("cuda.c", SANITIZED_CUDA); }
TEST_P(SanitizedProgramsToo, CudaRuntime) { check_api("cudart_or_hip.c", SANITIZED_CUDART); }
TEST_P(SanitizedProgramsToo, Hip) { check_api("cudart_or_hip.c", SANITIZED_HIP); }

TEST_P(SanitizedPrograms, Harness) {
  const std::string compiler = GetParam().compiler.starts_with("clang") ? "clang++" : "g++";
  const Outcome built =
      sh(compile(compiler, "\"$TESTS\"/sanitizers/programs/harness_client.cpp", SANITIZED_HARNESS));
  ASSERT_EQ(built.status, 0) << built.err;
  const std::string run = launcher() + "./client --gtest_filter=";

  const Outcome correct = sh(run + "Correct.*");
  EXPECT_EQ(correct.status, 0) << correct.out;
  EXPECT_EQ(correct.err, "");
  EXPECT_THAT(correct.out, HasSubstr("PASSED  ] 5 tests"));
  if (!GetParam().checks_threads) {
    EXPECT_THAT(sh(run + "Overrun.*").err, HasSubstr("AddressSanitizer: use-after-poison"));
  }

  const Outcome buggy = expect_status(1, run + "Buggy.*");
  EXPECT_THAT(buggy.out, HasSubstr(line_of("harness_client.cpp", "leaked") + ": Failure"));
  EXPECT_THAT(buggy.out, HasSubstr("failing clFinish leads to a crash"));
  EXPECT_EQ(buggy.err.find("Sanitizer"), std::string::npos) << buggy.err;
}

}  // namespace
}  // namespace process_tests::sanitizers
