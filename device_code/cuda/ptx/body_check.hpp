// What is checked of a body when its module is loaded: its syntax, instruction names and symbols.
// Modifiers and operands wait until a kernel that has them is launched.
#pragma once

#include "device_code/cuda/ptx/symbol_table.hpp"

namespace gpumock::device_code::cuda::ptx {

// Reads from the opening brace to the closing one, and notes in symbol `function` what it uses.
void check_body(Lexer& lexer, SymbolTable& symbols, std::size_t function,
                const std::vector<Declaration>& parameters);

}  // namespace gpumock::device_code::cuda::ptx
