// The fixture, the choice of driver, options and the schedule.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <vector>

namespace gpumock {

// Gives each test a clean slate, and fails it on a leak or on a finding that it did not expect.
// The checks run in the destructor, after the members of a derived fixture are gone. On a real
// OpenCL or CUDA driver, the layer checks what the calls alone can decide.
class Test : public testing::Test {
 protected:
  Test();
  ~Test() override;

  // These extend the check of CUDA's context stack to the contexts that a fixture's members make.
  void SetUp() override;
  void TearDown() override;

 private:
  std::vector<const void*> contexts_at_start_;
  std::vector<const void*> contexts_at_set_up_;
};

// The same, for tests that make sense on the fakes alone: on a real driver they skip.
class FakeTest : public Test {
 protected:
  FakeTest();
};

// Whether the fake serves `api` ("opencl"); with no argument, whether the fakes serve every API.
bool on_fake(const char* api = nullptr);
// The same for being checked at all, by a fake or by the layer over a real driver.
bool is_checked(const char* api = nullptr);

// Sets an option of `gpumock run` until the test ends: set_option("schedule", "manual").
// Options that shape the machine need GPUMOCK_NEEDS_OPTIONS instead.
void set_option(const std::string& name, const std::string& value);

std::size_t pending_commands();
// Runs the oldest command that is free to start. Returns false if there is none.
bool step();
// Steps until nothing more can start, and returns how many commands ran.
std::size_t run_pending();

namespace detail {
// Ends the test as skipped if a real driver is in use, so that no check passes for want of a fake.
void skip_unless_fake(const char* feature);
// The same, unless the layer can stand in for the fake.
void skip_unless_checked(const char* feature);
// For a call that takes a function's or a kind's name, which a real driver's layer may lack.
void skip_or_throw_if_failed(int status);
// Throws std::invalid_argument with the control API's message.
void throw_if_failed(int status);
// Each returns true once another process has run the test and its result is recorded here.
bool ran_elsewhere_with_options(const std::vector<std::string>& options);
bool ran_elsewhere_beside_icd(const std::string& library);
}  // namespace detail
}  // namespace gpumock

#define GPUMOCK_NEEDS_FAKE()  \
  if (::gpumock::on_fake()) { \
  } else                      \
    GTEST_SKIP() << "needs the fake driver"

// As the first statement of a test: runs it in a process of its own with these options, since
// loaders cache their platforms. GPUMOCK_NEEDS_OPTIONS("platforms=2", "devices=3");
#define GPUMOCK_NEEDS_OPTIONS(...)                                     \
  if (!::gpumock::detail::ran_elsewhere_with_options({__VA_ARGS__})) { \
  } else                                                               \
    return

// Likewise, with a real OpenCL driver loaded beside the fake. Skips if that is not installed.
#define GPUMOCK_NEEDS_REAL_ICD(library)                        \
  if (!::gpumock::detail::ran_elsewhere_beside_icd(library)) { \
  } else                                                       \
    return
