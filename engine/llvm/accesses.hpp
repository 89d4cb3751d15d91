// The instructions that touch memory, as one kind of thing.
#pragma once

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir {

struct MemoryAccess {
  Instruction* instruction;
  Use* pointer;
  Value* bytes;
  core::AccessKind kind;
  Align alignment;  // that a GPU would insist on
};

// The kernel's own accesses that have no check yet. A memory copy counts as two.
std::vector<MemoryAccess> unchecked_accesses(Function& function);

// Whether an access at this site may need the shadow checks.
inline bool is_shadowed(const Plan& plan, const Site& site) {
  return plan.has_shadow && site.space != Space::private_variable && site.space != Space::constant;
}

// The array's bit in State::defined_arrays, if the access needs no shadow check once that bit is
// set. Otherwise 0.
std::uint64_t defined_array_bit(const Plan& plan, const Check& check);
Value* are_defined_arrays(const KernelFunction& kernel, Builder& b, std::uint64_t bits);

// The memory that a check compares an address with, as generated code has it.
struct Bounds {
  Value* begin = nullptr;  // these are numbers
  Value* size = nullptr;
  Value* to_host = nullptr;  // null for memory whose addresses are the host's
  Value* region = nullptr;   // null if accesses leave no footprint
};

// `base` and `object` stand for the check's. `region` is for one whose pointer comes from no known
// object.
Bounds bounds_of(const KernelFunction& kernel, Builder& b, const Site& site, Value* base,
                 Value* object, Value* region);
LoadInst* load_from_region(const KernelFunction& kernel, Builder& b, const Site& site,
                           Value* region, Type* type, std::size_t offset);
// Whether `bytes` from `offset` lie within `size`.
Value* fits(Builder& b, Value* offset, Value* bytes, Value* size);

}  // namespace gpumock::engine::ir
