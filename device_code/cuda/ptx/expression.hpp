// PTX's constant expressions, as initialisers use them.
#pragma once

#include <functional>

#include "device_code/cuda/ptx/lexer.hpp"

namespace gpumock::device_code::cuda::ptx {

struct Constant {
  enum class Type { signed_integer, unsigned_integer, single, real };

  Type type = Type::signed_integer;
  std::uint64_t bits = 0;   // a float's for `single`, a double's for `real`
  std::string_view symbol;  // whose address is to be added, once the module is loaded

  bool is_floating() const { return type == Type::single || type == Type::real; }
  double as_double() const;
};

// Is told of each symbol that an expression names.
using SymbolUser = std::function<void(std::string_view)>;

Constant read_constant(Lexer& lexer, const SymbolUser& use);

}  // namespace gpumock::device_code::cuda::ptx
