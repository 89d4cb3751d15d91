#include "device_code/cuda/ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

namespace gpumock::device_code::cuda::ptx {
namespace {

// Those of <cctype> depend on the application's locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool continues_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

std::size_t word_end(std::string_view text, std::size_t end) {
  while (end < text.size() && continues_word(text[end])) ++end;
  return end;
}

std::size_t directive_length(std::string_view text) {
  std::size_t end = word_end(text, 1);
  while (text.substr(end).starts_with("::")) end = word_end(text, end + 2);
  return end;
}

std::size_t number_length(std::string_view text) {
  std::size_t end = word_end(text, 0);
  const bool has_prefix = end > 1 && is_letter(text[1]) && text[1] != 'e' && text[1] != 'E';
  if (has_prefix) return end;
  if (end < text.size() && text[end] == '.') end = word_end(text, end + 1);
  const bool in_exponent = text[end - 1] == 'e' || text[end - 1] == 'E';
  if (in_exponent && end < text.size() && (text[end] == '+' || text[end] == '-'))
    end = word_end(text, end + 1);
  return end;
}

// 0 if the string is not closed.
std::size_t string_length(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size() && text[end] != '\n'; end += text[end] == '\\' ? 2 : 1) {
    if (text[end] == '"') return end + 1;
  }
  const std::string_view line = text.substr(0, end);
  // A Windows path may end in a backslash.
  return line.rfind('"') > 0 ? line.rfind('"') + 1 : 0;
}

}  // namespace

std::size_t blank_prefix(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    const char c = text[end];
    const std::string_view rest = text.substr(end);
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++end;
    } else if (c == '/' && rest.starts_with("//")) {
      end += std::min(rest.find('\n'), rest.size());
    } else if (c == '/' && rest.starts_with("/*") && rest.find("*/", 2) != rest.npos) {
      end += rest.find("*/", 2) + 2;
    } else {
      break;
    }
  }
  return end;
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (auto at = list.find(word, 1); at != list.npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

Lexer::Lexer(std::string_view text, std::string_view part) : text_(text), rest_(part), last_(part) {
  next_ = scan();
}

Token Lexer::scan() {
  rest_.remove_prefix(blank_prefix(rest_));
  // A preprocessor's line markers and the old form of debug data each run to the end of the line.
  while (rest_.starts_with('#') || rest_.starts_with("@@")) {
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    rest_.remove_prefix(blank_prefix(rest_));
  }
  if (rest_.empty()) return {TokenKind::end, rest_};

  const auto cut = [&](TokenKind kind, std::size_t length) {
    const Token token{kind, rest_.substr(0, length)};
    rest_.remove_prefix(length);
    return token;
  };
  const char first = rest_[0];
  const char second = rest_.size() > 1 ? rest_[1] : '\0';
  if (is_digit(first)) return cut(TokenKind::number, number_length(rest_));
  if (continues_word(first) || (first == '%' && continues_word(second)))
    return cut(TokenKind::name, word_end(rest_, 1));
  if (first == '.' && continues_word(second))
    return cut(TokenKind::directive, directive_length(rest_));
  if (first == '"') {
    const std::size_t length = string_length(rest_);
    if (length == 0) fail_at(rest_, "a string is not closed");
    return cut(TokenKind::string, length);
  }
  if (first == '/' && second == '*') fail_at(rest_, "a comment is not closed");
  if (std::string_view(",;[]{}()+-*/%@:!~<>=&|^?").find(first) == rest_.npos)
    fail_at(rest_, fmt::format("unexpected character {:#04x}", static_cast<unsigned char>(first)));
  const bool is_pair =
      (first == second && (first == '<' || first == '>' || first == '&' || first == '|')) ||
      (second == '=' && (first == '<' || first == '>' || first == '=' || first == '!'));
  return cut(TokenKind::punctuation, is_pair ? 2 : 1);
}

Token Lexer::take() {
  last_ = next_.text;
  return std::exchange(next_, scan());
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(TokenKind kind, const char* what) {
  if (!at(kind)) fail_expecting(what);
  return take().text;
}

std::uint64_t Lexer::expect_integer(const char* what) {
  std::string_view digits = expect(TokenKind::number, what);
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
  if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
  if (base == 16 || base == 2) digits.remove_prefix(2);
  std::uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value, base);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    fail("'{:.80}' is not a 64-bit integer", last_);
  return value;
}

void Lexer::skip_past(std::string_view text) {
  while (!at(text) && !at(TokenKind::end)) take();
  expect(text);
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(TokenKind::end)) fail("expected {}, but the text ends", what);
  fail_at(next_.text, fmt::format("expected {}, but found '{:.80}'", what, next_.text));
}

void Lexer::fail_at(std::string_view place, const std::string& why) const {
  const auto line = 1 + std::count(text_.data(), place.data(), '\n');
  throw Refusal{codes::invalid_ptx, fmt::format("PTX line {}: {}", line, why),
                fmt::format("ptxas application ptx input, line {}; error   : {}", line, why)};
}

}  // namespace gpumock::device_code::cuda::ptx
