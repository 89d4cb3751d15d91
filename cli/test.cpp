#include "cli/test.hpp"

#include <algorithm>

#include "cli/child_process.hpp"
#include "cli/output.hpp"
#include "cli/run.hpp"
#include "core/process/driver_choice.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

int run_unchecked(const std::vector<std::string>& command) {
  const core::Ending ending = run_child_process(command);
  if (ending.signal) core::write_message(describe_death(*ending.signal));
  return shell_status(ending);
}

}  // namespace

int run_test(const std::vector<GivenOption>& given, bool needs_fake,
             const std::vector<std::string>& command) {
  const core::DriverChoice choice;
  choice.check();
  // GoogleTest's and Catch2's.
  constexpr std::string_view listing_flags[] = {"--gtest_list_tests", "--list-tests",
                                                "--list-test-names-only", "--list-reporters"};
  const bool only_lists = std::ranges::find_first_of(command, listing_flags) != command.end();
  if (needs_fake && !choice.opencl_is_fake() && !only_lists) {
    print("[  SKIPPED ] gpumock: this test needs the fake drivers\n");
    return 0;
  }
  // It only lists its tests.
  if (needs_fake) unsetenv("GPUMOCK_DRIVER");
  const core::OptionSet options = enter_environment(given, command[0], choice.icds);
  // A finding in a static object should fail each test, and not keep CTest from knowing them.
  return only_lists ? run_unchecked(command) : run(options, command);
}

}  // namespace gpumock::cli
