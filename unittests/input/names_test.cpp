// Labels, kernel names and paths stay text in every output.
#include <algorithm>

#include "core/report/finding.hpp"
#include "core/support/escape.hpp"
#include "unittests/input/support.hpp"

namespace input_tests::names {

namespace core = gpumock::core;

struct Name {
  std::string given;
  std::string shown;
};

const Name pieces[] = {
    {R"("];x[label="\N\l\)", R"("];x[label="\N\l\)"},
    {"{}{0}}{%s%n", "{}{0}}{%s%n"},
    {"<a>|&amp;&lt;&", "<a>|&amp;&lt;&"},
    {"é漢😀", "é漢😀"},
    {"\ngpumock: error: race: forged\n", R"(\ngpumock: error: race: forged\n)"},
    {"\r\t\x1b[2J\x7f", R"(\r\t\x1b[2J\x7f)"},
    {"\xc2\x9b\xe2\x80\xa8\xef\xbb\xbf\xef\xbf\xbf", R"(\u009b\u2028\ufeff\uffff)"},
    {"\\", "\\"}};

// A stray byte, an overlong form, a surrogate, a code beyond Unicode, and a cut character.
const Name not_utf8{"\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe6\xbc",
                    R"(\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe6\xbc)"};

Name all_pieces() {
  Name all;
  for (const Name& piece : pieces) {
    all.given += piece.given;
    all.shown += piece.shown;
  }
  return all;
}

std::size_t count_lines(const std::string& text, const std::string& start) {
  return std::ranges::count_if(lines_of(text),
                               [&](const std::string& line) { return line.starts_with(start); });
}

bool has_value(const Report& report, const std::string& field, const std::string& part) {
  return std::ranges::any_of(report.values, [&](const auto& entry) {
    return entry.first.find(field) != std::string::npos &&
           entry.second.find(part) != std::string::npos;
  });
}

TEST(InputPrintable, SpellsOutWhatIsNotText) {
  for (const Name& name : {all_pieces(), not_utf8}) {
    EXPECT_EQ(core::printable(name.given), name.shown);
    EXPECT_EQ(core::printable(name.shown), name.shown);
  }
}

TEST(InputPrintable, KeepsBothEndsOfLongTextAndSplitsNoCharacter) {
  EXPECT_EQ(core::printable("0123456789", 10), "0123456789");
  EXPECT_EQ(core::printable("0123456789", 9), "012...789");
  EXPECT_EQ(core::printable("漢漢漢漢漢漢", 12), "漢...漢");
}

TEST(InputPrintable, CoversEveryPartOfAFinding) {
  const std::string odd = "a\n\x1b";
  const core::Frames frames{std::make_shared<core::Frame>(core::Frame{odd, odd, 7, "", 0}),
                            std::make_shared<core::Frame>(core::Frame{"", "", 0, odd, 16})};
  EXPECT_EQ(core::to_text({.function = odd, .message = odd, .stacks = {{"at", frames}}}),
            "gpumock: warning: leak: a\\n\\x1b: a\\n\\x1b\n"
            "  at  a\\n\\x1b  a\\n\\x1b:7\n"
            "      ?        a\\n\\x1b+0x10\n");
}

class InputNames : public InputTest {
 protected:
  InputNames() { variables_["NAME"] = name.given; }

  // With no debug information, reports name the program itself.
  void copy_labeller_to_name() {
    variables_["LD_LIBRARY_PATH"].insert(0, variables_["FAKES"] + "/..:");
    expect_status(0, R"sh(strip -o "$NAME" "$(command -v labeller)")sh");
  }

  const Name name = all_pieces();
};

TEST_F(InputNames, ALabelAndAProgramsNameForgeNothingInARun) {
  copy_labeller_to_name();
  const Outcome run = expect_status(
      86, R"(gpumock run --json report.json --trace trace.json -- "./$NAME" "$NAME")");
  EXPECT_TRUE(has(run.err, '"' + name.shown + "\" (8 bytes) was never released"));
  EXPECT_TRUE(has(run.err, name.shown + "+0x"));
  EXPECT_EQ(count_lines(run.err, "gpumock: error"), 1U);
  EXPECT_TRUE(is_plain_text(run.err)) << run.err;

  EXPECT_EQ(report().each("rule"), (Strings{"invalid-call", "leak"}));
  EXPECT_TRUE(has(report()["/findings/1/message"], name.given));
  EXPECT_TRUE(has(report()["/findings/1/stacks/0/frames/0/library"], name.given));
  const Report trace = report("trace.json");
  for (const char* field : {"/name", "/object", "/uses", "/source", "/message"}) {
    EXPECT_TRUE(has_value(trace, std::string("/args") + field, name.given)) << field;
  }
}

TEST_F(InputNames, NorInASweep) {
  copy_labeller_to_name();
  const Outcome run = expect_status(86, R"(gpumock sweep --json report.json -- "./$NAME" "$NAME")");
  EXPECT_TRUE(has(run.err, '"' + name.shown + "\" (16 bytes) was never released"));
  EXPECT_EQ(count_lines(run.err, "gpumock: error"), 0U);
  EXPECT_EQ(count_lines(run.err, "    gpumock: error: race"), 0U);
  EXPECT_TRUE(is_plain_text(run.err)) << run.err;
  EXPECT_TRUE(has(report()["/findings/0/message"], name.given));
}

TEST_F(InputNames, JsonHasAllOfALongLabelAndReplacesWhatIsNotUtf8) {
  const std::string filler(100'000, 'x');
  variables_["NAME"] = filler + "\xff.";
  const Outcome run =
      expect_status(86, R"(gpumock run --json report.json --trace trace.json -- labeller "$NAME")");
  EXPECT_TRUE(has(run.err, R"(x\xff." (8 bytes) was never released)"));
  EXPECT_LT(run.err.size(), 3 * core::max_printable_bytes);
  EXPECT_TRUE(has_value(report(), "/message", filler + "\uFFFD."));
  EXPECT_TRUE(has_value(report("trace.json"), "/uses", filler + "\uFFFD."));
}

TEST_F(InputNames, AWrongValueOrPathMakesOneLine) {
  write(name.given, "?");
  for (const std::string option :
       {"--profile \"$NAME\"", "--suppress \"$NAME\"", "--seed \"$NAME\"", "--fail \"@$NAME\"",
        "--schedule \"$NAME\"", "--kernels \"$NAME/\"", "--json \"$NAME/x\"", "\"--$NAME\""}) {
    const std::string error = expect_status(2, "gpumock run " + option + " -- true").err;
    EXPECT_EQ(lines_of(error).size(), 1U) << error;
    EXPECT_TRUE(is_plain_text(error)) << error;
  }
}

class InputDot : public InputNames {
 protected:
  void SetUp() override {
    if (!has_program("dot")) GTEST_SKIP() << "Graphviz is not installed";
  }

  // The lines of text that Graphviz draws in the nodes of graph.dot.
  Strings drawn() const {
    EXPECT_EQ(expect_status(0, "dot -Tjson graph.dot >drawn.json").err, "");
    Strings texts;
    for (const auto& [pointer, value] : report("drawn.json").values) {
      if (pointer.ends_with("/text")) texts.push_back(value);
    }
    return texts;
  }
};

TEST_F(InputDot, GraphvizDrawsWhatATerminalWouldShow) {
  const std::string given = not_utf8.given + name.given;
  const std::string record = core::dot_text(given, core::DotShape::record);
  write("graph.dot", "digraph {a [label=\"" + core::dot_text(given, core::DotShape::plain) +
                         "\"]; b [shape=record label=\"" + record +
                         "\"]; c [shape=octagon label=\"" + record + "\"]}");
  EXPECT_EQ(drawn(), Strings(3, not_utf8.shown + name.shown));
}

TEST_F(InputDot, ALevelZeroKernelMayHaveAnyName) {
  if (!has_program("level_zero_dot")) GTEST_SKIP() << "built without Level Zero";
  const Outcome run =
      expect_status(86, R"(gpumock run --trace trace.json -- level_zero_dot "$NAME" >graph.dot)");
  EXPECT_EQ(drawn(), (Strings{"kernel", name.shown}));
  EXPECT_EQ(count_lines(run.err, "gpumock: error: race"), 0U);
  EXPECT_TRUE(has_value(report("trace.json"), "/name", name.given));
}

// Graphviz refuses a string of 16 KiB.
TEST_F(InputDot, ACudaKernelMayHaveALongName) {
  if (!has_program("cuda_dot")) GTEST_SKIP() << "built without CUDA";
  variables_["NAME"] = "_Z$" + std::string(40'000, 'x');
  const std::string shown = core::printable(variables_["NAME"]);
  for (const std::string flags : {"0", "1"}) {
    expect_status(0, "gpumock run -- cuda_dot \"$NAME\" " + flags + " >graph.dot");
    const Strings texts = drawn();
    EXPECT_EQ(std::ranges::count(texts, flags == "0" ? shown : shown + "<<<{2,3},1,0>>>"), 2);
  }
}

}  // namespace input_tests::names
