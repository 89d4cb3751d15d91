// What the tests of input and output share.
#pragma once

#include <string>
#include <vector>

#include "unittests/support/shell.hpp"

namespace input_tests {

using process_tests::Outcome;
using process_tests::Report;
using process_tests::Strings;

// PATH also has this folder's programs, and $DATA names its fixtures.
class InputTest : public process_tests::ShellTest {
 protected:
  InputTest();

  // The folder in which scripts run, with a closing slash.
  const std::string& folder();
  // Writes the file, and gives it to the option in this process. Returns the error, if there is
  // one, with the folder's name left out.
  std::string error_of_file(const std::string& option, const std::string& contents,
                            const std::string& file = "f");

 private:
  std::string folder_;
};

std::string fixture_text(const std::string& file);
Strings lines_of(const std::string& text);
std::string replaced(std::string text, const std::string& from, const std::string& to);
// UTF-8, with no control character but the line feed.
bool is_plain_text(const std::string& text);

testing::AssertionResult has(const std::string& text, const std::string& part);
testing::AssertionResult begins(const std::string& text, const std::string& start);

}  // namespace input_tests
