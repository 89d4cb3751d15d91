// For the little JSON that is written with no library. It needs nothing else of core.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace gpumock::core {

inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace gpumock::core
