#include "core/support/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gpumock::core {
namespace {

constexpr std::size_t shortest_telling_part = 3;
constexpr std::size_t most_slips_of_a_typo = 2;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

const std::string* shortest_containing(std::string_view part,
                                       const std::vector<std::string>& known) {
  const std::string* shortest = nullptr;
  for (const std::string& name : known) {
    const auto found = std::search(name.begin(), name.end(), part.begin(), part.end(), same_letter);
    if (found == name.end()) continue;
    if (!shortest || name.size() < shortest->size()) shortest = &name;
  }
  return shortest;
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

const std::string* likely_meant(std::string_view name, const std::vector<std::string>& known) {
  const auto distance_to = [&](const std::string& other) { return edit_distance(name, other); };
  if (known.empty()) return nullptr;
  const std::string& nearest = *std::ranges::min_element(known, {}, distance_to);
  const std::size_t distance = distance_to(nearest);
  if (distance <= std::min(name.size() / 2, most_slips_of_a_typo)) return &nearest;
  if (name.size() >= shortest_telling_part) {
    if (const std::string* whole = shortest_containing(name, known)) return whole;
  }
  return distance <= name.size() / 3 ? &nearest : nullptr;
}

}  // namespace gpumock::core
