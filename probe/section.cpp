#include "probe/section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probe/answers.hpp"

namespace gpumock::probe {

void say_section(const Json& section) { say("json", core::json_text(section, -1)); }

void note_names(std::string_view what, const std::vector<std::string>& names) {
  if (!names.empty()) say("note", fmt::format("{}: {}", what, fmt::join(names, ", ")));
}

std::size_t count_like_first(const std::vector<std::string>& kinds, std::string_view variable) {
  std::vector<std::string> others = kinds;
  const std::size_t count = std::erase(others, kinds.front());
  note_names(
      fmt::format("left out, as the fake's devices are all alike (choose with {})", variable),
      others);
  return count;
}

}  // namespace gpumock::probe
