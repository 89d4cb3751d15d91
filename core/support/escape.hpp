// Labels, kernel names and paths are any bytes that the program chose. These keep them text in each
// format. JSON's counterpart is json_text(), in json.hpp.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpumock::core {

inline constexpr std::size_t max_printable_bytes = 4096;

// One line of UTF-8 for a terminal or a log. Control and invisible characters, and bytes that are
// not UTF-8, are spelled as in C. Beyond `most` bytes, "..." stands for the middle. Applying it
// again changes nothing.
std::string printable(std::string_view text, std::size_t most = max_printable_bytes);

// With %XX for each byte that `is_plain` refuses, and for % itself.
std::string percent_encoded(std::string_view text, bool (*is_plain)(unsigned char));

// In a record, braces, bars and angle brackets make fields.
enum class DotShape : std::uint8_t { plain, record };

// Part of a quoted DOT label, which Graphviz draws as printable(text).
std::string dot_text(std::string_view text, DotShape shape);

}  // namespace gpumock::core
