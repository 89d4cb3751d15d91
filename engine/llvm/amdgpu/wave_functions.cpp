// What the active lanes of a wave compute together.
#include "engine/llvm/amdgpu/lowering.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

constexpr int widest_wave = 64;
constexpr int no_lane = -1;

Value* ballot(DeviceCall& call, Value* truth) {
  Builder& b = call.b;
  return meet(b, {Point::Kind::ballot}, Meeting::active_lanes, b.CreateZExt(truth, b.getInt32Ty()),
              b.getInt64(0), b.getInt64Ty());
}

Value* active_lanes(DeviceCall& call) { return ballot(call, call.b.getTrue()); }

Value* count_lower_lanes(DeviceCall& call, Value* lanes) {
  Builder& b = call.b;
  Value* own = b.CreateShl(b.getInt64(1), b.CreateZExt(call.lane(), b.getInt64Ty()));
  Value* lower = b.CreateAnd(lanes, b.CreateSub(own, b.getInt64(1)));
  return b.CreateTrunc(b.CreateUnaryIntrinsic(Intrinsic::ctpop, lower), b.getInt32Ty());
}

Lowering masked_count(unsigned first_lane) {
  return [first_lane](DeviceCall& call) {
    Value* lanes = call.b.CreateShl(call.b.CreateZExt(call[0], call.b.getInt64Ty()), first_lane);
    return call.b.CreateAdd(count_lower_lanes(call, lanes), call[1]);
  };
}

// Each value travels with its lane's number, which shows whether that lane is active.
Value* read_lane(DeviceCall& call, Value* value, Value* source, Value* otherwise) {
  Builder& b = call.b;
  Type* pair = StructType::get(b.getInt32Ty(), value->getType());
  Value* given = b.CreateInsertValue(Constant::getNullValue(pair), call.lane(), 0);
  Value* taken = meet(b, {Point::Kind::gather}, Meeting::active_lanes,
                      b.CreateInsertValue(given, value, 1), source, pair);
  Value* is_active = b.CreateICmpEQ(b.CreateExtractValue(taken, 0), source);
  return b.CreateSelect(is_active, b.CreateExtractValue(taken, 1), otherwise);
}

Value* read_lane_or_zero(DeviceCall& call, Value* value, Value* source) {
  Value* last = call.b.CreateSub(call.built_in("get_max_sub_group_size", call.b.getInt32Ty()),
                                 call.b.getInt32(1));
  return read_lane(call, value, call.b.CreateAnd(source, last),
                   Constant::getNullValue(value->getType()));
}

Value* for_own_lane(DeviceCall& call, function_ref<int(int)> function) {
  SmallVector<Constant*, widest_wave> table;
  for (int lane = 0; lane < widest_wave; ++lane) table.push_back(call.b.getInt8(function(lane)));
  return call.b.CreateSExt(call.b.CreateExtractElement(ConstantVector::get(table), call.lane()),
                           call.b.getInt32Ty());
}

int within_quad(int pattern, int lane) { return (lane & ~3) | (pattern >> 2 * (lane & 3) & 3); }

Value* swizzle(DeviceCall& call) {
  const int pattern = static_cast<int>(call.constant(1));
  if (pattern >= 0xc000) return call.built_in("ds_swizzle that rotates", call.type());
  return read_lane_or_zero(call, call[0], for_own_lane(call, [&](int lane) {
                             if ((pattern & 0x8000) != 0) return within_quad(pattern, lane);
                             return (lane & 32) |
                                    ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
                           }));
}

// The lane that a data-parallel primitive reads. A row has 16.
int source_for(int control, int lane) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const int amount = control & 15;
  if (control < 0x100) return within_quad(control, lane);
  switch (control & ~15) {
    case 0x100:
      return column + amount < 16 ? lane + amount : no_lane;
    case 0x110:
      return column >= amount ? lane - amount : no_lane;
    case 0x120:
      return row | ((column - amount) & 15);
    case 0x130: {
      const int next = amount < 8 ? lane + 1 : lane - 1;
      return (amount & 4) != 0 ? next & (widest_wave - 1) : next;
    }
    case 0x140: {
      const int sources[] = {lane ^ 15, lane ^ 7, row - 1, lane >= 32 ? 31 : no_lane};
      return sources[amount & 3];
    }
    case 0x150:
      return row | amount;
    default:
      return lane ^ amount;
  }
}

// From `first` on: the value, the control, the rows and banks that are written, and whether a lane
// with no source gets 0.
Value* move_across_lanes(DeviceCall& call, unsigned first, Value* old) {
  const int control = static_cast<int>(call.constant(first + 1));
  const std::uint64_t rows = call.constant(first + 2);
  const std::uint64_t banks = call.constant(first + 3);
  Value* source = for_own_lane(call, [&](int lane) { return source_for(control, lane); });
  Value* moved =
      read_lane(call, call[first], source,
                call.constant(first + 4) != 0 ? Constant::getNullValue(call.type()) : old);
  Value* is_written = for_own_lane(call, [&](int lane) {
    return static_cast<int>(rows >> lane / 16 & banks >> lane % 16 / 4 & 1);
  });
  return call.b.CreateSelect(call.b.CreateIsNotNull(is_written), moved, old);
}

Value* compare_in_wave(DeviceCall& call) {
  return ballot(
      call, call.b.CreateCmp(static_cast<CmpInst::Predicate>(call.constant(2)), call[0], call[1]));
}

Value* read_register(DeviceCall& call) {
  const auto* names = cast<MDNode>(cast<MetadataAsValue>(call[0])->getMetadata());
  const StringRef name = cast<MDString>(names->getOperand(0))->getString();
  if (!name.startswith("exec")) return call.built_in("read_register of " + name, call.type());
  return call.b.CreateLShr(active_lanes(call), name == "exec_hi" ? 32 : 0);
}

}  // namespace

void add_wave_functions(Lowerings& all) {
  all["llvm.amdgcn.wavefrontsize"] = [](DeviceCall& call) {
    return call.built_in("get_max_sub_group_size", call.type());
  };
  all["__ockl_lane_u32"] = [](DeviceCall& call) { return call.lane(); };
  all["__ockl_activelane_u32"] = [](DeviceCall& call) {
    return count_lower_lanes(call, active_lanes(call));
  };
  all["llvm.amdgcn.mbcnt.lo"] = masked_count(0);
  all["llvm.amdgcn.mbcnt.hi"] = masked_count(32);
  all["llvm.amdgcn.wave.barrier"] = [](DeviceCall& call) {
    meet(call.b, {Point::Kind::barrier}, Meeting::active_lanes);
    return nullptr;
  };

  all["llvm.amdgcn.ballot"] = [](DeviceCall& call) { return ballot(call, call[0]); };
  all["llvm.amdgcn.icmp"] = all["llvm.amdgcn.fcmp"] = compare_in_wave;
  all["llvm.read_register"] = read_register;
  all["__ockl_wfany_i32"] = [](DeviceCall& call) {
    return call.b.CreateIsNotNull(ballot(call, call.b.CreateIsNotNull(call[0])));
  };
  all["__ockl_wfall_i32"] = [](DeviceCall& call) {
    return call.b.CreateIsNull(ballot(call, call.b.CreateIsNull(call[0])));
  };

  all["llvm.amdgcn.ds.bpermute"] = [](DeviceCall& call) {
    return read_lane_or_zero(call, call[1], call.b.CreateLShr(call[0], 2));
  };
  all["llvm.amdgcn.readlane"] = [](DeviceCall& call) {
    return read_lane_or_zero(call, call[0], call[1]);
  };
  all["llvm.amdgcn.readfirstlane"] = [](DeviceCall& call) {
    Builder& b = call.b;
    Value* first = b.CreateBinaryIntrinsic(Intrinsic::cttz, active_lanes(call), b.getFalse());
    return read_lane_or_zero(call, call[0], b.CreateTrunc(first, b.getInt32Ty()));
  };
  all["llvm.amdgcn.ds.swizzle"] = swizzle;
  all["llvm.amdgcn.update.dpp"] = [](DeviceCall& call) {
    return move_across_lanes(call, 1, call[0]);
  };
  all["llvm.amdgcn.mov.dpp"] = [](DeviceCall& call) {
    return move_across_lanes(call, 0, Constant::getNullValue(call.type()));
  };
}

}  // namespace gpumock::engine::ir::amdgpu
