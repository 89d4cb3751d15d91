// The JSON that gpumock writes. It needs nothing else of core.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace gpumock::core {

using Json = nlohmann::ordered_json;

// An indent of -1 gives one line. Labels and paths are the user's bytes, and need not be UTF-8.
inline std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json number_or_null(const std::optional<int>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace gpumock::core
