// Barriers, and the functions that the lanes of a warp compute together.
#include "engine/llvm/ptx/addresses.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using PointKind = Point::Kind;

// With .sync its last operand is the mask. Without, it is for the lanes that are active.
Value* meet_in_warp(Step& step, const Point& point, Value* value, Value* other = nullptr,
                    Type* result = nullptr) {
  if (!step.take(".sync"))
    return step.meet(point, Meeting::active_lanes, value, other, nullptr, result);
  return step.meet(point, Meeting::masked_lanes, value, other, step.read_word(step.size() - 1),
                   result);
}

Value* ballot_of(Step& step, Value* truth) {
  return meet_in_warp(step, {PointKind::ballot}, step.b.CreateZExt(truth, step.b.getInt32Ty()));
}

void shuffle(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".b32"));
  Value* lane = step.lane();
  Value* distance = b.CreateAnd(step.read_word(2), 31);
  Value* bounds = step.read_word(3);
  Value* segment = b.CreateAnd(b.CreateLShr(bounds, 8), 31);
  Value* within = b.CreateXor(segment, 31);
  Value* start = b.CreateAnd(lane, segment);
  Value* limit = b.CreateOr(start, b.CreateAnd(bounds, within));
  const unsigned mode = step.choose(".up .down .bfly .idx");
  constexpr Instruction::BinaryOps moves[] = {Instruction::Sub, Instruction::Add, Instruction::Xor};
  Value* source = mode < std::size(moves) ? b.CreateBinOp(moves[mode], lane, distance)
                                          : b.CreateOr(start, b.CreateAnd(distance, within));
  Value* is_in_range = mode == 0 ? b.CreateICmpSGE(source, limit) : b.CreateICmpSLE(source, limit);
  Value* value = step.read_word(1);
  step.give_pair(
      meet_in_warp(step, {PointKind::gather}, value, b.CreateSelect(is_in_range, source, lane)),
      [&] { return is_in_range; });
}

void vote(Step& step) {
  Builder& b = step.b;
  const unsigned mode = step.choose(".ballot .any .all .uni");
  step.require(step.take(mode == 0 ? ".b32" : ".pred"));
  Value* truth = step.read_truth(1);
  if (mode == 3) {
    Value* both = meet_in_warp(step, {PointKind::match}, b.CreateZExt(truth, b.getInt64Ty()));
    Value* equal = part_of(b, both, 32, 0);
    return step.give(b.CreateICmpEQ(equal, part_of(b, both, 32, 1)));
  }
  Value* votes = ballot_of(step, mode == 2 ? b.CreateNot(truth) : truth);
  step.give(mode == 0 ? votes : mode == 1 ? b.CreateIsNotNull(votes) : b.CreateIsNull(votes));
}

// The runtime gives the lanes that have the same value, and all that took part.
void match_lanes(Step& step) {
  Builder& b = step.b;
  Value* both = meet_in_warp(step, {PointKind::match},
                             b.CreateZExt(step.read(1, step.take_integer_type()), b.getInt64Ty()));
  Value* equal = part_of(b, both, 32, 0);
  if (step.choose(".any .all") == 0) return step.give(equal);
  Value* are_all = b.CreateICmpEQ(equal, part_of(b, both, 32, 1));
  step.give_pair(b.CreateSelect(are_all, equal, b.getInt32(0)), [&] { return are_all; });
}

void reduce_warp(Step& step) {
  using enum Point::Operation;
  constexpr Point::Operation operations[] = {add, minimum, maximum, bit_and, bit_or, bit_xor};
  const Point point{.kind = PointKind::reduce,
                    .operation = operations[step.choose(".add .min .max .and .or .xor")],
                    .number = step.choose(".s32 .u32 .b32") == 0 ? Point::Number::signed_integer
                                                                 : Point::Number::unsigned_integer};
  step.give(meet_in_warp(step, point, step.read_word(1)));
}

void elect(Step& step) {
  Builder& b = step.b;
  Value* first =
      b.CreateBinaryIntrinsic(Intrinsic::cttz, ballot_of(step, b.getTrue()), b.getFalse());
  step.give_pair(first, [&] { return b.CreateICmpEQ(first, step.lane()); });
}

void cluster_barrier(Step& step) {
  take_ordering(step);
  step.ignore(".aligned");
  step.meet(
      {step.choose(".arrive .wait") == 0 ? PointKind::cluster_arrival : PointKind::cluster_wait},
      Meeting::threads);
}

void barrier(Step& step) {
  Builder& b = step.b;
  if (step.take(".warp"))
    return static_cast<void>(meet_in_warp(step, {PointKind::barrier}, b.getInt32(0)));
  if (step.take(".cluster")) return cluster_barrier(step);
  step.ignore(".cta");
  const Meeting scope =
      step.take(".aligned") || step.name == "bar" ? Meeting::whole_warps : Meeting::threads;
  const unsigned form = step.choose(".sync .arrive .red");
  const bool reduces = form == 2;
  Value* number = step.read_word(reduces ? 1 : 0);
  Value* threads =
      step.size() > (reduces ? 3 : 1) ? step.read_word(reduces ? 2 : 1) : b.getInt32(0);
  if (form == 0 && number == b.getInt32(0) && threads == number)
    return static_cast<void>(step.meet({PointKind::barrier}, scope));
  if (!reduces)
    return static_cast<void>(step.meet({form == 0 ? PointKind::named_barrier : PointKind::arrival},
                                       scope, b.getInt32(0), number, threads));
  const unsigned how = step.choose(".popc .or .and");
  step.require(step.take(how == 0 ? ".u32" : ".pred"));
  Value* truth = step.read_truth(step.size() - 1);
  Value* count = step.meet({PointKind::named_barrier}, scope,
                           b.CreateZExt(how == 2 ? b.CreateNot(truth) : truth, b.getInt32Ty()),
                           number, threads);
  step.give(how == 0 ? count : how == 1 ? b.CreateIsNotNull(count) : b.CreateIsNull(count));
}

}  // namespace

void add_synchronisation(Translations& all) {
  all["bar"] = all["barrier"] = barrier;
  all["shfl"] = shuffle;
  all["vote"] = vote;
  all["match"] = match_lanes;
  all["redux"] = reduce_warp;
  all["elect"] = elect;
  all["activemask"] = [](Step& step) {
    step.require(step.take(".b32"));
    step.give(ballot_of(step, step.b.getTrue()));
  };
}

}  // namespace gpumock::engine::ir::ptx
