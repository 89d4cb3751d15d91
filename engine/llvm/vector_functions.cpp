// Relational functions, shuffles and explicit conversions.
#include <fmt/core.h>

#include <cmath>

#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

constexpr std::pair<const char*, CmpInst::Predicate> comparisons[] = {
    {"isequal", CmpInst::FCMP_OEQ},       {"isnotequal", CmpInst::FCMP_UNE},
    {"isgreater", CmpInst::FCMP_OGT},     {"isgreaterequal", CmpInst::FCMP_OGE},
    {"isless", CmpInst::FCMP_OLT},        {"islessequal", CmpInst::FCMP_OLE},
    {"islessgreater", CmpInst::FCMP_ONE}, {"isordered", CmpInst::FCMP_ORD},
    {"isunordered", CmpInst::FCMP_UNO},   {"isnan", CmpInst::FCMP_UNO}};

// True is 1 in a scalar, and -1 in a vector.
Value* as_truth(BuiltInCall& call, Value* condition) {
  return call.b.CreateIntCast(condition, call.type(), call.type()->isVectorTy());
}

Value* compare_magnitude(BuiltInCall& call, CmpInst::Predicate predicate, Value* bound) {
  return call.b.CreateFCmp(predicate, call.b.CreateUnaryIntrinsic(Intrinsic::fabs, call[0]), bound);
}

Value* is_finite(BuiltInCall& call) {
  return compare_magnitude(call, CmpInst::FCMP_OLT, ConstantFP::getInfinity(call[0]->getType()));
}

Value* is_normal(BuiltInCall& call) {
  Type* type = call[0]->getType();
  Value* is_large = compare_magnitude(
      call, CmpInst::FCMP_OGE,
      ConstantFP::get(type,
                      APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics())));
  return call.b.CreateAnd(is_large, is_finite(call));
}

Value* bits_of(BuiltInCall& call, unsigned index) {
  return call.b.CreateBitCast(call[index], integer_like(call[index]->getType()));
}

Value* any_or_all(BuiltInCall& call) {
  Value* signs = call.b.CreateIsNeg(call[0]);
  if (!signs->getType()->isVectorTy()) return signs;
  return call.name == "any" ? call.b.CreateOrReduce(signs) : call.b.CreateAndReduce(signs);
}

Value* select_bits(BuiltInCall& call) {
  Builder& b = call.b;
  Value* x = bits_of(call, 0);
  Value* differences = b.CreateXor(x, bits_of(call, 1));
  return b.CreateBitCast(b.CreateXor(x, b.CreateAnd(differences, bits_of(call, 2))), call.type());
}

Value* shuffle(BuiltInCall& call) {
  Builder& b = call.b;
  const unsigned count = elements_in(call[0]->getType());
  const bool has_two = call.size() == 3;
  Value* result = Constant::getNullValue(call.type());
  for (unsigned index = 0; index < elements_in(call.type()); ++index) {
    Value* choice = b.CreateExtractElement(call[call.size() - 1], index);
    Value* source =
        has_two ? b.CreateSelect(b.CreateIsNull(b.CreateAnd(choice, count)), call[0], call[1])
                : call[0];
    result = b.CreateInsertElement(
        result,
        b.CreateExtractElement(source,
                               b.CreateURem(choice, ConstantInt::get(choice->getType(), count))),
        index);
  }
  return result;
}

Value* convert(BuiltInCall& call) {
  Builder& b = call.b;
  Value* value = call[0];
  const bool is_signed = !call.name.startswith("convert_u");
  const Rounding rounding = rounding_in(call.name);
  if (value->getType()->isFPOrFPVectorTy())
    return call.type()->isFPOrFPVectorTy()
               ? real_to_real(b, value, call.type(), rounding)
               : real_to_integer(b, value, call.type(), is_signed, rounding);
  if (call.type()->isFPOrFPVectorTy())
    return integer_to_real(b, value, call.is_signed(0), call.type(), rounding);
  return call.name.contains("_sat")
             ? saturate_integer(b, value, call.is_signed(0), call.type(), is_signed)
             : b.CreateIntCast(value, call.type(), call.is_signed(0));
}

// To the nearest, and to even in a tie.
Value* to_bfloat16(BuiltInCall& call) {
  Builder& b = call.b;
  Value* bits = bits_of(call, 0);
  Value* nudge = b.CreateAdd(b.CreateAnd(b.CreateLShr(bits, 16), 1),
                             ConstantInt::get(bits->getType(), 0x7fff));
  Value* rounded = b.CreateAdd(bits, nudge);
  Value* quiet = b.CreateOr(bits, 0x400000);
  return b.CreateTrunc(
      b.CreateLShr(b.CreateSelect(b.CreateFCmpUNO(call[0], call[0]), quiet, rounded), 16),
      call.type());
}

Value* from_bfloat16(BuiltInCall& call) {
  return call.b.CreateBitCast(
      call.b.CreateShl(call.b.CreateZExt(call[0], integer_like(call.type())), 16), call.type());
}

}  // namespace

void add_vector_functions(Expansions& all) {
  for (const auto& [name, predicate] : comparisons) {
    all[name] = [predicate = predicate](BuiltInCall& call) {
      return as_truth(call, call.b.CreateFCmp(predicate, call[0], call[call.size() - 1]));
    };
  }
  all["isinf"] = [](BuiltInCall& call) {
    return as_truth(call, compare_magnitude(call, CmpInst::FCMP_OEQ,
                                            ConstantFP::getInfinity(call[0]->getType())));
  };
  all["isfinite"] = [](BuiltInCall& call) { return as_truth(call, is_finite(call)); };
  all["isnormal"] = [](BuiltInCall& call) { return as_truth(call, is_normal(call)); };
  all["signbit"] = [](BuiltInCall& call) {
    return as_truth(call, call.b.CreateIsNeg(bits_of(call, 0)));
  };
  all["any"] = all["all"] = any_or_all;
  all["select"] = [](BuiltInCall& call) {
    return call.b.CreateSelect(
        call.type()->isVectorTy() ? call.b.CreateIsNeg(call[2]) : call.b.CreateIsNotNull(call[2]),
        call[1], call[0]);
  };
  all["bitselect"] = select_bits;
  for (const char* width : width_suffixes) {
    all[fmt::format("intel_convert_bfloat16{0}_as_ushort{0}", width)] = to_bfloat16;
    all[fmt::format("intel_convert_as_bfloat16{0}_float{0}", width)] = from_bfloat16;
  }
  all["shuffle"] = all["shuffle2"] = shuffle;
  for (const std::string type : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                                 "half", "float", "double"}) {
    for (const char* width : width_suffixes) {
      for (const char* rounding : rounding_suffixes)
        all["convert_" + type + width + rounding] =
            all["convert_" + type + width + "_sat" + rounding] = convert;
    }
  }
}

}  // namespace gpumock::engine::ir
