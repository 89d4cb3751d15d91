#include "unittests/input/support.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/os/libraries.hpp"
#include "core/process/option_table.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"
#include "test_locations.hpp"

namespace input_tests {

InputTest::InputTest() {
  variables_["PATH"].insert(0, INPUT_PROGRAMS ":");
  variables_["DATA"] = GPUMOCK_TEST_TESTS_DIR "/input/data";
}

const std::string& InputTest::folder() {
  if (folder_.empty()) folder_ = output_of("printf %s/ \"$PWD\"");
  return folder_;
}

std::string InputTest::error_of_file(const std::string& option, const std::string& contents,
                                     const std::string& file) {
  write(file, contents);
  gpumock::core::load_fakes();
  try {
    gpumock::core::OptionSet().set(option, folder() + file);
  } catch (const gpumock::core::InputError& error) {
    return replaced(error.what(), folder(), "");
  }
  return "";
}

std::string fixture_text(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(GPUMOCK_TEST_TESTS_DIR "/input/data/" + file).rdbuf();
  return text.str();
}

Strings lines_of(const std::string& text) {
  Strings lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool is_plain_text(const std::string& text) {
  return std::ranges::all_of(lines_of(text), [](const std::string& line) {
    return gpumock::core::printable(line, SIZE_MAX) == line;
  });
}

testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\n" << text << "\nlacks\n" << part;
}

testing::AssertionResult begins(const std::string& text, const std::string& start) {
  if (text.starts_with(start)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\n" << text << "\ndoes not begin with\n" << start;
}

}  // namespace input_tests
