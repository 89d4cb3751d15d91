// Splits PTX into tokens, on demand, with one token of look-ahead.
#pragma once

#include <cstdint>
#include <string_view>

#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda::ptx {

// A directive is any word that starts with a dot: .entry, .u32, .shared::cta, or the .x of %tid.x.
enum class TokenKind { end, name, directive, number, string, punctuation };

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
};

// The length of the blanks and comments that the text starts with. An open comment is left.
std::size_t blank_prefix(std::string_view text);

class Lexer {
 public:
  explicit Lexer(std::string_view text) : Lexer(text, text) {}
  // Reads only `part`, but counts lines from the start of `text`.
  Lexer(std::string_view text, std::string_view part);

  const Token& peek() const { return next_; }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(TokenKind kind) const { return next_.kind == kind; }

  // From `start`, which is a part of the text, to the end of the last token taken.
  std::string_view since(std::string_view start) const {
    return {start.data(), last_.data() + last_.size()};
  }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(TokenKind kind, const char* what);
  std::uint64_t expect_integer(const char* what);
  void skip_past(std::string_view text);

  // These blame the line of the last token taken, or of the next one.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at(last_, fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void fail_expecting(std::string_view what) const;
  // `place` is a part of the text.
  [[noreturn]] void fail_at(std::string_view place, const std::string& why) const;

 private:
  Token scan();

  std::string_view text_;
  std::string_view rest_;
  std::string_view last_;
  Token next_;
};

// Whether `word` is one of the words of `list`, which has a blank before and after each.
bool is_among(std::string_view word, std::string_view list);

}  // namespace gpumock::device_code::cuda::ptx
