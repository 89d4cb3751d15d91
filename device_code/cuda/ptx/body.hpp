// The body of a kernel or function. Its syntax, instruction names and symbols are checked, but not
// the modifiers of an instruction, nor the number and types of its operands.
#pragma once

#include "device_code/cuda/ptx/symbol_table.hpp"

namespace gpumock::device_code::cuda::ptx {

// Reads from the opening brace to the closing one, and notes in symbol `function` what it uses.
void read_body(Lexer& lexer, SymbolTable& symbols, std::size_t function,
               const std::vector<Declarator>& parameters);

// Skips a .pragma, .file or .loc, which may stand in a body or outside. False if none is next.
bool skip_annotation(Lexer& lexer);

}  // namespace gpumock::device_code::cuda::ptx
