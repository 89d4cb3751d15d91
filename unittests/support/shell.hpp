// A fixture for tests of whole processes: they type what a user would type.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <gpumock/fixture.hpp>

namespace process_tests {

using Strings = std::vector<std::string>;

struct Outcome {
  int status = 0;  // as a shell reports it
  std::string out;
  std::string err;
};

// A JSON report. Each value is found by its JSON pointer, and given as text.
struct Report {
  const std::string& operator[](const std::string& pointer) const;
  // One field of every finding.
  Strings each(const std::string& field) const;

  std::map<std::string, std::string> values;
};

// Scripts run in an empty folder with a blank in its name, and inherit no variable but the search
// paths. PATH also has `gpumock` and the programs. $TESTS, $PROGRAMS and $FAKES name folders, and
// $OPENCL_INCLUDE and $OPENCL_LOADER are for compiling.
class ShellTest : public gpumock::FakeTest {
 protected:
  ShellTest();
  ~ShellTest() override;

  Outcome sh(const std::string& script) const;
  // Fails the test, with the script's standard error, if it ends with another status.
  Outcome expect_status(int status, const std::string& script) const;
  std::string output_of(const std::string& script) const { return expect_status(0, script).out; }
  bool has_program(const std::string& name) const { return sh("command -v " + name).status == 0; }

  void write(const std::string& file, const std::string& text) const;
  Report report(const std::string& file = "report.json") const;

  std::map<std::string, std::string> variables_;

 private:
  std::filesystem::path root_;
};

// The parameter is the loader's family: "System" or "Khronos".
class LoaderTest : public ShellTest, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override;
};

#define INSTANTIATE_FOR_BOTH_LOADERS(suite)                               \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("System", "Khronos"), \
                           [](const auto& loader) { return std::string(loader.param); })

bool has_pocl();

// "story.c:12": the line of that file in programs/ which ends with the comment.
std::string place_of(const std::string& file, const std::string& comment);

}  // namespace process_tests
