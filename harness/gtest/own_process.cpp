// Runs the current test again in a new process, and copies its results into this one.
#include "harness/gtest/own_process.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>

#include "harness/gtest/expectations.hpp"

namespace gpumock::detail {
namespace {

using testing::TestPartResult;
using Variables = std::map<std::string, std::string>;

constexpr const char* results_variable = "GPUMOCK_TEST_RESULTS_FD";
constexpr int test_ended = -1;

bool runs_for_parent = false;

class ResultSender : public testing::EmptyTestEventListener {
 public:
  explicit ResultSender(const std::string& file) : out_("/proc/self/fd/" + file) {}

 private:
  void OnTestPartResult(const TestPartResult& result) override {
    out_ << result.type() << ' ' << std::quoted(result.file_name() ? result.file_name() : "") << ' '
         << result.line_number() << ' ' << std::quoted(result.message()) << std::endl;
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { out_ << test_ended << std::endl; }

  std::ofstream out_;
};

// A file with no name, which a child process inherits.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string contents() const {
    std::ostringstream text;
    text << std::ifstream("/proc/self/fd/" + std::to_string(descriptor)).rdbuf();
    return text.str();
  }

  const int descriptor = memfd_create("gpumock-test", 0);
};

void record_part(int type, const std::string& file, int line, const std::string& message) {
  testing::internal::AssertHelper(static_cast<TestPartResult::Type>(type),
                                  file.empty() ? nullptr : file.c_str(), line, message.c_str()) =
      testing::Message();
}

// Returns whether the test reached its end.
bool copy_results(const std::string& results) {
  std::istringstream in(results);
  std::string file;
  std::string message;
  for (int type = 0, line = 0; in >> type;) {
    if (type == test_ended) return true;
    if (in >> std::quoted(file) >> line >> std::quoted(message))
      record_part(type, file, line, message);
  }
  return false;
}

std::vector<std::string> child_environment(const Variables& changed) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    // These would shard or repeat the one test, or overwrite this process's reports.
    const bool is_parents = name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" ||
                            name == "TEST_PREMATURE_EXIT_FILE" || name == "GPUMOCK_JSON";
    if (!is_parents && !changed.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changed) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Returns how the child ended, or nothing if it exited with status 0.
std::string run_child(const Variables& variables, const MemoryFile& output) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  // The program's own arguments stay, since its main() may need them.
  std::vector<std::string> arguments = testing::internal::GetArgvs();
  std::erase_if(arguments, [](const std::string& text) { return text.starts_with("--gtest_"); });
  arguments.push_back(std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name());
  arguments.emplace_back("--gtest_also_run_disabled_tests");
  std::vector<std::string> environment = child_environment(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, null_terminated(arguments).data(),
                  null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::string("could not start: ") + std::strerror(error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return std::string("was killed: ") + strsignal(WTERMSIG(status));
  return status == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
}

bool ran_elsewhere(Variables variables) {
  if (runs_for_parent) return false;
  if (!on_fake()) {
    record_part(TestPartResult::kSkip, "", 0, "a machine of its own needs the fake driver");
    return true;
  }
  const MemoryFile results;
  const MemoryFile output;
  variables[results_variable] = std::to_string(results.descriptor);
  const std::string trouble = run_child(variables, output);
  const bool ended = copy_results(results.contents());
  if (!ended || (!trouble.empty() && !testing::Test::HasFailure())) {
    ADD_FAILURE() << "The test's own process " << (trouble.empty() ? "ended early" : trouble)
                  << ". Its output:\n"
                  << output.contents();
  }
  // What the fixture's set-up expected of the test was checked where the test ran.
  waive_expected_findings();
  return true;
}

}  // namespace

void report_to_parent_process(testing::TestEventListeners& listeners) {
  const char* file = std::getenv(results_variable);
  if (!file) return;
  runs_for_parent = true;
  // A time-out or an interrupt may reach the parent alone.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  listeners.Append(new ResultSender(file));
  unsetenv(results_variable);
}

bool ran_elsewhere_with_options(const std::vector<std::string>& options) {
  Variables variables;
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    const std::string name = option.substr(0, equals);
    throw_if_failed(gpumock_get_option(name.c_str()) ? GPUMOCK_OK : GPUMOCK_ERROR);
    std::string variable = "GPUMOCK_" + name;
    std::ranges::transform(variable, variable.begin(), [](char letter) {
      return letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    });
    if (variables.contains(variable)) {
      throw std::invalid_argument("gpumock: \"" + name +
                                  "\" is given twice; write a list as one value");
    }
    variables[variable] = equals == std::string::npos ? "on" : option.substr(equals + 1);
  }
  return ran_elsewhere(variables);
}

bool ran_elsewhere_beside_icd(const std::string& library) {
  if (!runs_for_parent && on_fake() && !dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    record_part(TestPartResult::kSkip, "", 0, std::string("needs a real driver: ") + dlerror());
    return true;
  }
  return ran_elsewhere({{"OCL_ICD_FILENAMES", "libmock_opencl.so:" + library}});
}

}  // namespace gpumock::detail
