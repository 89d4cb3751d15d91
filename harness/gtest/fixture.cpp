#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>

#include "harness/gtest/contexts.hpp"
#include "harness/gtest/expectations.hpp"
#include "harness/gtest/own_process.hpp"

namespace gpumock {
namespace {

constexpr int bad_environment_status = 2;

class DriverAnnouncer : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override {
    std::printf("gpumock: running on %s\n", gpumock_describe_drivers());
  }
};

void record_skip(const char* feature) { GTEST_SKIP() << feature << " needs the fake driver"; }

const bool listeners_added = [] {
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  listeners.Append(new DriverAnnouncer);
  detail::report_to_parent_process(listeners);
  return true;
}();

}  // namespace

// The earliest priority there is, since a static constructor may already start a loader. The
// gpumock::gtest target names this symbol, so that it is linked even if no test uses the fixture.
extern "C" [[gnu::constructor(101)]] void gpumock_gtest_select_drivers(int /*argc*/, char** argv) {
  if (gpumock_select_drivers_or_restart(argv) == GPUMOCK_OK) return;
  std::fprintf(stderr, "gpumock: %s\n", gpumock_last_error());
  std::_Exit(bad_environment_status);
}

Test::Test() {
  detail::clear_expectations();
  gpumock_begin_test();
  contexts_at_start_ = detail::read_context_stack();
}

void Test::SetUp() { contexts_at_set_up_ = detail::read_context_stack(); }

// A derived SetUp may push more after calling this class's, and leave it for a destructor to pop.
void Test::TearDown() {
  detail::verify_context_stack(contexts_at_set_up_, /*may_have_grown=*/true);
}

Test::~Test() {
  detail::verify_context_stack(contexts_at_start_, /*may_have_grown=*/false);
  gpumock_end_test();
  detail::verify_expectations();
}

FakeTest::FakeTest() {
  if (!on_fake()) record_skip("this test");
}

bool on_fake(const char* api) { return gpumock_is_fake(api) != 0; }

bool is_checked(const char* api) { return gpumock_is_checked(api) != 0; }

void set_option(const std::string& name, const std::string& value) {
  detail::throw_if_failed(gpumock_set_option(name.c_str(), value.c_str()));
}

std::size_t pending_commands() {
  detail::skip_unless_fake("pending_commands()");
  return gpumock_pending_commands();
}

bool step() {
  detail::skip_unless_fake("step()");
  return gpumock_step() != 0;
}

std::size_t run_pending() {
  std::size_t ran = 0;
  while (step()) ++ran;
  return ran;
}

void detail::skip_unless_fake(const char* feature) {
  if (on_fake()) return;
  record_skip(feature);
  // GoogleTest takes this to mean that the test has ended and its result is recorded already.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, feature});
}

void detail::skip_unless_checked(const char* feature) {
  if (!is_checked()) skip_unless_fake(feature);
}

void detail::skip_or_throw_if_failed(int status) {
  if (status != GPUMOCK_OK && !is_checked("hip")) skip_unless_fake("this function or kind");
  throw_if_failed(status);
}

void detail::throw_if_failed(int status) {
  if (status != GPUMOCK_OK)
    throw std::invalid_argument(std::string("gpumock: ") + gpumock_last_error());
}

}  // namespace gpumock
