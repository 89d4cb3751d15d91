// The driver's own threads.
#include "core/os/threads.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <set>
#include <string>

#include "core/os/thread_name.hpp"

namespace gpumock::tests {
namespace {

std::set<std::filesystem::path> all_threads() {
  return {std::filesystem::directory_iterator("/proc/self/task"), {}};
}

// The search for kept objects reads the stack of every thread that has another name.
TEST(DriverThread, HasItsNameBeforeItFirstRuns) {
  // On one processor, the new thread is unlikely to run before this one blocks.
  cpu_set_t allowed;
  cpu_set_t current;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  CPU_ZERO(&current);
  CPU_SET(sched_getcpu(), &current);
  ASSERT_EQ(sched_setaffinity(0, sizeof current, &current), 0);

  const auto before = all_threads();
  std::promise<void> may_end;
  core::start_detached_thread([end = may_end.get_future().share()] { end.wait(); });
  std::multiset<std::string> new_names;
  for (const std::filesystem::path& thread : all_threads()) {
    std::string name;
    std::getline(std::ifstream(thread / "comm"), name);
    if (!before.contains(thread)) new_names.insert(name);
  }
  may_end.set_value();

  ASSERT_EQ(sched_setaffinity(0, sizeof allowed, &allowed), 0);
  EXPECT_EQ(new_names.count(core::driver_thread_name), 1);
}

}  // namespace
}  // namespace gpumock::tests
