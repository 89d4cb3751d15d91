// The types that instructions name.
#pragma once

#include "engine/llvm/conversions.hpp"

namespace gpumock::engine::ir::ptx {

struct DataType {
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, predicate, real };

  const char* name;
  Kind kind;
  unsigned element_bits;
  unsigned count = 1;  // of the elements that are packed into a register
  // Of a real. Its exponent has the other bits, or for tf32 those of a float.
  unsigned fraction_bits = 0;

  unsigned bits() const { return element_bits * count; }
  bool is_signed() const { return kind == Kind::signed_integer; }
  bool is_real() const { return kind == Kind::real; }
  bool is_integer() const { return kind <= Kind::signed_integer; }
  bool is(StringRef other) const { return other == name; }
  // Whether the processor has it.
  bool is_native_real() const { return is(".f32") || is(".f64"); }

  // What holds a whole value: a float, a double, or else an integer.
  Type* in(LLVMContext& context) const {
    if (!is_native_real()) return IntegerType::get(context, bits());
    return is(".f32") ? Type::getFloatTy(context) : Type::getDoubleTy(context);
  }
};

// Null for a word that is none.
const DataType* find_type(StringRef name);
inline const DataType& type_named(StringRef name) { return *find_type(name); }

}  // namespace gpumock::engine::ir::ptx
