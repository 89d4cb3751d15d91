// Declarations of variables, registers and parameters.
#pragma once

#include <optional>

#include "device_code/cuda/ptx/expression.hpp"

namespace gpumock::device_code::cuda::ptx {

// What comes before the name, such as `.global .align 8 .v2 .f32`.
struct Specifiers {
  std::string_view space;
  std::string_view type;
  std::size_t scalar_bytes = 0;
  std::size_t lanes = 1;
  std::size_t alignment = 1;
  bool is_managed = false;
  bool is_pointer = false;  // a parameter with .ptr

  // A texture, sampler or surface.
  bool is_opaque() const { return type.ends_with("ref") || space == ".tex"; }
};

struct Declarator {
  std::string_view name;
  std::optional<std::uint64_t> count;  // the 4 of %r<4>, which declares %r0 to %r3
  Variable storage;                    // of size 0 for an array of unknown length
};

struct Declaration {
  Specifiers specifiers;
  Declarator declarator;
};

bool at_declaration(const Lexer& lexer);

Specifiers read_specifiers(Lexer& lexer);

// A name, with its dimensions and initialiser.
Declarator read_declarator(Lexer& lexer, const Specifiers& specifiers, const SymbolUser& use);

// A list in parentheses, if one is next.
std::vector<Declaration> read_parameters(Lexer& lexer);

// Reads the parentheses after .attribute, and returns whether .managed is in them.
bool read_attributes(Lexer& lexer);

}  // namespace gpumock::device_code::cuda::ptx
