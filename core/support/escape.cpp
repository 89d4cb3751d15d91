#include "core/support/escape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace gpumock::core {
namespace {

struct Utf8Character {
  std::uint32_t code;
  std::size_t size;
};

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

std::optional<Utf8Character> first_character(std::string_view text) {
  constexpr std::uint32_t least_code_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<std::uint8_t>(text[0]);
  const std::size_t size = std::countl_one(lead);
  if (size == 0) return Utf8Character{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!continues_character(byte)) return std::nullopt;
    code = code << 6 | (byte & 0x3fU);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_code_of_size[size] || code > 0x10ffff || is_surrogate) return std::nullopt;
  return Utf8Character{code, size};
}

bool is_hidden_or_steers(std::uint32_t code) {
  constexpr std::pair<std::uint32_t, std::uint32_t> ranges[] = {
      {0x0000, 0x001f}, {0x007f, 0x00a0},  // controls, and the no-break space
      {0x200b, 0x200b}, {0xfeff, 0xfeff},  // spaces of no width
      {0x2028, 0x202e}, {0x2066, 0x2069},  // line ends, and changes of direction
      {0xfffe, 0xffff}};                   // XML forbids these, and Graphviz writes SVG
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

std::string spelled_out(std::uint32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return code < 0x80 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

// The end is kept too: it has a path's file name, and a message's verdict.
std::string without_middle(const std::string& text, std::size_t most) {
  constexpr std::string_view gap = "...";
  std::size_t head = (most - gap.size()) / 2;
  std::size_t tail = text.size() - head;
  while (continues_character(text[head])) --head;
  while (continues_character(text[tail])) ++tail;
  return text.substr(0, head).append(gap).append(text, tail);
}

}  // namespace

std::string printable(std::string_view text, std::size_t most) {
  std::string shown;
  while (!text.empty()) {
    const std::optional<Utf8Character> character = first_character(text);
    if (!character) {
      shown += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
    } else if (is_hidden_or_steers(character->code)) {
      shown += spelled_out(character->code);
    } else {
      shown += text.substr(0, character->size);
    }
    text.remove_prefix(character ? character->size : 1);
  }
  return shown.size() <= most ? shown : without_middle(shown, most);
}

std::string percent_encoded(std::string_view text, bool (*is_plain)(unsigned char)) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded +=
        letter != '%' && is_plain(byte) ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string dot_text(std::string_view text, DotShape shape) {
  const std::string_view special = shape == DotShape::record ? "\"\\{}|<>" : "\"\\";
  const std::string shown = printable(text);
  // Graphviz reads HTML's entities in every label, and each of those ends with a semicolon.
  const bool may_have_entity = shown.find(';') != std::string::npos;
  std::string escaped;
  for (const char letter : shown) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
    if (letter == '&' && may_have_entity) escaped += "amp;";
  }
  return escaped;
}

}  // namespace gpumock::core
