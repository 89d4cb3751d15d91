// Barriers, and the functions that the work-items of a group or a sub-group compute together.
#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

using Kind = Point::Kind;
using Operation = Point::Operation;

constexpr std::pair<const char*, Operation> operations[] = {{"add", Operation::add},
                                                            {"mul", Operation::multiply},
                                                            {"min", Operation::minimum},
                                                            {"max", Operation::maximum},
                                                            {"and", Operation::bit_and},
                                                            {"or", Operation::bit_or},
                                                            {"xor", Operation::bit_xor},
                                                            {"bitwise_and", Operation::bit_and},
                                                            {"bitwise_or", Operation::bit_or},
                                                            {"bitwise_xor", Operation::bit_xor},
                                                            {"logical_and", Operation::bit_and},
                                                            {"logical_or", Operation::bit_or},
                                                            {"logical_xor", Operation::bit_xor}};
constexpr std::pair<const char*, Kind> accumulations[] = {
    {"reduce_", Kind::reduce},
    {"scan_inclusive_", Kind::inclusive_scan},
    {"scan_exclusive_", Kind::exclusive_scan}};

Point point_for(const BuiltInCall& call, Kind kind) {
  const bool is_for_any = call.name.contains("non_uniform") || call.name.contains("clustered") ||
                          call.name.contains("shuffle") || call.name.contains("ballot") ||
                          call.name.endswith("elect") || call.name.endswith("first") ||
                          call.name.endswith("rotate");
  return {
      .kind = kind, .is_for_sub_group = call.name.contains("sub_group"), .needs_all = !is_for_any};
}

std::uint64_t identity_of(Operation operation, Type* type, bool is_signed) {
  if (type->isFloatingPointTy()) {
    const double number = operation == Operation::multiply  ? 1
                          : operation == Operation::minimum ? INFINITY
                          : operation == Operation::maximum ? -INFINITY
                                                            : 0;
    return type->isDoubleTy() ? DoubleToBits(number) : FloatToBits(static_cast<float>(number));
  }
  const std::uint64_t greatest =
      UINT64_MAX >> (64 - type->getIntegerBitWidth() + (is_signed ? 1 : 0));
  if (operation == Operation::minimum) return greatest;
  if (operation == Operation::maximum) return is_signed ? ~greatest : 0;
  return operation == Operation::bit_and ? UINT64_MAX : operation == Operation::multiply ? 1 : 0;
}

Value* accumulate(BuiltInCall& call, Kind kind, Operation operation, Value* value) {
  Builder& b = call.b;
  Type* type = value->getType();
  if (type->isVectorTy()) {
    for (unsigned index = 0; index < elements_in(type); ++index)
      value = b.CreateInsertElement(
          value, accumulate(call, kind, operation, b.CreateExtractElement(value, index)), index);
    return value;
  }
  const bool is_signed = call.is_signed(0) && !type->isIntegerTy(1);
  Point point = point_for(call, kind);
  point.operation = operation;
  point.identity = identity_of(operation, type, is_signed);
  point.number = type->isDoubleTy()          ? Point::Number::double_real
                 : type->isFloatingPointTy() ? Point::Number::single_real
                 : is_signed                 ? Point::Number::signed_integer
                                             : Point::Number::unsigned_integer;
  Value* wide = type->isIntegerTy() ? b.CreateIntCast(value, b.getInt64Ty(), is_signed)
                : type->isHalfTy()  ? b.CreateFPExt(value, b.getFloatTy())
                                    : value;
  Value* result =
      exchange(call, point, wide,
               call.name.contains("clustered") ? call[1] : b.getInt64(UINT64_MAX), wide->getType());
  return type->isIntegerTy() ? b.CreateTrunc(result, type) : b.CreateFPTrunc(result, type);
}

Value* vote(BuiltInCall& call, Operation operation, Value* truth) {
  return accumulate(call, Kind::reduce, operation, call.b.CreateIsNotNull(truth));
}

Value* gather(BuiltInCall& call, Value* value, Value* from) {
  return exchange(call, point_for(call, Kind::gather), value, from, value->getType());
}

Value* lane_of(BuiltInCall& call) {
  return work_item_value(call.kernel, call.b, "get_sub_group_local_id");
}

Value* wide_argument(BuiltInCall& call, unsigned index) {
  return call.b.CreateZExtOrTrunc(call[index], call.b.getInt64Ty());
}

// As one number of 128 bits.
Value* ballot(BuiltInCall& call, Value* truth) {
  Builder& b = call.b;
  return exchange(call, point_for(call, Kind::ballot),
                  b.CreateZExt(b.CreateIsNotNull(truth), b.getInt32Ty()), b.getInt64(0),
                  b.getInt128Ty());
}

Value* count_zeros(Builder& b, Intrinsic::ID which, Value* bits) {
  return b.CreateTrunc(b.CreateBinaryIntrinsic(which, bits, b.getFalse()), b.getInt64Ty());
}

Value* first_lane(BuiltInCall& call) {
  return count_zeros(call.b, Intrinsic::cttz, ballot(call, call.b.getTrue()));
}

// The first argument's bits for the lanes of a mask.
Value* masked_bits(BuiltInCall& call, const char* mask) {
  return call.b.CreateBitCast(call.b.CreateAnd(call[0], work_item_value(call.kernel, call.b, mask)),
                              call.b.getInt128Ty());
}

// Also those that a group's last sub-group lacks.
Value* all_lanes_bits(BuiltInCall& call) {
  return call.b.CreateAnd(call.b.CreateBitCast(call[0], call.b.getInt128Ty()),
                          APInt::getLowBitsSet(128, call.kernel.request.sub_group_size));
}

Value* broadcast_in_group(BuiltInCall& call) {
  Builder& b = call.b;
  Value* from = b.getInt64(0);
  for (unsigned axis = std::min(call.size() - 1, 3U); axis-- > 0;)
    from = b.CreateAdd(b.CreateMul(from, call.kernel.tile_size(b, axis)),
                       wide_argument(call, axis + 1));
  return gather(call, call[0], from);
}

// The lanes of two values in a row, of which `own` is this sub-group's.
Value* shuffle_across(BuiltInCall& call, Value* own, Value* neighbours, Value* from) {
  Builder& b = call.b;
  Value* size = b.getInt64(call.kernel.request.sub_group_size);
  Value* lane = b.CreateURem(b.CreateAdd(from, size), size);
  Value* near = gather(call, own, lane);
  Value* far = own == neighbours ? near : gather(call, neighbours, lane);
  return b.CreateSelect(b.CreateICmpULT(from, size), near, far);
}

// Each lane has every n-th element of the block, for sub-groups of n.
Value* block_element(BuiltInCall& call, Type* type, unsigned index) {
  if (call.parameter(0).contains("image"))
    throw Unrunnable{"gpumock does not have block reads and writes of images"};
  Value* offset =
      call.b.CreateAdd(lane_of(call), call.b.getInt64(index * call.kernel.request.sub_group_size));
  return call.b.CreateGEP(type->getScalarType(), call[0], offset);
}

Value* read_block(BuiltInCall& call) {
  Type* element = call.type()->getScalarType();
  Value* all = Constant::getNullValue(call.type());
  for (unsigned index = 0; index < elements_in(call.type()); ++index) {
    Value* one = call.b.CreateLoad(element, block_element(call, element, index));
    all = call.type()->isVectorTy() ? call.b.CreateInsertElement(all, one, index) : one;
  }
  return all;
}

Value* write_block(BuiltInCall& call) {
  Type* type = call[1]->getType();
  for (unsigned index = 0; index < elements_in(type); ++index) {
    Value* address = block_element(call, type, index);
    call.b.CreateStore(type->isVectorTy() ? call.b.CreateExtractElement(call[1], index) : call[1],
                       address);
  }
  return nullptr;
}

void add_block_functions(Expansions& all) {
  for (const std::string type : {"", "_uc", "_us", "_ui", "_ul"}) {
    for (const char* width : width_suffixes) {
      all["intel_sub_group_block_read" + type + width] = read_block;
      all["intel_sub_group_block_write" + type + width] = write_block;
    }
  }
}

void add_accumulations(Expansions& all) {
  for (const char* scope :
       {"work_group_", "sub_group_", "sub_group_non_uniform_", "sub_group_clustered_"}) {
    for (const auto& [infix, kind] : accumulations) {
      for (const auto& [suffix, operation] : operations) {
        all[std::string(scope) + infix + suffix] = [kind = kind,
                                                    operation = operation](BuiltInCall& call) {
          return accumulate(
              call, kind, operation,
              call.name.contains("logical") ? call.b.CreateIsNotNull(call[0]) : call[0]);
        };
      }
    }
    all[std::string(scope) + "all"] = [](BuiltInCall& call) {
      return vote(call, Operation::bit_and, call[0]);
    };
    all[std::string(scope) + "any"] = [](BuiltInCall& call) {
      return vote(call, Operation::bit_or, call[0]);
    };
  }
}

void add_shuffles(Expansions& all) {
  all["work_group_broadcast"] = broadcast_in_group;
  for (const char* name : {"sub_group_broadcast", "sub_group_non_uniform_broadcast",
                           "sub_group_shuffle", "intel_sub_group_shuffle"})
    all[name] = [](BuiltInCall& call) { return gather(call, call[0], call[1]); };
  all["sub_group_broadcast_first"] = [](BuiltInCall& call) {
    return gather(call, call[0], first_lane(call));
  };
  for (const auto& [name, opcode] : {std::pair{"sub_group_shuffle_xor", Instruction::Xor},
                                     {"intel_sub_group_shuffle_xor", Instruction::Xor},
                                     {"sub_group_shuffle_up", Instruction::Sub},
                                     {"sub_group_shuffle_down", Instruction::Add}}) {
    all[name] = [opcode = opcode](BuiltInCall& call) {
      Value* lane = lane_of(call);
      return gather(call, call[0], call.b.CreateBinOp(opcode, lane, wide_argument(call, 1)));
    };
  }
  all["intel_sub_group_shuffle_down"] = [](BuiltInCall& call) {
    Value* lane = lane_of(call);
    return shuffle_across(call, call[0], call[1], call.b.CreateAdd(lane, wide_argument(call, 2)));
  };
  all["intel_sub_group_shuffle_up"] = [](BuiltInCall& call) {
    Value* lane = lane_of(call);
    return shuffle_across(call, call[1], call[0], call.b.CreateSub(lane, wide_argument(call, 2)));
  };
}

void add_ballots(Expansions& all) {
  all["sub_group_ballot"] = [](BuiltInCall& call) {
    return call.b.CreateBitCast(ballot(call, call[0]), call.type());
  };
  all["sub_group_elect"] = [](BuiltInCall& call) {
    Value* first = first_lane(call);
    return call.b.CreateICmpEQ(first, lane_of(call));
  };
  all["sub_group_non_uniform_all_equal"] = [](BuiltInCall& call) {
    Value* first = gather(call, call[0], first_lane(call));
    return vote(
        call, Operation::bit_and,
        call.b.CreateCmp(first->getType()->isIntegerTy() ? CmpInst::ICMP_EQ : CmpInst::FCMP_OEQ,
                         first, call[0]));
  };
  all["sub_group_inverse_ballot"] = [](BuiltInCall& call) {
    return call.b.CreateIsNotNull(masked_bits(call, "get_sub_group_eq_mask"));
  };
  all["sub_group_ballot_bit_extract"] = [](BuiltInCall& call) {
    Builder& b = call.b;
    Value* bits = b.CreateBitCast(call[0], b.getInt128Ty());
    return b.CreateAnd(b.CreateLShr(bits, b.CreateZExt(b.CreateAnd(call[1], 127), b.getInt128Ty())),
                       1);
  };
  all["sub_group_ballot_bit_count"] = [](BuiltInCall& call) {
    return call.b.CreateUnaryIntrinsic(Intrinsic::ctpop, all_lanes_bits(call));
  };
  all["sub_group_ballot_inclusive_scan"] = [](BuiltInCall& call) {
    return call.b.CreateUnaryIntrinsic(Intrinsic::ctpop,
                                       masked_bits(call, "get_sub_group_le_mask"));
  };
  all["sub_group_ballot_exclusive_scan"] = [](BuiltInCall& call) {
    return call.b.CreateUnaryIntrinsic(Intrinsic::ctpop,
                                       masked_bits(call, "get_sub_group_lt_mask"));
  };
  all["sub_group_ballot_find_lsb"] = [](BuiltInCall& call) {
    return count_zeros(call.b, Intrinsic::cttz, all_lanes_bits(call));
  };
  all["sub_group_ballot_find_msb"] = [](BuiltInCall& call) {
    return call.b.CreateSub(call.b.getInt64(127),
                            count_zeros(call.b, Intrinsic::ctlz, all_lanes_bits(call)));
  };
}

}  // namespace

Value* exchange(BuiltInCall& call, const Point& point, Value* value, Value* other, Type* result) {
  Builder& b = call.b;
  KernelFunction& kernel = call.kernel;
  constexpr std::size_t value_offset = offsetof(abi::Exchange, value);
  const DataLayout& layout = kernel.module.getDataLayout();
  const std::size_t bytes = value_offset + std::max(layout.getTypeStoreSize(value->getType()),
                                                    layout.getTypeStoreSize(result));
  kernel.plan.exchange_bytes = std::max(
      {kernel.plan.exchange_bytes, sizeof(abi::Exchange), alignTo(bytes, sizeof(std::uint64_t))});
  MDNode* tag = kernel.tag("exchanges");
  Value* slot = b.CreateCall(&kernel.marker(Marker::exchange));
  Value* place = b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), slot, value_offset);
  b.CreateAlignedStore(b.CreateZExtOrTrunc(other, b.getInt64Ty()), slot, Align(1))
      ->setMetadata(LLVMContext::MD_tbaa, tag);
  b.CreateAlignedStore(value, place, Align(1))->setMetadata(LLVMContext::MD_tbaa, tag);
  kernel.suspend(b, point);
  LoadInst* answer = b.CreateAlignedLoad(result, place, Align(1));
  answer->setMetadata(LLVMContext::MD_tbaa, tag);
  return answer;
}

void add_group_functions(Expansions& all) {
  // A work-group's first work-item makes its copies, so waiting for them is waiting for that one.
  for (const char* name :
       {"barrier", "work_group_barrier", "sub_group_barrier", "wait_group_events"}) {
    all[name] = [](BuiltInCall& call) {
      call.kernel.suspend(call.b, point_for(call, Kind::barrier));
      return nullptr;
    };
  }
  add_accumulations(all);
  add_shuffles(all);
  add_ballots(all);
  add_block_functions(all);
}

}  // namespace gpumock::engine::ir
