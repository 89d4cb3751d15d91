// The statements in the body of a kernel or function.
#pragma once

#include <array>

#include "device_code/cuda/ptx/declaration.hpp"

namespace gpumock::device_code::cuda::ptx {

// What a .loc says: the number of a file, a line and a column.
struct LineDirective {
  using Place = std::array<std::uint64_t, 3>;

  Place place{};
  std::optional<Place> inlined_at;
  std::string_view function_label;  // of its name, in the section .debug_str
};

struct Guard {
  std::string_view predicate;  // empty if there is none
  bool is_negated = false;
};

// Is told of each statement in turn. Those that get the lexer read on past the semicolon.
class BodyListener {
 public:
  virtual void open_block() = 0;
  virtual void close_block() = 0;
  virtual void declare(Declaration declaration, bool is_extern) = 0;
  virtual void declare_function(std::string_view name) = 0;
  virtual void use_in_initialiser(std::string_view name) = 0;
  virtual void label(std::string_view name) = 0;
  // The label just before names a .callprototype, .calltargets or .branchtargets.
  virtual void list_targets(std::string_view directive, Lexer& lexer) = 0;
  virtual void instruction(Guard guard, std::string_view name, Lexer& lexer) = 0;
  virtual void line(const LineDirective& directive) = 0;

 protected:
  ~BodyListener() = default;
};

// Reads from the opening brace to the closing one.
void read_body(Lexer& lexer, BodyListener& listener);

// Skips a .pragma, .file or .loc, which may stand in a body or outside. False if none is next.
bool skip_annotation(Lexer& lexer);

// What follows .file: its number and its path.
std::pair<std::uint64_t, std::string> read_file_directive(Lexer& lexer);

}  // namespace gpumock::device_code::cuda::ptx
