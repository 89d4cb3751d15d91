#include "cli/doctor/checkup.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>
#include <utility>

#include "cli/captured_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "core/support/escape.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

std::string label_column(std::string_view label) { return fmt::format("  {:<17}", label); }

void print_verdict(std::string_view label, core::Colour colour, std::string_view text,
                   std::string_view remedy) {
  print(core::painted(label_column(label), colour, STDOUT_FILENO) + core::printable(text) + '\n');
  std::string_view remedy_label = "to fix";
  for (const std::string& line : core::split(remedy, '\n')) {
    Checkup::fact(std::exchange(remedy_label, ""), line);
  }
}

}  // namespace

void Checkup::begin(std::string_view title) {
  print('\n' + core::painted(core::printable(title), core::Colour::bold, STDOUT_FILENO) + '\n');
}

void Checkup::fact(std::string_view label, std::string_view text) {
  print(label_column(label) + core::printable(text) + '\n');
}

void Checkup::ok(std::string_view text) { print_verdict("ok", core::Colour::green, text, ""); }

void Checkup::warning(std::string_view text, std::string_view remedy) {
  ++warnings_;
  print_verdict("warning", core::Colour::yellow, text, remedy);
}

void Checkup::problem(std::string_view text, std::string_view remedy) {
  ++problems_;
  print_verdict("problem", core::Colour::red, text, remedy);
}

int Checkup::conclude() const {
  print(fmt::format("\n{}, {}\n", core::counted(problems_, "problem"),
                    core::counted(warnings_, "warning")));
  return problems_ == 0 ? 0 : failed_status;
}

Selection::Selection(const Checkup& checkup, Variables given, const std::string& program)
    : variables(std::move(given)) {
  const Captured env = run_captured(
      {std::filesystem::read_symlink("/proc/self/exe"), "env", "--format", "plain", "--", program},
      variables, checkup.seconds());
  if (!env.mishap.empty()) {
    failure = "gpumock " + env.mishap;
  } else if (env.exit_status != 0) {
    constexpr std::string_view prefix = "gpumock: ";
    const std::vector<std::string> printed = core::split(env.err, '\n');
    failure = printed.empty() ? "gpumock env failed" : printed.back();
    if (failure.starts_with(prefix)) failure.erase(0, prefix.size());
  }
  std::istringstream out(env.out);
  for (std::string name, value; std::getline(out, name, '=') && std::getline(out, value);) {
    variables[name] = value;
  }
}

}  // namespace gpumock::cli
