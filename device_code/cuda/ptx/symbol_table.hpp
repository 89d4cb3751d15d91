// The module-level names of a PTX text.
#pragma once

#include <optional>
#include <unordered_map>

#include "device_code/cuda/ptx/declaration.hpp"
#include "device_code/cuda/unit.hpp"

namespace gpumock::device_code::cuda::ptx {

class SymbolTable {
 public:
  // A name may be declared any number of times, and defined once. `name` is a part of the text.
  std::size_t declare(const Lexer& lexer, std::string_view name, Symbol symbol);
  // For a variable that is declared in a function, but outlives the call.
  std::size_t add_unlisted(Symbol symbol);

  // For a declaration such as v<4>. Its variables can be used, but get no storage.
  void declare_numbered(std::string_view stem);

  std::optional<std::size_t> find(std::string_view name) const;
  Symbol& operator[](std::size_t index) { return symbols_[index]; }
  std::vector<Symbol> release() { return std::move(symbols_); }

 private:
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, std::size_t> indices_;
  std::unordered_map<std::string_view, std::size_t> stems_;
};

// For a variable in .global, .const, .shared or .tex.
Symbol variable_symbol(const Lexer& lexer, const Specifiers& specifiers, Declarator declarator,
                       bool is_extern);

}  // namespace gpumock::device_code::cuda::ptx
