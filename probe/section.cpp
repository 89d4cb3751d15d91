#include "probe/section.hpp"

#include <algorithm>
#include <sstream>

#include "probe/answers.hpp"

namespace gpumock::probe {
namespace {

constexpr std::size_t longest_list_on_one_line = 60;

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

Json indented_between(char open, const std::vector<Json>& items, char close) {
  Json text(1, open);
  for (const char letter : '\n' + joined(items, ",\n")) {
    text += letter;
    if (letter == '\n') text += "  ";
  }
  return text + '\n' + close;
}

}  // namespace

Json json_list(const std::vector<Json>& items) {
  const std::string line = joined(items, ", ");
  if (line.size() <= longest_list_on_one_line) return '[' + line + ']';
  return indented_between('[', items, ']');
}

Json json_strings(const std::vector<std::string>& texts) {
  std::vector<Json> items(texts.size());
  std::ranges::transform(texts, items.begin(), json_string);
  return json_list(items);
}

Json json_object(const Members& members) {
  std::vector<Json> items;
  for (const auto& [key, value] : members) items.push_back(json_string(key) + ": " + value);
  return indented_between('{', items, '}');
}

void say_section(const Members& members) {
  std::istringstream text(json_object(members));
  for (std::string line; std::getline(text, line);) say("json", line);
}

void note_names(std::string_view what, const std::vector<std::string>& names) {
  if (!names.empty()) say("note", fmt::format("{}: {}", what, joined(names, ", ")));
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
