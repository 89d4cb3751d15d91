// Operands that name memory.
#pragma once

#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {

// Generic if it has no such modifier.
StateSpace take_space(Step& step);
// Takes those that tell a cache what to do, and the operand that one of them brings, at `policy`.
void ignore_cache_hints(Step& step, std::size_t policy);
// Takes the modifiers of ordering and scope. NotAtomic for a weak access.
AtomicOrdering take_ordering(Step& step);
Value* generic_address(Step& step, const Operand& operand, StateSpace space);
Value* is_shared_address(Builder& b, Value* generic);
// For an access of so many bytes.
Value* pointer_to(Step& step, const Operand& operand, StateSpace space, std::size_t bytes);
// Replaces the value at the pointer in one atomic step, and returns the old one.
Value* update_atomically(Step& step, Value* pointer, Type* type,
                         function_ref<Value*(Value*)> update);
// What an atom or red with this operation does to one element. Returns the old value.
Value* reduce_into(Step& step, StringRef operation, const DataType& type, Value* flushes,
                   Value* pointer, Value* operand);
// st.async and red.async.
void store_asynchronously(Step& step);

}  // namespace gpumock::engine::ir::ptx
