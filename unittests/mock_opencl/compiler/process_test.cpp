// The compiler runs inside the application, and must not disturb it.
#include <csignal>
#include <thread>

#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::process {

bool first_build_keeps_signal_handlers() {
  constexpr int signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGINT, SIGPIPE};
  void (*const handler)(int) = [](int) { std::_Exit(2); };
  for (const int number : signals) std::signal(number, handler);
  bool kept = build(request("kernel void k() {}")).verdict == Verdict::success;
  for (const int number : signals) kept &= std::signal(number, SIG_DFL) == handler;
  return kept;
}

TEST(CompilerInProcess, LeavesTheApplicationsSignalHandlers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has yet to load clang
  EXPECT_EXIT(std::_Exit(first_build_keeps_signal_handlers() ? 0 : 1), testing::ExitedWithCode(0),
              "");
}

TEST(CompilerInProcess, IgnoresClangsPragmasForCrashing) {
  EXPECT_TRUE(is_clean(build(request("#pragma clang __debug parser_crash\n"))));
}

TEST(CompilerInProcess, BuildsOnSeveralThreadsAtOnce) {
  std::vector<std::jthread> threads;
  for (const std::string name : {"a", "b", "c", "d"}) {
    threads.emplace_back([name] {
      for (int round = 0; round < 5; ++round) {
        EXPECT_THAT(build(request("kernel void NAME() {}", "-DNAME=" + name)).module.exports,
                    ElementsAre(name));
      }
    });
  }
}

}  // namespace gpumock::opencl::compiler::test::process
