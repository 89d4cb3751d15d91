#include "engine/llvm/ptx/comparisons.hpp"

#include "engine/llvm/ptx/real_formats.hpp"

namespace gpumock::engine::ir::ptx {

CmpInst::Predicate take_integer_relation(Step& step, bool is_signed) {
  constexpr CmpInst::Predicate relations[] = {CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,
                                              CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
                                              CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};
  const unsigned chosen = step.choose(".eq .ne .lt .le .gt .ge .lo .ls .hi .hs");
  if (chosen >= std::size(relations)) return relations[chosen - 4];
  return is_signed && chosen >= 2 ? ICmpInst::getSignedPredicate(relations[chosen])
                                  : relations[chosen];
}

namespace {

// One truth for each element.
SmallVector<Value*, 2> compare(Step& step, const DataType& type) {
  Builder& b = step.b;
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  if (!type.is_real()) {
    step.ignore(".ftz");
    return {b.CreateICmp(take_integer_relation(step, type.is_signed()), x, y)};
  }
  // In LLVM's order.
  const auto relation = static_cast<CmpInst::Predicate>(
      CmpInst::FCMP_OEQ +
      step.choose(".eq .gt .ge .lt .le .ne .num .nan .equ .gtu .geu .ltu .leu .neu"));
  const bool flushes = step.take(".ftz") && !type.is(".f64");
  const auto first = unpack_reals(b, x, type, flushes);
  const auto second = unpack_reals(b, y, type, flushes);
  SmallVector<Value*, 2> truths;
  for (unsigned index = 0; index < type.count; ++index)
    truths.push_back(b.CreateFCmp(relation, first[index], second[index]));
  return truths;
}

// With the last operand, if a modifier asks for that.
void combine_truths(Step& step, MutableArrayRef<Value*> truths) {
  const StringRef how = step.take_one_of(".and .or .xor");
  if (how.empty()) return;
  Value* other = step.read_truth(3);
  for (Value*& truth : truths)
    truth = step.b.CreateBinOp(how == ".and"  ? Instruction::And
                               : how == ".or" ? Instruction::Or
                                              : Instruction::Xor,
                               truth, other);
}

void set_predicates(Step& step) {
  auto truths = compare(step, step.take_type());
  if (truths.size() == 1 && step[0].kind == Operand::Kind::pair)
    truths.push_back(step.b.CreateNot(truths[0]));
  combine_truths(step, truths);
  step.give_pair(truths[0], [&] { return truths[1]; });
}

void set_number(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_type();
  auto results = compare(step, step.take_type());
  combine_truths(step, results);
  step.require(type.is_real() ? type.count == results.size() : type.bits() >= 16);
  for (Value*& result : results) {
    result = type.is_real()
                 ? b.CreateUIToFP(result, type.is(".f64") ? b.getDoubleTy() : b.getFloatTy())
                 : b.CreateSExt(result, b.getIntNTy(type.bits() / results.size()));
  }
  step.give(type.is_real() ? pack_reals(step, results, type) : pack(b, results));
}

void select_value(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_type();
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  if (step.name == "selp") return step.give(b.CreateSelect(step.read_truth(3), x, y));
  if (step.choose(".s32 .f32") == 0)
    return step.give(b.CreateSelect(b.CreateIsNotNeg(step.read_word(3)), x, y));
  Value* real =
      unpack_reals(b, step.read(3, b.getFloatTy()), type_named(".f32"), step.take(".ftz"))[0];
  step.give(b.CreateSelect(b.CreateFCmpOGE(real, ConstantFP::get(b.getFloatTy(), 0)), x, y));
}

}  // namespace

void add_comparisons(Translations& all) {
  all["setp"] = set_predicates;
  all["set"] = set_number;
  all["selp"] = all["slct"] = select_value;
}

}  // namespace gpumock::engine::ir::ptx
