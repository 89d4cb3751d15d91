// Colour, seen through a pseudo-terminal.
#include <CL/cl.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "core/support/terminal.hpp"
#include "unittests/input/support.hpp"

namespace input_tests::colour {

namespace core = gpumock::core;

class InputColour : public InputTest {
 protected:
  void SetUp() override {
    if (screen_ < 0 || unlockpt(screen_) != 0) GTEST_SKIP() << "there is no pseudo-terminal";
    char name[64]{};
    ptsname_r(screen_, name, sizeof name);
    terminal = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    variables_["TTY"] = name;
    variables_["TERM"] = "xterm";
  }

  ~InputColour() override {
    close(terminal);
    close(screen_);
  }

  // What a script's standard error shows. It must fit the terminal's buffer.
  std::string shown_by(const std::string& script) const {
    sh("exec 2>\"$TTY\"; " + script + "; printf '<end>' >&2");
    std::string shown;
    for (char letter = 0; !shown.ends_with("<end>") && read(screen_, &letter, 1) == 1;) {
      shown += letter;
    }
    return replaced(shown, "\r\n", "\n");
  }

  int terminal = -1;

 private:
  int screen_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

TEST_F(InputColour, ColoursOnlyHeadingsAndNoFile) {
  const std::string run = "gpumock run --json report.json --trace trace.json -- labeller x";
  std::string shown = shown_by(run);
  EXPECT_TRUE(begins(shown, "\x1b[1;33mgpumock: warning:\x1b[0m invalid-call: "));
  EXPECT_TRUE(has(shown, "\n\x1b[1;31mgpumock: error:\x1b[0m leak: "));
  EXPECT_TRUE(has(shown, "\n\x1b[1mgpumock: summary:\x1b[0m 1 error"));
  expect_status(1, R"(grep -i 'u001b\|x1b' report.json trace.json)");

  for (const char* code : {"\x1b[1;33m", "\x1b[1;31m", "\x1b[1m", "\x1b[0m"}) {
    shown = replaced(shown, code, "");
  }
  EXPECT_EQ(shown, sh(run).err + "<end>");
}

TEST_F(InputColour, ColoursNotesErrorsAndSweeps) {
  const std::pair<const char*, const char*> rows[] = {
      {"gpumock run -- true", "\x1b[1;36mgpumock: note:\x1b[0m no process"},
      {"NO_COLOR= gpumock run -- true", "\x1b[1;36mgpumock: note:"},
      {"gpumock run -- ./absent", "\x1b[1;31mgpumock:\x1b[0m cannot run"},
      {"gpumock sweep --stacks off -- labeller x", "\n\x1b[1mgpumock: sweep:\x1b[0m failing "}};
  for (const auto& [script, part] : rows) EXPECT_TRUE(has(shown_by(script), part));
}

TEST_F(InputColour, IsLeftOutOnRequestAndOffTheTerminal) {
  for (const char* script :
       {"NO_COLOR=1 gpumock run -- labeller x", "TERM=dumb gpumock run -- labeller x",
        "gpumock run -- labeller x 2>&1 | cat >&2",
        "gpumock run -- labeller x >\"$TTY\" 2>log; cat log >&2"}) {
    const std::string shown = shown_by(script);
    EXPECT_TRUE(has(shown, "gpumock: error: leak"));
    EXPECT_TRUE(is_plain_text(shown)) << script;
  }
}

TEST_F(InputColour, PaintingFollowsTheDescriptor) {
  EXPECT_EQ(core::painted("ok", core::Colour::green, -1), "ok");
  if (!core::wants_colour(terminal)) GTEST_SKIP() << "NO_COLOR or TERM turns colour off";
  EXPECT_EQ(core::painted("ok", core::Colour::green, terminal), "\x1b[1;32mok\x1b[0m");
}

TEST_F(InputColour, DISABLED_Leaks) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  EXPECT_NE(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), nullptr);
}

TEST_F(InputColour, NeverReachesGoogleTestsMessages) {
  const std::string shown = shown_by(
      "GPUMOCK_STACKS=off \"$UNITTESTS\" --gtest_also_run_disabled_tests --gtest_color=no "
      "--gtest_filter=InputColour.DISABLED_Leaks >&2");
  EXPECT_TRUE(has(shown, "gpumock: error: leak: clCreateContext"));
  EXPECT_TRUE(is_plain_text(shown)) << shown;
}

}  // namespace input_tests::colour
