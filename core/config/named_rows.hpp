#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/config/setting.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

// The row of a table that a profile names. Throws InputError, with the nearest key.
template <typename Rows>
auto row_named(const Rows& rows, std::string_view key, const Setting& where,
               std::string_view what) {
  for (const auto& row : rows) {
    if (row.key == key) return row;
  }
  std::vector<std::string> keys;
  keys.reserve(std::size(rows));
  for (const auto& row : rows) keys.emplace_back(row.key);
  where.refuse(unknown_name(what, key, keys));
}

}  // namespace gpumock::core
