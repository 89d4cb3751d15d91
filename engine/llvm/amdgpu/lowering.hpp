// The steps of translate_module(), and what they share.
#pragma once

#include <functional>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir::amdgpu {

// i64 (): a reading of any of the device's clocks. Later passes know a module of HIP's by it.
inline constexpr const char* clock_marker = "gpumock.amdgpu.clock";
// void (): stands before an atomic or a fence that the host takes part in.
inline constexpr const char* system_scope_marker = "gpumock.amdgpu.system_scope";

// A call of one of the GPU's instructions, or of a function of AMD's device libraries.
class DeviceCall {
 public:
  explicit DeviceCall(CallInst& its_call) : call(its_call), b(&its_call) {}

  Value* operator[](unsigned index) const;
  std::uint64_t constant(unsigned index) const;
  Type* type() const { return call.getType(); }

  // Of a function that expand_built_ins() knows.
  Value* built_in(const Twine& name, Type* result, ArrayRef<Value*> arguments = {});
  // Of a function such as get_local_id, as 32 bits.
  Value* id(const char* function, unsigned axis);
  Value* lane() { return built_in("get_sub_group_local_id", b.getInt32Ty()); }
  // The member of abi::State at that offset.
  Value* state(std::size_t offset);
  // Goes on in a loop whose body `emit` makes, for as long as what that returns is true.
  void repeat(function_ref<Value*()> emit);

  CallInst& call;
  Builder b;
};

// Returns the call's value, or null for one that has none. An intrinsic goes by its name without
// the types.
using Lowering = std::function<Value*(DeviceCall&)>;
using Lowerings = StringMap<Lowering>;

void add_grid_functions(Lowerings& all);
void add_wave_functions(Lowerings& all);
void add_arithmetic(Lowerings& all);
void add_memory_functions(Lowerings& all);
void add_image_functions(Lowerings& all);

// With a value it gives one of the type `result`.
Value* meet(Builder& b, const Point& point, Meeting who, Value* value = nullptr,
            Value* other = nullptr, Type* result = nullptr);

// Replaces the calls that have a Lowering. The others stop only the kernels that make them.
void lower_device_calls(llvm::Module& module);
// Has the engine's mathematical functions take the place of those of AMD's library.
void rename_mathematics(llvm::Module& module);
// Turns each chain of calls that clang has made of a printf back into one.
void rejoin_printf(llvm::Module& module);
// Replaces what the code reads from the packet that describes its launch.
void lower_packet_reads(Function& function);
// Gives atomics and fences the scopes that the race check knows.
void lower_ordering(Function& function);
// Numbers the functions whose addresses are taken, makes a switch of each call through a pointer,
// and a loop of recursion, so that all can be inlined.
void make_calls_direct(llvm::Module& module);

}  // namespace gpumock::engine::ir::amdgpu
