#include "engine/llvm/built_ins.hpp"

#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>

#include "core/support/text.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// Instructions of LLVM's that the processor or the C library has for every type that a kernel may
// use.
constexpr Intrinsic::ID portable_intrinsics[] = {Intrinsic::abs,
                                                 Intrinsic::bitreverse,
                                                 Intrinsic::bswap,
                                                 Intrinsic::ceil,
                                                 Intrinsic::copysign,
                                                 Intrinsic::ctlz,
                                                 Intrinsic::ctpop,
                                                 Intrinsic::cttz,
                                                 Intrinsic::fabs,
                                                 Intrinsic::floor,
                                                 Intrinsic::fma,
                                                 Intrinsic::fshl,
                                                 Intrinsic::fshr,
                                                 Intrinsic::maxnum,
                                                 Intrinsic::memcpy,
                                                 Intrinsic::memmove,
                                                 Intrinsic::memset,
                                                 Intrinsic::minnum,
                                                 Intrinsic::nearbyint,
                                                 Intrinsic::rint,
                                                 Intrinsic::round,
                                                 Intrinsic::sadd_sat,
                                                 Intrinsic::sadd_with_overflow,
                                                 Intrinsic::smax,
                                                 Intrinsic::smin,
                                                 Intrinsic::smul_with_overflow,
                                                 Intrinsic::sqrt,
                                                 Intrinsic::ssub_sat,
                                                 Intrinsic::ssub_with_overflow,
                                                 Intrinsic::trunc,
                                                 Intrinsic::uadd_sat,
                                                 Intrinsic::uadd_with_overflow,
                                                 Intrinsic::umax,
                                                 Intrinsic::umin,
                                                 Intrinsic::umul_with_overflow,
                                                 Intrinsic::usub_sat,
                                                 Intrinsic::usub_with_overflow,
                                                 Intrinsic::sin,
                                                 Intrinsic::cos,
                                                 Intrinsic::exp,
                                                 Intrinsic::exp2,
                                                 Intrinsic::log,
                                                 Intrinsic::log2,
                                                 Intrinsic::log10,
                                                 Intrinsic::pow};

// "sin" for "_Z3sinf".
StringRef plain_name(StringRef symbol) {
  std::size_t length = 0;
  return symbol.consume_front("_Z") && !symbol.consumeInteger(10, length)
             ? symbol.take_front(length)
             : symbol;
}

const Expansions& expansions() {
  static const Expansions& all = *[] {
    auto* table = new Expansions;
    for (const auto add : {add_work_item_functions, add_group_functions, add_memory_functions,
                           add_atomic_functions, add_image_functions, add_integer_functions,
                           add_real_functions, add_vector_functions, add_cuda_functions})
      add(*table);
    return table;
  }();
  return all;
}

[[noreturn]] void refuse_function(StringRef symbol) {
  throw Unrunnable{fmt::format("gpumock does not have the function \"{}\"",
                               core::demangled(symbol.str().c_str()))};
}

void expand(KernelFunction& kernel, CallInst& call, const Function& callee) {
  BuiltInCall built_in(kernel, call, plain_name(callee.getName()));
  const bool is_trap =
      callee.getIntrinsicID() == Intrinsic::trap || callee.getIntrinsicID() == Intrinsic::debugtrap;
  Value* result = nullptr;
  if (is_trap || is_failed_assertion(callee.getName())) {
    kernel.stop(built_in.b, is_trap ? Site::Kind::trap : Site::Kind::failed_assertion);
  } else if (const auto found = expansions().find(built_in.name); found != expansions().end()) {
    result = found->second(built_in);
  } else {
    refuse_function(callee.getName());
  }
  if (call.use_empty()) return static_cast<void>(call.eraseFromParent());
  // The translator has its own ideas of the widths of ids and truth values.
  if (result && result->getType()->isIntegerTy() && call.getType()->isIntegerTy())
    result = built_in.b.CreateZExtOrTrunc(result, call.getType());
  if (!result || result->getType() != call.getType()) refuse_function(callee.getName());
  replace(&call, result);
}

}  // namespace

Value* BuiltInCall::operator[](unsigned index) const {
  if (index >= size()) refuse_function(call.getCalledOperand()->getName());
  return call.getArgOperand(index);
}

Value* BuiltInCall::spread(unsigned index, Type* like) {
  Value* value = (*this)[index];
  return like->isVectorTy() && !value->getType()->isVectorTy()
             ? b.CreateVectorSplat(elements_in(like), value)
             : value;
}

StringRef BuiltInCall::parameter(unsigned index) {
  if (parameters_.empty()) parameters_ = demangle(call.getCalledOperand()->getName().str());
  StringRef rest = StringRef(parameters_).split('(').second;
  for (; index > 0; --index) rest = rest.split(',').second;
  return rest.split(',').first;
}

bool is_built_in(StringRef symbol) {
  const StringRef name = plain_name(symbol);
  const bool is_mangled = name != symbol;
  // OpenCL C's are overloaded, but for those that have no fixed types.
  if (expansions().count(name) != 0 && (is_mangled || name == "printf" || name.startswith("__")))
    return true;
  // Those that gpumock lacks stop only the kernels that call them.
  for (const char* prefix : {"llvm.", "gpumock.", "__spirv_", "__builtin_", "__enqueue_kernel",
                             "__read_pipe", "__write_pipe"}) {
    if (name.startswith(prefix)) return true;
  }
  return is_failed_assertion(symbol) ||
         (is_mangled && (name.contains("sub_group") || name.startswith("work_group") ||
                         name.startswith("intel_") || name.startswith("ndrange_")));
}

bool is_failed_assertion(StringRef symbol) {
  return symbol == "__assert_fail" || symbol == "__devicelib_assert_fail";
}

void expand_built_ins(KernelFunction& kernel) {
  for (CallInst* call : all_of_type<CallInst>(*kernel.function)) {
    const auto* callee = dyn_cast<Function>(call->getCalledOperand()->stripPointerCasts());
    if (!callee || callee->getName().startswith("gpumock.") ||
        is_contained(portable_intrinsics, callee->getIntrinsicID()))
      continue;
    expand(kernel, *call, *callee);
  }
  replace_undefined_values(*kernel.function);
}

}  // namespace gpumock::engine::ir
