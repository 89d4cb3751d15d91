// The mathematical library, and the GPU's own instructions for numbers. A function of the library
// that the engine lacks runs as the module has it, on those instructions.
#include <fmt/core.h>

#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/llvm/conversions.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

// OpenCL C has these under the same names.
constexpr StringLiteral same_functions =
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos "
    "cosh cospi erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot "
    "ilogb ldexp lgamma lgamma_r log log10 log1p log2 logb mad modf nextafter pow pown powr "
    "remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma "
    "trunc ";
constexpr StringLiteral scalar_tests = " isfinite isinf isnan isnormal signbit ";
constexpr std::pair<const char*, const char*> other_names[] = {
    {"nearbyint", "rint"}, {"scalbn", "ldexp"}, {"fmuladd", "fma"}};

// Empty if the engine does not have it.
StringRef engine_name_of(StringRef symbol) {
  if (!symbol.consume_front("__ocml_")) return {};
  symbol.consume_front("native_");
  const auto [name, type] = symbol.rsplit('_');
  const std::string word = (" " + name + " ").str();
  if (same_functions.contains(word) || (scalar_tests.contains(word) && type.startswith("f")))
    return name;
  for (const auto& [theirs, ours] : other_names) {
    if (name == theirs) return ours;
  }
  return {};
}

// By the bits of a mask: signalling and quiet NaN; then infinite, normal, subnormal and zero if
// negative; then the same backwards if positive.
Value* is_of_class(DeviceCall& call) {
  Builder& b = call.b;
  Type* type = integer_like(call[0]->getType());
  const fltSemantics& format = call[0]->getType()->getScalarType()->getFltSemantics();
  Value* bits = b.CreateBitCast(call[0], type);
  Value* magnitude = b.CreateAnd(bits, APInt::getSignedMaxValue(type->getScalarSizeInBits()));
  const auto is_at_least = [&](const APFloat& bound) {
    return b.CreateICmpUGE(magnitude, ConstantInt::get(type, bound.bitcastToAPInt()));
  };
  const auto number = [&](unsigned value) { return ConstantInt::get(type, value); };
  Value* rank = number(0);
  for (const APFloat& bound : {APFloat::getSmallest(format), APFloat::getSmallestNormalized(format),
                               APFloat::getInf(format)})
    rank = b.CreateAdd(rank, b.CreateZExt(is_at_least(bound), type));
  Value* is_negative = b.CreateICmpSLT(bits, number(0));
  Value* down = b.CreateSub(number(5), rank);
  Value* index = b.CreateSelect(is_negative, down, b.CreateAdd(number(6), rank));
  Value* is_quiet = b.CreateZExt(is_at_least(APFloat::getQNaN(format)), type);
  index = b.CreateSelect(b.CreateFCmpUNO(call[0], call[0]), is_quiet, index);
  Value* mask = b.CreateZExtOrTrunc(call[1], type->getScalarType());
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    mask = b.CreateVectorSplat(vector->getNumElements(), mask);
  return b.CreateTrunc(b.CreateLShr(mask, index), call.type());
}

Value* variable_for(DeviceCall& call, Type* type) {
  return Builder(&call.call.getFunction()->getEntryBlock().front()).CreateAlloca(type);
}

std::pair<Value*, Value*> split_exponent(DeviceCall& call) {
  Value* place = variable_for(call, call.b.getInt32Ty());
  Value* fraction = call.built_in("frexp", call[0]->getType(), {call[0], place});
  return {fraction, call.b.CreateLoad(call.b.getInt32Ty(), place)};
}

Lowering as_built_in(const char* name) {
  return [name](DeviceCall& call) {
    return call.built_in(name, call.type(), SmallVector<Value*>(call.call.args()));
  };
}

// The instruction counts in whole turns.
Lowering of_turns(const char* name) {
  return [name](DeviceCall& call) {
    return call.built_in(name, call.type(),
                         call.b.CreateFMul(call[0], ConstantFP::get(call.type(), 2)));
  };
}

Value* median(DeviceCall& call) {
  Value* lesser = extreme_of(call.b, call[0], call[1], false);
  Value* greater = extreme_of(call.b, call[0], call[1], true);
  return extreme_of(call.b, lesser, extreme_of(call.b, greater, call[2], false), true);
}

Value* widen(Builder& b, Value* value, unsigned bits, bool is_signed, unsigned to) {
  return b.CreateIntCast(b.CreateTrunc(value, b.getIntNTy(bits)), b.getIntNTy(to), is_signed);
}

// Of the low `bits` of each factor, from bit `shift` of the product on.
Lowering product(unsigned bits, bool is_signed, unsigned shift) {
  return [=](DeviceCall& call) {
    Value* first = widen(call.b, call[0], bits, is_signed, 2 * bits);
    return call.b.CreateLShr(
        call.b.CreateMul(first, widen(call.b, call[1], bits, is_signed, 2 * bits)), shift);
  };
}

// Of the `count` numbers in each of two words, plus a third, and clamped if a fourth is true.
Lowering dot_product(unsigned count, bool is_signed) {
  return [=](DeviceCall& call) {
    Builder& b = call.b;
    const unsigned bits = 32 / count;
    Value* sum = widen(b, call[2], 32, is_signed, 64);
    for (unsigned index = 0; index < count; ++index) {
      const auto factor = [&](unsigned which) {
        return widen(
            b,
            b.CreateLShr(b.CreateBitCast(call[which], b.getInt32Ty()), std::uint64_t{index} * bits),
            bits, is_signed, 64);
      };
      Value* first = factor(0);
      sum = b.CreateAdd(sum, b.CreateMul(first, factor(1)));
    }
    Value* clamped = saturate_integer(b, sum, is_signed, b.getInt32Ty(), is_signed);
    return b.CreateSelect(b.CreateIsNotNull(call[3]), clamped, b.CreateTrunc(sum, b.getInt32Ty()));
  };
}

void add_integer_arithmetic(Lowerings& all) {
  for (const std::string bits : {"8", "16", "32", "64"}) {
    all["__ockl_clz_u" + bits] = [](DeviceCall& call) {
      return call.b.CreateBinaryIntrinsic(Intrinsic::ctlz, call[0], call.b.getFalse());
    };
  }
  for (const bool is_signed : {false, true}) {
    const std::string word = is_signed ? "_i32" : "_u32";
    all["__ockl_mul24" + word] = all[is_signed ? "llvm.amdgcn.mul.i24" : "llvm.amdgcn.mul.u24"] =
        product(24, is_signed, 0);
    all["__ockl_mul_hi" + word] = product(32, is_signed, 32);
    for (const unsigned count : {2, 4, 8}) {
      const std::string name = fmt::format("{}dot{}", is_signed ? 's' : 'u', count);
      all["__ockl_" + name] = all["llvm.amdgcn." + name] = dot_product(count, is_signed);
    }
  }
  all["__ockl_sadd_u32"] = [](DeviceCall& call) {
    Value* greater = call.b.CreateBinaryIntrinsic(Intrinsic::umax, call[0], call[1]);
    Value* lesser = call.b.CreateBinaryIntrinsic(Intrinsic::umin, call[0], call[1]);
    return call.b.CreateAdd(call.b.CreateSub(greater, lesser), call[2]);
  };
}

}  // namespace

void rename_mathematics(llvm::Module& module) {
  for (Function& function : module) {
    const std::string name = engine_name_of(function.getName()).str();
    if (name.empty()) continue;
    function.deleteBody();
    function.setComdat(nullptr);
    function.setName(fmt::format("_Z{}{}.ocml", name.size(), name));
  }
}

void add_arithmetic(Lowerings& all) {
  add_integer_arithmetic(all);
  for (const auto& [theirs, ours] : {std::pair{"llvm.amdgcn.rcp", "native_recip"},
                                     {"llvm.amdgcn.rsq", "rsqrt"},
                                     {"llvm.amdgcn.sqrt", "sqrt"},
                                     {"llvm.amdgcn.exp2", "exp2"},
                                     {"llvm.amdgcn.log", "log2"},
                                     {"llvm.amdgcn.ldexp", "ldexp"},
                                     {"llvm.ldexp", "ldexp"},
                                     {"llvm.exp10", "exp10"},
                                     {"llvm.roundeven", "rint"},
                                     {"llvm.powi", "pown"}})
    all[theirs] = as_built_in(ours);
  all["llvm.amdgcn.sin"] = of_turns("sinpi");
  all["llvm.amdgcn.cos"] = of_turns("cospi");
  all["llvm.amdgcn.class"] = all["llvm.is.fpclass"] = is_of_class;
  all["llvm.amdgcn.fmed3"] = median;
  all["llvm.canonicalize"] = [](DeviceCall& call) { return call[0]; };
  all["llvm.amdgcn.fract"] = [](DeviceCall& call) {
    return call.built_in("fract", call.type(), {call[0], variable_for(call, call.type())});
  };
  all["llvm.amdgcn.frexp.mant"] = [](DeviceCall& call) { return split_exponent(call).first; };
  all["llvm.amdgcn.frexp.exp"] = [](DeviceCall& call) { return split_exponent(call).second; };
  all["llvm.frexp"] = [](DeviceCall& call) {
    const auto [fraction, exponent] = split_exponent(call);
    Value* both = call.b.CreateInsertValue(Constant::getNullValue(call.type()), fraction, 0);
    return call.b.CreateInsertValue(
        both, call.b.CreateSExtOrTrunc(exponent, call.type()->getStructElementType(1)), 1);
  };
  for (const std::string type : {"f32", "f64"}) {
    all["__ocml_sincospi_" + type] = [](DeviceCall& call) {
      call.b.CreateStore(call.built_in("cospi", call.type(), call[0]), call[1]);
      return call.built_in("sinpi", call.type(), call[0]);
    };
  }
}

}  // namespace gpumock::engine::ir::amdgpu
