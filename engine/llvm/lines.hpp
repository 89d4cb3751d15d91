// A *line* is a value that changes by the same amount in each iteration of a loop, at least for a
// while.
//
// The emitted code runs before a sequence of iterations. It is exact, including wrap-around. Where
// a value would stop being linear, as a comparison does when its result flips, the line's limit
// says for how many iterations it holds.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir {

struct Line {
  Value* start = nullptr;  // in the run's first iteration
  Value* step = nullptr;   // signed; null if the value stays the same
  Value* limit = nullptr;  // in iterations; null for any number
};

class Lines {
 public:
  // `starts` has the values of the header's phis. `b` may move on between calls, to blocks that its
  // earlier ones dominate.
  Lines(const Loop& loop, const DenseMap<Value*, Value*>& starts, Builder& b)
      : loop_(loop), starts_(starts), b_(b) {}

  std::optional<Line> of(Value* value);
  // Whether of() has found one.
  bool has(Value* value) const { return known_.lookup(value).has_value(); }
  // Whether the edge is taken. `blocks` must already have the line of `from`.
  std::optional<Line> of_edge(BasicBlock* from, BasicBlock* to);
  // Whether each block is reached, which is needed for phis in the loop's body.
  DenseMap<BasicBlock*, Line> blocks;

  // For a line that starts between the two, as signed or as unsigned numbers: how long it stays
  // there.
  Value* limit_within(const Line& line, Value* low, Value* high);
  Value* least(Value* limit, Value* other);

 private:
  std::optional<Line> compute(Instruction& value);
  std::optional<Line> of_carried(PHINode& value);
  std::optional<Line> of_joined(PHINode& value);
  std::optional<Line> increment_of(Value* next, const PHINode& value);
  std::optional<Line> of_offset(GetElementPtrInst& address);
  std::optional<Line> of_binary(BinaryOperator& value, const Line& x, const Line& y);
  std::optional<Line> of_division(const Line& x, const Line& divisor, bool is_signed,
                                  bool is_remainder);
  std::optional<Line> of_comparison(CmpInst::Predicate predicate, const Line& x, const Line& y);
  Line of_extension(const Line& x, Type* type, bool is_signed);
  Line of_choice(const Line& condition, const Line& x, const Line& y);
  Line of_sum(const Line& x, const Line& y, bool subtracts = false);
  Line of_product(const Line& x, const Line& factor);
  Line with_bits(const Line& x, const Line& bits);
  Line without_wrapping(const Line& x, bool is_signed);
  Value* step_or_zero(const Line& line);

  const Loop& loop_;
  const DenseMap<Value*, Value*>& starts_;
  Builder& b_;
  DenseMap<Value*, std::optional<Line>> known_;
};

}  // namespace gpumock::engine::ir
