// OpenCL's built-in functions, which both clang and the SPIR-V translator leave as calls.
#pragma once

#include <functional>

#include "engine/llvm/conversions.hpp"

namespace gpumock::engine::ir {

// A call that is being replaced.
class BuiltInCall {
 public:
  BuiltInCall(KernelFunction& its_kernel, CallInst& its_call, StringRef its_name)
      : kernel(its_kernel), call(its_call), name(its_name), b(&its_call) {}

  Value* operator[](unsigned index) const;
  unsigned size() const { return call.arg_size(); }
  Type* type() const { return call.getType(); }
  // The argument, in each element of a vector if `like` is one.
  Value* spread(unsigned index, Type* like);
  // As the mangled name has it: "unsigned int vector[4]".
  StringRef parameter(unsigned index);
  bool is_signed(unsigned index) { return !parameter(index).contains("unsigned"); }

  KernelFunction& kernel;
  CallInst& call;
  StringRef name;
  Builder b;

 private:
  std::string parameters_;
};

// Returns the call's value, or null for one that has none.
using Expansion = std::function<Value*(BuiltInCall&)>;
using Expansions = StringMap<Expansion>;

// Each adds one family, by name.
void add_work_item_functions(Expansions& all);
void add_group_functions(Expansions& all);
void add_memory_functions(Expansions& all);
void add_atomic_functions(Expansions& all);
void add_image_functions(Expansions& all);
void add_integer_functions(Expansions& all);
void add_real_functions(Expansions& all);
void add_vector_functions(Expansions& all);
void add_cuda_functions(Expansions& all);

// Suspends the work-item at a collective function, and gives the result.
Value* exchange(BuiltInCall& call, const Point& point, Value* value, Value* other, Type* result);

// Whether a module may call it without defining it.
bool is_built_in(StringRef symbol);
bool is_failed_assertion(StringRef symbol);

// The value of a function such as get_global_id.
Value* work_item_value(KernelFunction& kernel, Builder& b, StringRef function, unsigned axis = 0);
// That of SPIR-V's built-in variable with this number.
Value* built_in_variable(KernelFunction& kernel, Builder& b, StringRef number, Type* type);
// link_library() defines it, from libclc.
Value* call_libclc(Builder& b, StringRef name, Type* result, ArrayRef<Value*> arguments);

inline unsigned elements_in(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

inline constexpr const char* width_suffixes[] = {"", "2", "3", "4", "8", "16"};
inline constexpr const char* rounding_suffixes[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};

}  // namespace gpumock::engine::ir
