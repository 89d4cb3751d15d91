// A kernel and all that it needs, as trees. Their views point into the PTX.
#pragma once

#include "device_code/cuda/ptx/body.hpp"
#include "device_code/cuda/unit.hpp"

namespace gpumock::device_code::cuda::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    name,
    constant,
    address,  // [name + constant]
    vector,   // {a, b}
    list,     // (a, b)
    pair      // a|b
  };

  Kind kind = Kind::name;
  std::string_view name;
  std::string_view selector;  // the .x of %tid.x
  bool is_negated = false;    // by ! or -
  Constant constant;          // or an offset
  std::vector<Operand> parts;
};

// A line of the program's source.
struct Position {
  std::string file;
  unsigned line = 0;
  std::string function;               // if it is an inlined one's
  std::optional<std::size_t> caller;  // the position that it is inlined at
};

// Or a label, which has only a name and a block.
struct Instruction {
  bool is_label = false;
  std::string_view name;
  std::size_t block = 0;
  Guard guard;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  unsigned ptx_line = 0;
  std::optional<std::size_t> position;
};

// What is between a pair of braces. The first one holds nothing but the body.
struct Scope {
  std::size_t parent = 0;
  std::vector<Declaration> declarations;
  std::map<std::string_view, std::vector<std::string>> branch_targets;
};

struct Function {
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::vector<Scope> blocks;
  std::vector<Instruction> instructions;
  std::vector<Position> positions;
};

struct Definition {
  const Symbol* symbol = nullptr;
  std::vector<std::size_t> uses;  // of the kernel's definitions
  std::uint64_t address = 0;      // that stands for a function
  std::string variable;           // the name of one in global or constant memory, in its module
  Function function;              // has no blocks if there is no body
};

// For a symbol that has text. Throws a Refusal.
Function parse_function(const Symbol& symbol);

}  // namespace gpumock::device_code::cuda::ptx
