// One instruction that is being translated, with its operands and modifiers.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/ptx/data_type.hpp"
#include "engine/llvm/ptx/names.hpp"

namespace gpumock::engine::ir::ptx {

// Whoever translates it takes each modifier and operand. One that is left over is refused, so that
// none is ignored in silence.
class Step {
 public:
  Step(Names& its_names, const syntax::Instruction& instruction, Builder& builder)
      : names(its_names),
        b(builder),
        name(instruction.name),
        instruction_(instruction),
        modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

  // These take a modifier. A list has blanks between its words.
  bool take(StringRef modifier) { return !take_one_of(modifier).empty(); }
  StringRef take_one_of(StringRef list);
  StringRef take_starting_with(StringRef prefix);
  // The place of the one that it must have in the list.
  unsigned choose(StringRef list);
  void ignore(StringRef list);
  const DataType* take_type_if_any();
  const DataType& take_type();
  const DataType& take_integer_type();
  const DataType& take_real_type();
  Rounding take_rounding();
  bool has_real_type() const;

  std::size_t size() const { return instruction_.operands.size(); }
  const Operand& operator[](std::size_t index);
  // Those of a vector, or else the operand itself.
  std::vector<Operand> elements_of(const Operand& operand) const;

  Value* read(const Operand& operand, Type* type);
  Value* read(std::size_t index, Type* type) { return read((*this)[index], type); }
  Value* read(std::size_t index, const DataType& type) {
    return read(index, type.in(b.getContext()));
  }
  Value* read_word(std::size_t index) { return read(index, b.getInt32Ty()); }
  Value* read_truth(std::size_t index) { return read(index, b.getInt1Ty()); }
  std::uint64_t read_constant(std::size_t index);
  // A register that is wider than the value gets it extended.
  void write(const Operand& operand, Value* value, bool is_signed = false);
  void give(Value* value, bool is_signed = false) { write((*this)[0], value, is_signed); }
  // For a destination such as d|p, whose second part may be missing.
  void give_pair(Value* first, function_ref<Value*()> second);

  // One of those that cuda_functions.cpp or OpenCL has.
  Value* call(StringRef function, Type* result, ArrayRef<Value*> arguments = {});
  Value* call_marker(StringRef marker, Type* result, Value* argument);
  Value* state(std::size_t offset) {
    return call("__ptx_state", b.getInt64Ty(), b.getInt64(offset));
  }
  Value* lane() { return call("get_sub_group_local_id", b.getInt32Ty()); }
  Value* special_register(const Operand& operand);
  // Suspends the thread. With a value, it gives the result of a collective function.
  Value* meet(const Point& point, Meeting scope, Value* value = nullptr, Value* low = nullptr,
              Value* high = nullptr, Type* result = nullptr);

  void require(bool condition) const {
    if (!condition) refuse();
  }
  [[noreturn]] void refuse() const;
  void finish() const;
  const syntax::Instruction& instruction() const { return instruction_; }
  std::size_t block() const { return instruction_.block; }

  Names& names;
  Builder& b;
  StringRef name;

 private:
  Value* constant_as(const syntax::Constant& constant, Type* type) const;
  Value* fit(Value* value, Type* type, bool is_signed) const;

  const syntax::Instruction& instruction_;
  SmallVector<StringRef> modifiers_;
  std::uint64_t taken_operands_ = 0;
};

using Translation = void (*)(Step&);
using Translations = StringMap<Translation>;

// Each adds one family, by name. Integers and reals share some names.
void add_integer_instructions(Translations& all);
void add_real_instructions(Translations& all);
void add_bit_instructions(Translations& all);
void add_video_instructions(Translations& all);
void add_comparisons(Translations& all);
void add_conversions(Translations& all);
void add_moves(Translations& all);
void add_atomics(Translations& all);
void add_synchronisation(Translations& all);
void add_asynchronous_copies(Translations& all);
void add_matrix_instructions(Translations& all);
void add_texture_instructions(Translations& all);
void add_control_flow(Translations& all);

// Shifts by any amount: what LLVM would wrap gives zeros or signs.
Value* shift_left(Builder& b, Value* value, Value* amount);
Value* shift_right(Builder& b, Value* value, Value* amount, bool is_signed);
// The part with that index of so many bits, and the whole of such parts.
Value* part_of(Builder& b, Value* whole, unsigned bits, unsigned index);
Value* pack(Builder& b, ArrayRef<Value*> parts);
Value* as_integer(Builder& b, Value* value);
Value* clamp(Builder& b, Value* value, std::int64_t least, std::int64_t greatest);

}  // namespace gpumock::engine::ir::ptx
