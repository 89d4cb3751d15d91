// The one table behind the flags of `gpumock run`, the GPUMOCK_* variables and set_option().
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/calls/device_faults.hpp"
#include "core/calls/fault.hpp"
#include "core/findings/suppression.hpp"

namespace gpumock::core {

class Setting;

enum class Schedule { eager, lazy, random, manual };

inline constexpr unsigned max_platforms = 8;
inline constexpr unsigned max_devices = 64;

struct Options {
  // The default of every row in the table.
  Options();

  // Adds to a list option, and replaces any other. Throws InputError, and then changes nothing.
  void set(std::string_view name, const std::string& value);
  // Sets each option whose variable is not empty. Throws InputError.
  void set_from_environment();
  std::string get(std::string_view name) const;
  bool was_set(std::string_view name) const { return given.contains(name); }

  std::shared_ptr<const Setting> profile;
  unsigned platforms = 0;  // 0 leaves the number to the profile
  unsigned devices = 0;
  Schedule schedule{};
  std::uint64_t seed = 0;
  std::chrono::milliseconds idle_time{};
  std::chrono::milliseconds deadlock_time{};
  bool reuse_handles = false;
  bool stacks = false;
  bool strict = false;
  std::vector<Fault> faults;
  std::vector<CommandFault> command_faults;
  std::optional<Fault> device_loss;
  std::uint64_t memory_limit = UINT64_MAX;
  std::vector<Suppression> suppressions;
  std::string json_file;
  std::string trace_file;
  std::string libclang;
  std::vector<std::string> kernel_libraries;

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
