#include "harness/gtest/failures.hpp"

#include <gtest/gtest-spi.h>

namespace gpumock::detail {

std::string failures_of(const std::function<void()>& body, bool exceptions_fail) {
  using Reporter = testing::ScopedFakeTestPartResultReporter;
  testing::TestPartResultArray results;
  std::string thrown;
  try {
    const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &results);
    body();
  } catch (const testing::AssertionException&) {
    // Its result is among the others.
  } catch (const std::exception& error) {
    thrown = std::string("it threw: ") + error.what() + "\n";
  } catch (...) {
    thrown = "it threw something other than a std::exception\n";
  }

  std::string text;
  for (int index = 0; index < results.size(); ++index) {
    const testing::TestPartResult& result = results.GetTestPartResult(index);
    if (result.skipped()) {
      [&] { GTEST_SKIP() << result.message(); }();
      throw testing::AssertionException(result);
    }
    if (!result.failed()) continue;
    text += std::string(result.file_name() ? result.file_name() : "") + ":" +
            std::to_string(result.line_number()) + ": " + result.message() + "\n";
  }
  return exceptions_fail ? text + thrown : text;
}

}  // namespace gpumock::detail
