#include <csignal>
#include <thread>

#include "unittests/mock_opencl/compiler/support.hpp"

namespace gpumock::opencl::compiler::test::libclang {

TEST(CompilerLibclang, SaysWhatToInstallIfTheLibraryIsUnusable) {
  const std::pair<const char*, const char*> cases[] = {
      {"/no/such/libclang.so", "cannot open /no/such/libclang.so"},
      {"libm.so.6", "libm.so.6 is not a usable libclang"}};
  for (const auto& [path, reason] : cases) {
    CompileRequest program = request("");
    program.libclang = path;
    const Outcome outcome = build(program);
    EXPECT_TRUE(fails(outcome, reason));
    EXPECT_THAT(outcome.log, AllOf(HasSubstr("libclang-dev"), HasSubstr("GPUMOCK_LIBCLANG")));
  }
}

bool first_build_keeps_signal_handlers() {
  constexpr int signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGINT, SIGPIPE};
  void (*const handler)(int) = [](int) { std::_Exit(2); };
  for (const int number : signals) std::signal(number, handler);
  bool kept = build(request("kernel void k() {}")).verdict == Verdict::success;
  for (const int number : signals) kept &= std::signal(number, SIG_DFL) == handler;
  return kept;
}

TEST(CompilerLibclang, LeavesTheApplicationsSignalHandlers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has yet to open libclang
  EXPECT_EXIT(std::_Exit(first_build_keeps_signal_handlers() ? 0 : 1), testing::ExitedWithCode(0),
              "");
}

TEST(CompilerLibclang, IgnoresClangsPragmasForCrashing) {
  EXPECT_TRUE(is_clean(build(request("#pragma clang __debug parser_crash\n"))));
}

TEST(CompilerLibclang, BuildsOnSeveralThreadsAtOnce) {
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

}  // namespace gpumock::opencl::compiler::test::libclang
