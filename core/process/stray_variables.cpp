#include "core/process/stray_variables.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/process/option_table.hpp"
#include "core/support/escape.hpp"
#include "core/support/spelling.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::string_view variable_prefix = "GPUMOCK_";

// GPUMOCK_SHEDULE and GPUMOCK_SUPPRESSIONS are; GPUMOCK_DIR and GPUMOCK_PROFILE_DIR are not.
bool is_mistyped(std::string_view name, std::string_view known) {
  const std::size_t slips = known.size() - variable_prefix.size() < 8 ? 1 : 2;
  const bool has_longer_word =
      name.starts_with(known) && name.find('_', known.size()) == std::string_view::npos;
  return has_longer_word || edit_distance(name, known) <= slips;
}

std::vector<std::string> known_variables() {
  std::vector<std::string> known;
  for (const OptionRow& row : option_table()) known.push_back(row.variable());
  return known;
}

}  // namespace

std::string variable_meant_by(std::string_view name) {
  if (name.size() < 3 || strncasecmp(name.data(), "GPU", 3) != 0) return {};
  const std::vector<std::string> known = known_variables();
  if (std::ranges::find(known, name) != known.end()) return {};
  const auto meant = std::ranges::find_if(
      known, [&](const std::string& variable) { return is_mistyped(name, variable); });
  return meant == known.end() ? "" : *meant;
}

void note_mistyped_variables() {
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    const std::string meant = variable_meant_by(name);
    if (meant.empty()) continue;
    write_message(
        fmt::format("gpumock: note: {} has no effect; did you mean {}?\n", printable(name), meant));
  }
}

}  // namespace gpumock::core
