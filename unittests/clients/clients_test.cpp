// Other people's programs, unmodified, under `gpumock run`. docs/clients.md explains the results.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "unittests/support/shell.hpp"

namespace process_tests::clients {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Clinfo : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(Clinfo);

TEST_P(Clinfo, HasNoFailedQueryAndNoFinding) {
  if (!has_program("clinfo")) GTEST_SKIP() << "clinfo is not installed";
  for (const std::string command :
       {"-- clinfo", "-- clinfo --raw", "--platforms 2 --devices 2 -- clinfo"}) {
    SCOPED_TRACE(command);
    const Outcome run = expect_status(0, "gpumock run --strict " + command);
    EXPECT_THAT(run.out, ContainsRegex("(Device Name|CL_DEVICE_NAME) +gpumock GPU\n"));
    EXPECT_THAT(
        run.out,
        ContainsRegex(
            "(multiple \\(kernel\\)|CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) +[0-9]+\n"));
    // A failed query prints <function:line: what : error code>, or a size mismatch.
    EXPECT_THAT(run.out, Not(ContainsRegex("<[^\n]*(error|mismatch)")));
    EXPECT_THAT(run.err, Not(HasSubstr("gpumock:")));
  }
}

class PyOpenCl : public ShellTest {
 protected:
  void SetUp() override {
    if (sh("/usr/bin/python3 -c 'import pyopencl'").status != 0) {
      GTEST_SKIP() << "/usr/bin/python3 has no PyOpenCL";
    }
  }
};

TEST_F(PyOpenCl, HasWhatItKeepsReportedAfterOpenSslHasShutDown) {
  expect_status(0, R"(gpumock run --json report.json -- /usr/bin/python3 -c '
import ctypes, ssl, pyopencl
ctypes.pythonapi.Py_IncRef(ctypes.py_object(pyopencl.create_some_context(False)))')");
  EXPECT_EQ(report().each("rule"), Strings{"kept-at-exit"});
}

TEST_F(PyOpenCl, HasNoFindingWithAColdOrAWarmBinaryCache) {
  const std::string script =
      R"(XDG_CACHE_HOME="$PWD/cache" gpumock run --strict --json report.json $FAIL -- \
      /usr/bin/python3 -W error::UserWarning "$TESTS/clients/pyopencl_client.py")";
  // With no compiler for source, the second run can succeed only from the cached binaries.
  for (const char* fail : {"", "--fail clCreateProgramWithSource"}) {
    variables_["FAIL"] = fail;
    EXPECT_EQ(output_of(script), "gpumock GPU\ndone\n");
    EXPECT_THAT(report().each("message"), IsEmpty());
    EXPECT_EQ(report()["/summary/launches"], "3");
  }
}

class Piglit : public ShellTest {
 protected:
  void SetUp() override {
    std::istringstream listing(
        sh("ls /usr/lib/*/piglit/bin/cl-api-* /usr/lib/*/piglit/bin/cl-custom-*").out);
    for (std::string path; std::getline(listing, path);) programs_.emplace_back(path);
    if (programs_.empty()) GTEST_SKIP() << "piglit is not installed";
  }

  std::set<std::string> rules_of_errors() const {
    const Report findings = report();
    const Strings rules = findings.each("rule");
    const Strings severities = findings.each("severity");
    std::set<std::string> errors;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (severities[i] == "error") errors.insert(rules[i]);
    }
    return errors;
  }

  std::vector<std::filesystem::path> programs_;
};

TEST_F(Piglit, PassesAllButTheKnownProgramsAndHasOnlyItsRealBugsReported) {
  if (programs_.size() != 48) {
    GTEST_SKIP() << "the results are those of a piglit with 48 such programs, not "
                 << programs_.size();
  }
  // Each with the output that shows its reason.
  std::map<std::string, std::string> failures = {
      {"cl-api-create-program-with-binary",
       "clCreateKernel failed (error code: CL_INVALID_PROGRAM_EXECUTABLE)"},
      {"cl-api-get-command-queue-info", "Get size of CL_QUEUE_SIZE"},
      {"cl-api-get-device-info", "should contains 'OpenCL 1.1'"},
      {"cl-api-get-extension-function-address-for-platform",
       "return NULL if platform is not a valid platform"},
      {"cl-custom-use-sub-buffer-in-kernel", "CL_MISALIGNED_SUB_BUFFER_OFFSET"}};
  std::map<std::string, std::set<std::string>> errors = {
      {"cl-api-create-buffer", {"leak"}},
      {"cl-api-enqueue-copy-buffer", {"leak"}},
      {"cl-api-enqueue-copy-buffer-rect", {"leak"}},
      {"cl-api-enqueue-fill-buffer", {"out-of-bounds", "wrong-context"}},
      {"cl-api-enqueue-fill-image", {"out-of-bounds", "wrong-context"}},
      {"cl-api-enqueue-migrate-mem-objects", {"wrong-context"}},
      {"cl-api-enqueue-read_write-buffer", {"out-of-bounds", "wrong-context"}},
      {"cl-api-retain_release-event", {"leak"}},
      {"cl-custom-buffer-flags", {"leak"}},
      {"cl-custom-flush-after-enqueue-kernel", {"leak"}},
      {"cl-custom-r600-create-release-buffer-bug", {"leak"}},
      {"cl-custom-run-simple-kernel", {"leak"}},
      {"cl-custom-use-sub-buffer-in-kernel", {"leak"}}};

  for (const auto& program : programs_) {
    const std::string name = program.filename();
    SCOPED_TRACE(name);
    const Outcome run = sh("gpumock run --stacks off --json report.json -- " + program.string());
    const bool fails = failures.contains(name);
    EXPECT_THAT(run.out, HasSubstr(fails ? R"(PIGLIT: {"result": "fail" })"
                                         : R"(PIGLIT: {"result": "pass" })"));
    EXPECT_THAT(run.out + run.err, HasSubstr(failures[name]));
    EXPECT_EQ(rules_of_errors(), errors[name]);
  }
}

}  // namespace process_tests::clients
