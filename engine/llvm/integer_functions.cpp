// The integer functions, with min, max and clamp for reals too. Each is an instruction or a few.
#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

Value* by_sign(BuiltInCall& call, Intrinsic::ID of_signed, Intrinsic::ID of_unsigned, Value* x,
               Value* y) {
  return call.b.CreateBinaryIntrinsic(call.is_signed(0) ? of_signed : of_unsigned, x, y);
}

Value* lesser(BuiltInCall& call, Value* x, Value* y) {
  return x->getType()->isFPOrFPVectorTy() ? extreme_of(call.b, x, y, false)
                                          : by_sign(call, Intrinsic::smin, Intrinsic::umin, x, y);
}

Value* greater(BuiltInCall& call, Value* x, Value* y) {
  return x->getType()->isFPOrFPVectorTy() ? extreme_of(call.b, x, y, true)
                                          : by_sign(call, Intrinsic::smax, Intrinsic::umax, x, y);
}

unsigned width_of(const BuiltInCall& call) { return call[0]->getType()->getScalarSizeInBits(); }

Value* doubled(BuiltInCall& call, unsigned index) {
  return call.b.CreateIntCast(call[index], call[index]->getType()->getExtendedType(),
                              call.is_signed(index));
}

Value* wide_product(BuiltInCall& call) {
  Value* x = doubled(call, 0);
  return call.b.CreateMul(x, doubled(call, 1));
}

Value* high_product(BuiltInCall& call) {
  return call.b.CreateTrunc(call.b.CreateLShr(wide_product(call), width_of(call)), call.type());
}

Value* average(BuiltInCall& call, unsigned rounding) {
  Builder& b = call.b;
  Value* x = doubled(call, 0);
  Value* sum =
      b.CreateAdd(b.CreateAdd(x, doubled(call, 1)), ConstantInt::get(x->getType(), rounding));
  return b.CreateTrunc(b.CreateLShr(sum, 1), call.type());
}

// Of a field's offset or length, in a type that has room to shift by all of the width.
Value* field_number(BuiltInCall& call, unsigned index) {
  Type* wide = call.type()->getExtendedType();
  return call.b.CreateAnd(call.b.CreateZExtOrTrunc(call.spread(index, wide), wide),
                          2 * width_of(call) - 1);
}

Value* low_bits(Builder& b, Value* count) {
  Value* one = ConstantInt::get(count->getType(), 1);
  return b.CreateSub(b.CreateShl(one, count), one);
}

Value* extract_field(BuiltInCall& call) {
  Builder& b = call.b;
  Value* mask = low_bits(b, field_number(call, 2));
  Value* base = b.CreateZExt(call[0], mask->getType());
  Value* field = b.CreateAnd(b.CreateLShr(base, field_number(call, 1)), mask);
  if (call.name.endswith("_signed")) {
    Value* sign = b.CreateXor(mask, b.CreateLShr(mask, 1));
    field = b.CreateSub(b.CreateXor(field, sign), sign);
  }
  return b.CreateTrunc(field, call.type());
}

Value* insert_field(BuiltInCall& call) {
  Builder& b = call.b;
  Value* offset = field_number(call, 2);
  Value* mask = b.CreateTrunc(b.CreateShl(low_bits(b, field_number(call, 3)), offset), call.type());
  Value* field =
      b.CreateTrunc(b.CreateShl(b.CreateZExt(call[1], offset->getType()), offset), call.type());
  return b.CreateXor(call[0], b.CreateAnd(b.CreateXor(call[0], field), mask));
}

}  // namespace

void add_integer_functions(Expansions& all) {
  all["min"] = [](BuiltInCall& call) { return lesser(call, call[0], call.spread(1, call.type())); };
  all["max"] = [](BuiltInCall& call) {
    return greater(call, call[0], call.spread(1, call.type()));
  };
  all["clamp"] = [](BuiltInCall& call) {
    Value* raised = greater(call, call[0], call.spread(1, call.type()));
    return lesser(call, raised, call.spread(2, call.type()));
  };
  all["abs"] = [](BuiltInCall& call) {
    return call.is_signed(0)
               ? call.b.CreateBinaryIntrinsic(Intrinsic::abs, call[0], call.b.getFalse())
               : call[0];
  };
  all["abs_diff"] = [](BuiltInCall& call) {
    Value* most = greater(call, call[0], call[1]);
    return call.b.CreateSub(most, lesser(call, call[0], call[1]));
  };
  all["add_sat"] = [](BuiltInCall& call) {
    return by_sign(call, Intrinsic::sadd_sat, Intrinsic::uadd_sat, call[0], call[1]);
  };
  all["sub_sat"] = [](BuiltInCall& call) {
    return by_sign(call, Intrinsic::ssub_sat, Intrinsic::usub_sat, call[0], call[1]);
  };
  all["hadd"] = [](BuiltInCall& call) { return average(call, 0); };
  all["rhadd"] = [](BuiltInCall& call) { return average(call, 1); };
  all["mul_hi"] = high_product;
  all["mad_hi"] = [](BuiltInCall& call) { return call.b.CreateAdd(high_product(call), call[2]); };
  all["mad_sat"] = [](BuiltInCall& call) {
    Value* product = wide_product(call);
    return saturate_integer(call.b, call.b.CreateAdd(product, doubled(call, 2)), call.is_signed(0),
                            call.type(), call.is_signed(0));
  };
  all["mul24"] = [](BuiltInCall& call) { return call.b.CreateMul(call[0], call[1]); };
  all["mad24"] = [](BuiltInCall& call) {
    return call.b.CreateAdd(call.b.CreateMul(call[0], call[1]), call[2]);
  };
  all["upsample"] = [](BuiltInCall& call) {
    Value* high = call.b.CreateShl(call.b.CreateZExt(call[0], call.type()), width_of(call));
    return call.b.CreateOr(high, call.b.CreateZExt(call[1], call.type()));
  };
  all["clz"] = [](BuiltInCall& call) {
    return call.b.CreateBinaryIntrinsic(Intrinsic::ctlz, call[0], call.b.getFalse());
  };
  all["ctz"] = [](BuiltInCall& call) {
    return call.b.CreateBinaryIntrinsic(Intrinsic::cttz, call[0], call.b.getFalse());
  };
  all["popcount"] = [](BuiltInCall& call) {
    return call.b.CreateUnaryIntrinsic(Intrinsic::ctpop, call[0]);
  };
  all["rotate"] = [](BuiltInCall& call) {
    return call.b.CreateIntrinsic(Intrinsic::fshl, call.type(), {call[0], call[0], call[1]});
  };
  all["bit_reverse"] = [](BuiltInCall& call) {
    return call.b.CreateUnaryIntrinsic(Intrinsic::bitreverse, call[0]);
  };
  all["bitfield_extract_signed"] = all["bitfield_extract_unsigned"] = extract_field;
  all["bitfield_insert"] = insert_field;
}

}  // namespace gpumock::engine::ir
