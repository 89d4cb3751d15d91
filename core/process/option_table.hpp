// The one table behind the flags of `gpumock run`, the GPUMOCK_* variables and set_option().
#pragma once

#include <map>
#include <span>
#include <string_view>

#include "core/config/options.hpp"

namespace gpumock::core {

// Options, with the text that each was given as.
struct OptionSet : Options {
  // The default of every row in the table.
  OptionSet();

  // Adds to a list option, and replaces any other. Throws InputError, and then changes nothing.
  void set(std::string_view name, const std::string& value);
  // Sets each option whose variable is not empty. Throws InputError.
  void set_from_environment();
  std::string get(std::string_view name) const;
  bool was_set(std::string_view name) const { return given.contains(name); }

  std::map<std::string, std::string, std::less<>> given;
};

struct OptionRow {
  std::string_view name;
  std::string_view placeholder;  // empty for a switch
  std::string_view default_value;
  std::string_view help;
  void (*apply)(Options&, const std::string&);
  char list_separator = '\0';   // between the values in its variable, if it can be repeated
  bool shapes_machine = false;  // loaders cache the machine, so it is fixed once one has seen it

  std::string variable() const;
};

std::span<const OptionRow> option_table();
// Throws InputError.
const OptionRow& find_option(std::string_view name);

}  // namespace gpumock::core
