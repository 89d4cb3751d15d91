// What `gpumock doctor` has found so far. Each line is printed at once, since a check may be slow.
#pragma once

#include <string>
#include <string_view>

#include "cli/variables.hpp"

namespace gpumock::cli {

class Checkup {
 public:
  explicit Checkup(double seconds) : seconds_(seconds) {}

  // The time that each child process gets.
  double seconds() const { return seconds_; }

  static void begin(std::string_view title);
  static void fact(std::string_view label, std::string_view text);
  static void ok(std::string_view text);
  // gpumock works, but less well than it could. A remedy may have several lines.
  void warning(std::string_view text, std::string_view remedy);
  // gpumock cannot do its job until this is fixed.
  void problem(std::string_view text, std::string_view remedy);

  // Prints the summary, and returns the exit status.
  int conclude() const;

 private:
  double seconds_;
  unsigned warnings_ = 0;
  unsigned problems_ = 0;
};

// What `gpumock env` makes of the variables. It loads the fakes, so it runs in a child process.
struct Selection {
  Selection(const Checkup& checkup, Variables given, const std::string& program = "");

  Variables variables;
  std::string failure;
};

// Returns the variables but for those that are wrong, or that would make a sound fake fail.
Variables check_variables(Checkup& checkup);
void check_drivers(Checkup& checkup, const Variables& given);
void check_program(Checkup& checkup, const Variables& given, const std::string& path);

}  // namespace gpumock::cli
