// Small string helpers of the front end.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::opencl::compiler {

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether it can be part of an identifier or a number. Identifiers may hold UTF-8.
inline bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

using Tokens = std::vector<std::string_view>;

// Splits code that clang printed into words, quoted literals and single punctuation marks.
inline Tokens split_tokens(std::string_view code) {
  Tokens tokens;
  for (std::size_t begin = 0, end = 0; begin < code.size(); begin = end) {
    const char first = code[end++];
    if (is_word_character(first)) {
      while (end < code.size() && is_word_character(code[end])) ++end;
    } else if (first == '"' || first == '\'') {
      while (end < code.size() && code[end] != first) end += code[end] == '\\' ? 2 : 1;
      ++end;
    }
    if (!is_space(first)) tokens.push_back(code.substr(begin, end - begin));
  }
  return tokens;
}

// Appends a token, after a space only where two words would otherwise merge.
inline void append_token(std::string& code, std::string_view token) {
  if (!code.empty() && is_word_character(code.back()) && is_word_character(token.front()))
    code += ' ';
  code += token;
}

}  // namespace gpumock::opencl::compiler
