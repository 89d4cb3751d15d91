// What the names in a function's body stand for.
#pragma once

#include <span>

#include "device_code/cuda/ptx/syntax.hpp"
#include "engine/llvm/kernel_function.hpp"
#include "engine/llvm/ptx/fusing.hpp"

namespace gpumock::engine::ir::ptx {

namespace syntax = device_code::cuda::ptx;
using syntax::Operand;

enum class StateSpace : std::uint8_t { generic, global, shared, local, parameter };

// A kernel's definitions, with what each has become in LLVM's module.
struct Globals {
  std::span<const syntax::Definition> definitions;
  std::vector<Constant*> values;  // null for one that has no definition
};

struct Named {
  enum class Kind : std::uint8_t { in_register, variable, label, targets, function };

  Kind kind{};
  Value* value = nullptr;  // where it is kept, a block or a function
  Type* type = nullptr;    // of a register, or of each of a vector's
  unsigned lanes = 1;
  StateSpace space{};
  std::size_t size = 0;
  bool is_pointer = false;
  bool is_kernel_parameter = false;
  const syntax::Definition* definition = nullptr;
  const std::vector<std::string>* targets = nullptr;
};

class Names {
 public:
  // A function has a pointer to the thread's clock, and one to each result and parameter. Makes the
  // first block, with their variables.
  Names(const Globals& its_globals, const syntax::Definition& definition, Function& its_function);

  // Null for a special register.
  const Named* find(StringRef name, std::size_t block);
  Value* make_variable(Type* type, StringRef name = {}, std::size_t alignment = 1);
  Value* carry_flag();

  const Globals& globals;
  Function& function;
  Value* clock = nullptr;
  const Fusions fusions;
  // The operands of each product that has been translated, by element.
  DenseMap<const syntax::Instruction*, SmallVector<SmallVector<Value*, 2>, 2>> factors;

 private:
  struct Block {
    StringMap<Named> named;
    StringMap<const syntax::Declaration*> numbered;  // by the stem of a name such as %r<4>
  };

  Named declare(const syntax::Declaration& declaration, Value* storage);
  Named name_for(std::size_t index) const;
  const Named* find_in(Block& block, StringRef name);

  const syntax::Definition& definition_;
  std::vector<Block> blocks_;
  Builder entry_;
  Value* carry_flag_ = nullptr;
};

}  // namespace gpumock::engine::ir::ptx
