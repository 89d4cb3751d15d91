#include "cli/probing.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "cli/captured_process.hpp"
#include "core/os/libraries.hpp"
#include "core/report/journal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

std::string probe_path() { return core::fakes_folder() + "/gpumock-probe"; }

}  // namespace

std::vector<std::string> ProbeAnswers::all(std::string_view key) const {
  std::vector<std::string> values;
  for (const auto& [own_key, value] : lines) {
    if (own_key == key) values.push_back(value);
  }
  return values;
}

std::string ProbeAnswers::first(std::string_view key) const {
  const std::vector<std::string> values = all(key);
  return values.empty() ? "" : values[0];
}

std::string lack_of_probe() {
  if (access(probe_path().c_str(), X_OK) == 0) return {};
  const char* reason = std::strerror(errno);
  return fmt::format("cannot run {}: {}", probe_path(), reason);
}

ProbeAnswers ask_probe(const std::vector<std::string>& words, Variables variables, double seconds) {
  // Its calls are no part of a user's run or report.
  for (const char* name : {core::Journal::variable, "GPUMOCK_JSON", "GPUMOCK_TRACE"}) {
    variables.erase(name);
  }
  std::vector<std::string> command{probe_path()};
  command.insert(command.end(), words.begin(), words.end());
  const Captured probe = run_captured(command, variables, seconds);

  ProbeAnswers answers;
  std::istringstream out(probe.out);
  for (std::string key, value; std::getline(out, key, ' ') && std::getline(out, value);) {
    answers.lines.emplace_back(key, value);
  }
  answers.absence = answers.first("absent");
  if (!answers.absence.empty() || !answers.all("done").empty()) return answers;
  if (const std::string error = answers.first("error"); !error.empty()) {
    answers.failure = "failed: " + error;
  } else if (!probe.mishap.empty()) {
    answers.failure = probe.mishap;
  } else {
    answers.failure = fmt::format("ended the process with status {}", probe.exit_status);
  }
  if (const auto printed = core::split(probe.err, '\n'); !printed.empty()) {
    answers.failure += fmt::format("; it printed: {:.300}", printed[0]);
  }
  return answers;
}

bool is_in_fakes_folder(const std::string& path) {
  std::error_code error;
  const std::string real = std::filesystem::weakly_canonical(path, error).string() + '/';
  return !error && real.starts_with(core::fakes_folder() + '/');
}

}  // namespace gpumock::cli
