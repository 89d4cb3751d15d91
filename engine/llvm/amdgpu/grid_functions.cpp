// A thread's place in its grid, the barriers of blocks and grids, and the clocks.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "engine/llvm/amdgpu/lowering.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

// The axis is a constant only once the caller has been inlined.
Lowering by_axis(const char* function) {
  return [function](DeviceCall& call) {
    return call.built_in(function, call.b.getInt32Ty(), call[0]);
  };
}

// Threads that have ended hold up no others.
Value* block_barrier(DeviceCall& call) {
  meet(call.b, {Point::Kind::barrier}, Meeting::threads);
  return nullptr;
}

Lowering block_reduction(Point::Operation operation) {
  return [operation](DeviceCall& call) {
    Builder& b = call.b;
    return meet(b, {.kind = Point::Kind::reduce, .operation = operation}, Meeting::threads,
                b.CreateZExt(call[0], b.getInt64Ty()), b.getInt64(UINT64_MAX), b.getInt64Ty());
  };
}

// One thread of each block adds to a word, so much that its top bit flips when all have.
Value* grid_barrier(DeviceCall& call) {
  constexpr std::uint32_t top_bit = 0x8000'0000;
  constexpr AtomicOrdering ordering = AtomicOrdering::SequentiallyConsistent;
  Builder& b = call.b;
  block_barrier(call);
  b.SetInsertPoint(SplitBlockAndInsertIfThen(
      b.CreateIsNull(call.built_in("get_local_linear_id", b.getInt32Ty())), &call.call, false));
  Value* blocks = b.getInt32(1);
  Value* any_id = b.getInt32(0);
  for (const unsigned axis : {0, 1, 2}) {
    blocks = b.CreateMul(blocks, call.id("get_num_groups", axis));
    any_id = b.CreateOr(any_id, call.id("get_group_id", axis));
  }
  Value* word = b.CreateIntToPtr(
      b.CreateAdd(call.state(offsetof(abi::State, grid_workspace)), b.getInt64(4)), b.getPtrTy());
  Value* share = b.CreateSelect(b.CreateIsNull(any_id),
                                b.CreateSub(b.getInt32(top_bit + 1), blocks), b.getInt32(1));
  b.CreateFence(AtomicOrdering::AcquireRelease);
  Value* old = b.CreateAtomicRMW(AtomicRMWInst::Add, word, share, Align(4), ordering);
  call.repeat([&] {
    LoadInst* now = b.CreateAlignedLoad(b.getInt32Ty(), word, Align(4));
    now->setAtomic(ordering);
    return b.CreateIsNull(b.CreateAnd(b.CreateXor(now, old), top_bit));
  });
  b.CreateFence(AtomicOrdering::AcquireRelease);
  b.SetInsertPoint(&call.call);
  return block_barrier(call);
}

struct PacketField {
  const char* packet;
  unsigned offset;  // of that for x
  unsigned bits;
  const char* function;
};

// The second is laid out so from version 5 of code objects on. Code for older ones never gets to
// use what it reads there.
constexpr PacketField packet_fields[] = {
    {"dispatch", 4, 16, "get_enqueued_local_size"},
    {"dispatch", 12, 32, "get_global_size"},
    {"implicitarg", 0, 32, "get_num_groups"},
    {"implicitarg", 12, 16, "get_enqueued_local_size"},
};

// Null if it is none of those.
Value* packet_field(Value* pointer, Type* type, Instruction& place) {
  if (auto* choice = dyn_cast<SelectInst>(pointer))
    return packet_field(choice->getFalseValue(), type, place);
  APInt offset(64, 0);
  auto* start = dyn_cast<CallInst>(pointer->stripAndAccumulateConstantOffsets(
      place.getModule()->getDataLayout(), offset, /*AllowNonInbounds=*/true));
  const StringRef name = start ? start->getCalledOperand()->getName() : "";
  if (!name.contains("amdgcn") || !name.endswith("ptr")) return nullptr;
  for (const auto& [packet, first, bits, function] : packet_fields) {
    for (const unsigned axis : {0, 1, 2}) {
      if (!name.contains(packet) || offset != first + axis * bits / 8 || !type->isIntegerTy(bits))
        continue;
      DeviceCall call(*start);
      return call.b.CreateTrunc(call.id(function, axis), type);
    }
  }
  return nullptr;
}

bool is_packet(const Value* pointer) {
  const auto* call = dyn_cast<CallInst>(pointer->stripInBoundsOffsets());
  return call && call->getCalledOperand()->getName().contains("amdgcn");
}

}  // namespace

void lower_packet_reads(Function& function) {
  SmallVector<WeakTrackingVH> pointers;
  for (LoadInst* load : all_of_type<LoadInst>(function)) {
    Value* pointer = load->getPointerOperand();
    // clang reads a block's size from one packet or the other, by the version.
    if (const auto* choice = dyn_cast<SelectInst>(pointer)) {
      const auto* other = dyn_cast<GEPOperator>(choice->getTrueValue());
      if (!other || !is_packet(other->getPointerOperand())) continue;
    }
    if (Value* value = packet_field(pointer, load->getType(), *load)) {
      replace(load, value);
      pointers.push_back(pointer);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(pointers);
}

void add_grid_functions(Lowerings& all) {
  for (const char* function : {"get_local_id", "get_group_id", "get_num_groups", "get_global_id",
                               "get_global_size", "get_local_size", "get_enqueued_local_size"})
    all[std::string("__ockl_") + function] = by_axis(function);
  for (const unsigned axis : {0, 1, 2}) {
    const char letter = "xyz"[axis];
    all[std::string("llvm.amdgcn.workitem.id.") + letter] = [axis](DeviceCall& call) {
      return call.id("get_local_id", axis);
    };
    all[std::string("llvm.amdgcn.workgroup.id.") + letter] = [axis](DeviceCall& call) {
      return call.id("get_group_id", axis);
    };
  }
  // The fences in __syncthreads() order nothing that the barrier does not.
  all["llvm.amdgcn.s.barrier"] = all["_Z13__syncthreadsv"] = block_barrier;
  all["__ockl_wgred_add_i32"] = block_reduction(Point::Operation::add);
  all["__ockl_wgred_and_i32"] = block_reduction(Point::Operation::bit_and);
  all["__ockl_wgred_or_i32"] = block_reduction(Point::Operation::bit_or);
  all["__ockl_grid_sync"] = grid_barrier;
  all["__ockl_grid_is_valid"] = [](DeviceCall& call) {
    return call.b.CreateIsNotNull(call.state(offsetof(abi::State, grid_workspace)));
  };
  all["llvm.amdgcn.groupstaticsize"] = [](DeviceCall& call) {
    Value* whole = call.state(offsetof(abi::State, local_bytes));
    return call.b.CreateSub(whole, call.state(offsetof(abi::State, dynamic_local_bytes)));
  };
  for (const char* name :
       {"llvm.readcyclecounter", "llvm.readsteadycounter", "llvm.amdgcn.s.memtime",
        "llvm.amdgcn.s.memrealtime", "__ockl_steadyctr_u64", "__ockl_cyclectr_u64"}) {
    all[name] = [](DeviceCall& call) {
      return call.b.CreateCall(call.call.getModule()->getFunction(clock_marker));
    };
  }
  // These steer only the hardware's timing.
  for (const char* name : {"s.sleep", "s.nop", "s.waitcnt", "s.setprio", "sched.barrier",
                           "sched.group.barrier", "iglp.opt"})
    all[std::string("llvm.amdgcn.") + name] = [](DeviceCall& /*call*/) { return nullptr; };
  // What readable_bitcode() has renamed.
  all["llvm.dropped"] = all["llvm.amdgcn.s.nop"];
  // For __smid(): every block runs on the first compute unit.
  all["llvm.amdgcn.s.getreg"] = [](DeviceCall& call) { return call.b.getInt32(0); };
}

}  // namespace gpumock::engine::ir::amdgpu
