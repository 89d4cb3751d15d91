#include "unittests/support/shell.hpp"

#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "test_locations.hpp"

namespace process_tests {
namespace {

constexpr const char* work_folder = "my work";

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::string inherited(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A constructor cannot use the macro, which returns a value.
void skip(const char* reason) { GTEST_SKIP() << reason; }

int run_to_end(Strings words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // Whatever started the tests may have ignored some signals.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) < 0) throw std::runtime_error("cannot run a shell");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

const std::string& Report::operator[](const std::string& pointer) const {
  const auto found = values.find(pointer);
  if (found == values.end()) throw std::runtime_error("the report has no " + pointer);
  return found->second;
}

Strings Report::each(const std::string& field) const {
  Strings fields;
  for (;;) {
    const auto found = values.find("/findings/" + std::to_string(fields.size()) + "/" + field);
    if (found == values.end()) return fields;
    fields.push_back(found->second);
  }
}

ShellTest::ShellTest() {
  if (const char* reason = std::getenv("UNITTESTS_SKIP_SHELL_TESTS")) skip(reason);
  std::string root = testing::TempDir() + "gpumock-test-XXXXXX";
  if (!mkdtemp(root.data())) throw std::runtime_error("cannot make " + root);
  root_ = std::filesystem::absolute(root);
  for (const char* folder : {work_folder, "home", "tmp"}) create_directory(root_ / folder);
  variables_ = {
      {"PATH", GPUMOCK_TEST_COMMAND_DIR ":" GPUMOCK_TEST_PROGRAMS_DIR ":" + inherited("PATH")},
      {"LD_LIBRARY_PATH", inherited("LD_LIBRARY_PATH")},
      {"HOME", root_ / "home"},
      {"TMPDIR", root_ / "tmp"},
      {"UNITTESTS", std::filesystem::read_symlink("/proc/self/exe")},
      {"TESTS", GPUMOCK_TEST_TESTS_DIR},
      {"PROGRAMS", GPUMOCK_TEST_PROGRAMS_DIR},
      {"FAKES", GPUMOCK_TEST_FAKES_DIR},
      {"OPENCL_INCLUDE", GPUMOCK_TEST_INCLUDE_DIR},
      {"OPENCL_LOADER", GPUMOCK_TEST_LOADER}};
}

ShellTest::~ShellTest() {
  std::error_code error;
  EXPECT_TRUE(is_empty(root_ / "tmp", error)) << "a temporary file was left behind";
  remove_all(root_, error);
}

Outcome ShellTest::sh(const std::string& script) const {
  Strings words{"env", "-i"};
  for (const auto& [name, value] : variables_) words.emplace_back(name + "=") += value;
  const std::string setup = "ulimit -c 0; cd \"$1\" || exit; exec </dev/null >../out 2>../err\n";
  words.insert(words.end(), {"sh", "-c", setup + script, "sh", root_ / work_folder});
  const int status = run_to_end(words);
  return {status, contents_of(root_ / "out"), contents_of(root_ / "err")};
}

Outcome ShellTest::expect_status(int status, const std::string& script) const {
  Outcome outcome = sh(script);
  EXPECT_EQ(outcome.status, status) << script << '\n' << outcome.err;
  return outcome;
}

void ShellTest::write(const std::string& file, const std::string& text) const {
  std::ofstream(root_ / work_folder / file) << text;
}

Report ShellTest::report(const std::string& file) const {
  const auto flat = nlohmann::json::parse(contents_of(root_ / work_folder / file)).flatten();
  Report result;
  for (const auto& [pointer, value] : flat.items()) {
    result.values[pointer] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return result;
}

void LoaderTest::SetUp() {
  if (GetParam() != std::string_view("Khronos")) return;
  if (!std::filesystem::exists(GPUMOCK_TEST_KHRONOS_DIR "/libOpenCL.so.1")) {
    GTEST_SKIP() << "GPUMOCK_KHRONOS_LOADER_DIR names no folder with libOpenCL.so.1";
  }
  variables_["LD_LIBRARY_PATH"] = GPUMOCK_TEST_KHRONOS_DIR;
  ASSERT_NE(output_of("ldd \"$PROGRAMS/scenario\"").find(GPUMOCK_TEST_KHRONOS_DIR),
            std::string::npos);
}

bool has_pocl() { return std::filesystem::exists(GPUMOCK_TEST_POCL); }

std::string place_of(const std::string& file, const std::string& comment) {
  std::ifstream source(GPUMOCK_TEST_TESTS_DIR "/cli/programs/" + file);
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    if (line.ends_with("// " + comment)) return file + ":" + std::to_string(number);
  }
  throw std::runtime_error(file + " has no comment " + comment);
}

}  // namespace process_tests
