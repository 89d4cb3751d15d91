// The mathematical, common and geometric functions. Halves are computed as floats.
#include <cmath>

#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

using Arguments = ArrayRef<Value*>;
// It gets floats or doubles, and no vectors.
using ScalarFunction = std::function<Value*(Builder&, Arguments)>;

constexpr std::pair<const char*, Intrinsic::ID> instructions_by_name[] = {
    {"ceil", Intrinsic::ceil},   {"copysign", Intrinsic::copysign}, {"fabs", Intrinsic::fabs},
    {"floor", Intrinsic::floor}, {"rint", Intrinsic::nearbyint},    {"round", Intrinsic::round},
    {"sqrt", Intrinsic::sqrt},   {"trunc", Intrinsic::trunc}};

// The C library's are quicker and nearer to the exact value than libclc's, and need no compiling.
constexpr const char* c_functions[] = {
    "acos", "acosh", "asin",      "asinh",  "atan",  "atan2", "atanh", "cos",
    "cosh", "erf",   "erfc",      "exp",    "exp10", "exp2",  "expm1", "fdim",
    "fmod", "hypot", "ldexp",     "lgamma", "log",   "log10", "log1p", "log2",
    "logb", "pow",   "remainder", "sin",    "sinh",  "tan",   "tanh",  "tgamma"};
constexpr const char* libclc_functions[] = {
    "acospi", "asinpi", "atan2pi", "cbrt",    "degrees", "maxmag",
    "minmag", "pown",   "powr",    "radians", "sign",    "smoothstep",
};
// These have twins that may be less exact.
constexpr const char* functions_with_native_forms[] = {
    "cos", "exp", "exp10", "exp2", "log", "log10", "log2", "powr", "rsqrt", "sin", "sqrt", "tan"};

CallInst* call_c(Builder& b, StringRef name, Arguments arguments, Type* result = nullptr) {
  SmallVector<Type*> types;
  for (Value* argument : arguments) types.push_back(argument->getType());
  const auto [stem, suffix] = name.split('_');
  const std::string symbol =
      (stem + (types[0]->isFloatTy() ? "f" : "") + (suffix.empty() ? "" : "_") + suffix).str();
  CallInst* call =
      b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(
                       symbol, FunctionType::get(result ? result : types[0], types, false)),
                   arguments);
  // LLVM's own folding and rewriting of these would differ in the last bit.
  for (const auto attribute : {Attribute::NoBuiltin, Attribute::NoUnwind, Attribute::WillReturn})
    call->addFnAttr(attribute);
  if (!types.back()->isPointerTy()) call->setDoesNotAccessMemory();
  return call;
}

Value* widened(Builder& b, Value* value) {
  return value->getType()->getScalarType()->isHalfTy()
             ? b.CreateFPExt(value, with_element(value->getType(), b.getFloatTy()))
             : value;
}

Value* narrowed(Builder& b, Value* value, Type* type) {
  return value->getType() == type ? value : b.CreateFPTrunc(value, type);
}

Value* element_of(Builder& b, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? b.CreateExtractElement(value, index) : value;
}

Value* with_element_set(Builder& b, Value* whole, unsigned index, Value* element) {
  element = narrowed(b, element, whole->getType()->getScalarType());
  return whole->getType()->isVectorTy() ? b.CreateInsertElement(whole, element, index) : element;
}

// Over the first `count` arguments.
Value* map_elements(BuiltInCall& call, Type* type, unsigned count, const ScalarFunction& function) {
  Builder& b = call.b;
  Value* result = Constant::getNullValue(type);
  for (unsigned index = 0; index < elements_in(type); ++index) {
    SmallVector<Value*> arguments;
    for (unsigned argument = 0; argument < count; ++argument)
      arguments.push_back(widened(b, element_of(b, call[argument], index)));
    result = with_element_set(b, result, index, function(b, arguments));
  }
  return result;
}

Expansion by_element(ScalarFunction function) {
  return [function = std::move(function)](BuiltInCall& call) {
    return map_elements(call, call.type(), call.size(), function);
  };
}

// For one that also gives an int, through its last argument.
Expansion with_integer_output(ScalarFunction function) {
  return [function = std::move(function)](BuiltInCall& call) {
    Value* outputs = Constant::getNullValue(with_element(call.type(), call.b.getInt32Ty()));
    unsigned index = 0;
    Value* result =
        map_elements(call, call.type(), call.size() - 1, [&](Builder& b, Arguments given) {
          SmallVector<Value*> arguments(given.begin(), given.end());
          Value* output =
              arguments.emplace_back(KernelFunction::in_state(b, offsetof(abi::State, scratch)));
          Value* value = function(b, arguments);
          outputs = with_element_set(b, outputs, index++,
                                     call.kernel.as_own(b.CreateLoad(b.getInt32Ty(), output)));
          return value;
        });
    call.b.CreateStore(outputs, call[call.size() - 1]);
    return result;
  };
}

Value* real(Value* like, double number) { return ConstantFP::get(like->getType(), number); }

Value* is_infinite(Builder& b, Value* x) {
  return b.CreateFCmpOEQ(b.CreateUnaryIntrinsic(Intrinsic::fabs, x), real(x, INFINITY));
}

Value* split_whole(BuiltInCall& call, Intrinsic::ID rounding) {
  Builder& b = call.b;
  Value* whole = b.CreateUnaryIntrinsic(rounding, call[0]);
  b.CreateStore(whole, call[1]);
  return b.CreateFSub(call[0], whole);
}

Value* expand_fract(BuiltInCall& call) {
  Builder& b = call.b;
  Value* x = call[0];
  Value* below_one =
      real(x, 1 - std::ldexp(1, -x->getType()->getScalarType()->getFPMantissaWidth()));
  Value* rest = split_whole(call, Intrinsic::floor);
  rest = b.CreateSelect(b.CreateFCmpOGT(rest, below_one), below_one, rest);
  Value* has_none = is_infinite(b, x);
  has_none = b.CreateOr(has_none, b.CreateFCmpOEQ(x, real(x, 0)));
  return b.CreateSelect(has_none, b.CreateBinaryIntrinsic(Intrinsic::copysign, real(x, 0), x),
                        rest);
}

Value* expand_modf(BuiltInCall& call) {
  Value* rest = split_whole(call, Intrinsic::trunc);
  return call.b.CreateBinaryIntrinsic(
      Intrinsic::copysign, call.b.CreateSelect(is_infinite(call.b, call[0]), real(rest, 0), rest),
      call[0]);
}

Value* expand_nextafter(BuiltInCall& call) {
  Builder& b = call.b;
  Value* x = call[0];
  Value* y = call[1];
  Type* bits = integer_like(call.type());
  Value* is_rising = b.CreateFCmpOLT(x, y);
  Value* is_outward = b.CreateICmpEQ(is_rising, b.CreateFCmpOGT(x, real(x, 0)));
  Value* step =
      b.CreateSelect(is_outward, ConstantInt::get(bits, 1), Constant::getAllOnesValue(bits));
  Value* next = b.CreateBitCast(b.CreateAdd(b.CreateBitCast(x, bits), step), call.type());
  Value* least = b.CreateBinaryIntrinsic(
      Intrinsic::copysign, b.CreateBitCast(ConstantInt::get(bits, 1), call.type()), y);
  next = b.CreateSelect(b.CreateFCmpOEQ(x, real(x, 0)), least, next);
  next = b.CreateSelect(b.CreateFCmpOEQ(x, y), y, next);
  return b.CreateSelect(b.CreateFCmpUNO(x, y), ConstantFP::getNaN(call.type()), next);
}

Value* expand_dot(BuiltInCall& call) {
  Builder& b = call.b;
  if (!call.type()->isFloatingPointTy())
    throw Unrunnable{"gpumock does not have dot products of integers"};
  Value* x = widened(b, call[0]);
  Value* y = widened(b, call[1]);
  Value* sum = nullptr;
  for (unsigned index = 0; index < elements_in(x->getType()); ++index) {
    Value* factor = element_of(b, x, index);
    Value* other = element_of(b, y, index);
    sum = sum ? multiply_add(b, factor, other, sum) : b.CreateFMul(factor, other);
  }
  return narrowed(b, sum, call.type());
}

Value* expand_geometric(BuiltInCall& call) {
  Builder& b = call.b;
  SmallVector<Value*> arguments;
  for (unsigned index = 0; index < call.size(); ++index)
    arguments.push_back(widened(b, call[index]));
  return narrowed(
      b,
      call_libclc(b, call.name, with_element(call.type(), arguments[0]->getType()->getScalarType()),
                  arguments),
      call.type());
}

// libclc gives some of these functions' zeros the wrong sign. `sign` has the right one.
Expansion with_signed_zeros(const char* name, Value* (*sign)(Builder&, Value*)) {
  return by_element([=](Builder& b, Arguments given) {
    Value* result = call_libclc(b, name, given[0]->getType(), given);
    Value* zero = b.CreateBinaryIntrinsic(Intrinsic::copysign, result, sign(b, given[0]));
    return b.CreateSelect(b.CreateFCmpOEQ(result, real(result, 0)), zero, result);
  });
}

Value* negated_if_odd(Builder& b, Value* whole) {
  Value* halved = b.CreateFMul(b.CreateUnaryIntrinsic(Intrinsic::trunc, whole), real(whole, 0.5));
  Value* is_even = b.CreateFCmpOEQ(halved, b.CreateUnaryIntrinsic(Intrinsic::trunc, halved));
  return b.CreateSelect(is_even, whole, b.CreateFNeg(whole));
}

// For those whose float forms in libclc flush tiny results to zero.
ScalarFunction by_doubles(const char* name) {
  return [name](Builder& b, Arguments given) {
    SmallVector<Value*> wide;
    for (Value* argument : given)
      wide.push_back(argument->getType()->isFloatTy() ? b.CreateFPExt(argument, b.getDoubleTy())
                                                      : argument);
    return call_libclc(b, name, b.getDoubleTy(), wide);
  };
}

void add_own_functions(Expansions& all) {
  all["fma"] = all["mad"] = [](BuiltInCall& call) {
    return multiply_add(call.b, call[0], call[1], call[2]);
  };
  all["fmin"] = all["fmax"] = [](BuiltInCall& call) {
    return extreme_of(call.b, call[0], call.spread(1, call.type()), call.name == "fmax");
  };
  all["rsqrt"] = [](BuiltInCall& call) {
    Value* root = call.b.CreateUnaryIntrinsic(Intrinsic::sqrt, widened(call.b, call[0]));
    return narrowed(call.b, call.b.CreateFDiv(real(root, 1), root), call.type());
  };
  all["native_divide"] =
      all["half_divide"] = [](BuiltInCall& call) { return call.b.CreateFDiv(call[0], call[1]); };
  all["native_recip"] = all["half_recip"] = [](BuiltInCall& call) {
    return call.b.CreateFDiv(real(call[0], 1), call[0]);
  };
  all["mix"] = [](BuiltInCall& call) {
    Value* distance = call.b.CreateFSub(call[1], call[0]);
    return multiply_add(call.b, distance, call.spread(2, call.type()), call[0]);
  };
  all["step"] = [](BuiltInCall& call) {
    return call.b.CreateSelect(call.b.CreateFCmpOLT(call[1], call.spread(0, call.type())),
                               real(call[1], 0), real(call[1], 1));
  };
  all["nan"] = [](BuiltInCall& call) { return ConstantFP::getNaN(call.type()); };
  all["fract"] = expand_fract;
  all["modf"] = expand_modf;
  all["nextafter"] = expand_nextafter;
  all["dot"] = expand_dot;
}

}  // namespace

void add_real_functions(Expansions& all) {
  add_own_functions(all);
  for (const auto& [name, id] : instructions_by_name) {
    all[name] = [id = id](BuiltInCall& call) {
      return call.size() == 1
                 ? call.b.CreateUnaryIntrinsic(id, call[0])
                 : call.b.CreateBinaryIntrinsic(id, call[0], call.spread(1, call.type()));
    };
  }
  for (const char* name : c_functions)
    all[name] = by_element([name](Builder& b, Arguments given) { return call_c(b, name, given); });
  for (const char* name : libclc_functions)
    all[name] = by_element([name](Builder& b, Arguments given) {
      return call_libclc(b, name, given[0]->getType(), given);
    });
  for (const char* name : {"cross", "distance", "length", "normalize", "fast_distance",
                           "fast_length", "fast_normalize"})
    all[name] = expand_geometric;
  for (const std::string name : functions_with_native_forms)
    all["native_" + name] = all["half_" + name] = all[name];

  // OpenCL C's FP_ILOGBNAN is not the C library's.
  all["ilogb"] = by_element([](Builder& b, Arguments given) {
    Value* exponent = call_c(b, "ilogb", given, b.getInt32Ty());
    return b.CreateSelect(b.CreateFCmpUNO(given[0], given[0]), b.getInt32(INT32_MAX), exponent);
  });
  all["frexp"] =
      with_integer_output([](Builder& b, Arguments given) { return call_c(b, "frexp", given); });
  all["lgamma_r"] =
      with_integer_output([](Builder& b, Arguments given) { return call_c(b, "lgamma_r", given); });
  // The C library gives too few bits of the quotient.
  all["remquo"] = with_integer_output(by_doubles("remquo"));
  all["rootn"] = by_element(by_doubles("rootn"));
  for (const char* name : {"atanpi", "sinpi"})
    all[name] = with_signed_zeros(name, [](Builder& /*b*/, Value* x) { return x; });
  all["cospi"] = with_signed_zeros("cospi", [](Builder& /*b*/, Value* x) { return real(x, 1); });
  all["tanpi"] = with_signed_zeros("tanpi", negated_if_odd);
  all["sincos"] = [](BuiltInCall& call) {
    call.b.CreateStore(
        map_elements(call, call.type(), 1,
                     [](Builder& b, Arguments given) { return call_c(b, "cos", given); }),
        call[1]);
    return map_elements(call, call.type(), 1,
                        [](Builder& b, Arguments given) { return call_c(b, "sin", given); });
  };
}

}  // namespace gpumock::engine::ir
