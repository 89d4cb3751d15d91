// The video instructions, on parts of a word. They are computed with 64 bits, where nothing
// overflows.
#include "engine/llvm/ptx/comparisons.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

class Video {
 public:
  explicit Video(Step& step) : step_(step), b_(step.b), name_(step.name.drop_front().rtrim("24")) {
    if (name_ != "set") is_signed_[0] = step.choose(".u32 .s32") == 1;
    is_signed_[1] = step.choose(".u32 .s32") == 1;
    is_signed_[2] = !name_.startswith("sh") ? step.choose(".u32 .s32") == 1 : !step.take(".u32");
    saturates_ = step.take(".sat");
    if (name_ == "set") relation_ = take_integer_relation(step, true);
  }

  void on_scalars() {
    Value* x = read_part(1);
    Value* result = compute(x, read_part(2));
    const StringRef selector = step_[0].selector;
    const unsigned bits = bits_in(selector);
    // For these two, a GPU does not give what the manual says, nor anything of use.
    step_.require(selector != ".h1" && (selector.empty() || !saturates_));
    // Against the manual, an unsigned sum or difference saturates only at zero.
    if (saturates_)
      result =
          is_signed_[0] || name_ == "shl" ? saturated(result, 32) : clamp(b_, result, 0, INT64_MAX);
    if (const StringRef second = step_.take_one_of(".add .min .max"); !second.empty()) {
      Value* other = extended(word_at(3), is_signed_[0]);
      const bool is_least = second == ".min";
      const Intrinsic::ID extreme = is_signed_[0] ? (is_least ? Intrinsic::smin : Intrinsic::smax)
                                                  : (is_least ? Intrinsic::umin : Intrinsic::umax);
      result = second == ".add" ? b_.CreateAdd(result, other)
                                : b_.CreateBinaryIntrinsic(extreme, result, other);
    } else if (bits < 32) {
      const unsigned start = bits * index_in(selector, bits);
      const std::uint64_t mask = ((1U << bits) - 1) << start;
      result = b_.CreateAnd(b_.CreateShl(result, start), mask);
      result = b_.CreateOr(result, b_.CreateAnd(extended(word_at(3), false), ~mask));
    }
    give(result);
  }

  void multiply_and_add() {
    const bool negates_product = step_[1].is_negated != step_[2].is_negated;
    const bool is_signed = is_signed_[1] || is_signed_[2] || negates_product || step_[3].is_negated;
    // A GPU takes whole words for signed ones, whatever their type.
    const auto factor = [&](unsigned index) {
      return extended(part_of(b_, read_part(index), 32, 0), true);
    };
    Value* x = factor(1);
    Value* product = b_.CreateMul(x, factor(2));
    Value* addend = extended(word_at(3), true);
    if (negates_product) product = b_.CreateNeg(product);
    Value* sum = b_.CreateAdd(product, step_[3].is_negated ? b_.CreateNeg(addend) : addend);
    if (step_.take(".po")) sum = b_.CreateAdd(sum, b_.getInt64(1));
    const StringRef scale = step_.take_one_of(".shr7 .shr15");
    if (!scale.empty())
      sum = shift_right(b_, sum, b_.getInt32(scale == ".shr7" ? 7 : 15), is_signed);
    is_signed_[0] = is_signed;
    give(saturates_ ? saturated(sum, 32) : sum);
  }

  void on_parts() {
    const unsigned count = step_.name.back() - '0';
    const unsigned bits = 32 / count;
    const bool accumulates = step_.take(".add");
    Value* both = pack(b_, {word_at(1), word_at(2)});
    Value* result = word_at(3);
    const StringRef mask = step_[0].selector;
    for (unsigned index = 0; index < count; ++index) {
      if (!mask.empty() && !mask.contains(static_cast<char>('0' + index))) continue;
      const auto part = [&](unsigned operand) {
        const StringRef selector = step_[operand].selector;
        step_.require(selector.empty() || selector.size() == 2 + count);
        const unsigned chosen =
            selector.empty() ? (operand - 1) * count + index : selector[1 + count - index] - '0';
        step_.require(chosen < 2 * count);
        return extended(part_of(b_, both, bits, chosen), is_signed_[operand]);
      };
      Value* x = part(1);
      Value* value = compute(x, part(2));
      value = b_.CreateTrunc(saturates_ ? saturated(value, bits) : value, b_.getInt32Ty());
      const std::uint32_t field = ((1U << bits) - 1) << index * bits;
      if (!accumulates) {
        value = b_.CreateAnd(b_.CreateShl(value, std::uint64_t{index} * bits), field);
        result = b_.CreateAnd(result, ~field);
      }
      result = b_.CreateAdd(result, value);
    }
    give(result);
  }

 private:
  static unsigned bits_in(StringRef selector) {
    return selector.empty() ? 32 : selector.startswith(".b") ? 8 : 16;
  }
  unsigned index_in(StringRef selector, unsigned bits) const {
    const unsigned index = selector.empty() ? 0 : selector.back() - '0';
    step_.require(index < 32 / bits);
    return index;
  }

  Value* extended(Value* value, bool is_signed) {
    return b_.CreateIntCast(value, b_.getInt64Ty(), is_signed);
  }

  Value* word_at(unsigned index) {
    Operand whole = step_[index];
    whole.selector = {};
    whole.is_negated = whole.is_negated && name_ != "mad";
    return step_.read(whole, b_.getInt32Ty());
  }

  Value* read_part(unsigned index) {
    const StringRef selector = step_[index].selector;
    const unsigned bits = bits_in(selector);
    return extended(part_of(b_, word_at(index), bits, index_in(selector, bits)), is_signed_[index]);
  }

  void give(Value* result) {
    step_.write({.name = step_[0].name}, b_.CreateTrunc(result, b_.getInt32Ty()));
  }

  Value* saturated(Value* value, unsigned bits) {
    const std::int64_t end = std::int64_t{1} << (is_signed_[0] ? bits - 1 : bits);
    return clamp(b_, value, is_signed_[0] ? -end : 0, end - 1);
  }

  Value* compute(Value* x, Value* y) {
    if (name_ == "add") return b_.CreateAdd(x, y);
    if (name_ == "sub") return b_.CreateSub(x, y);
    if (name_ == "absdiff")
      return b_.CreateBinaryIntrinsic(Intrinsic::abs, b_.CreateSub(x, y), b_.getFalse());
    if (name_ == "min" || name_ == "max")
      return b_.CreateBinaryIntrinsic(name_ == "min" ? Intrinsic::smin : Intrinsic::smax, x, y);
    if (name_ == "set") return extended(b_.CreateICmp(relation_, x, y), false);
    if (name_ == "avrg") {
      Value* sum = b_.CreateAdd(x, y);
      return b_.CreateAShr(b_.CreateAdd(sum, extended(b_.CreateIsNotNeg(sum), false)), 1);
    }
    y = step_.choose(".wrap .clamp") == 1 ? clamp(b_, y, 0, 32) : b_.CreateAnd(y, 31);
    if (name_ == "shr") return b_.CreateAShr(x, y);
    // The result has 34 bits.
    return b_.CreateAShr(b_.CreateShl(b_.CreateShl(x, y), 30), 30);
  }

  Step& step_;
  Builder& b_;
  StringRef name_;
  std::array<bool, 3> is_signed_{};  // by operand
  bool saturates_ = false;
  CmpInst::Predicate relation_{};
};

}  // namespace

void add_video_instructions(Translations& all) {
  for (const char* name : {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset"})
    all[name] = [](Step& step) { Video(step).on_scalars(); };
  all["vmad"] = [](Step& step) { Video(step).multiply_and_add(); };
  for (const std::string name : {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"})
    all[name + '2'] = all[name + '4'] = [](Step& step) { Video(step).on_parts(); };
}

}  // namespace gpumock::engine::ir::ptx
