// Turns the checks that are left into code.
#include <llvm/IR/MDBuilder.h>

#include "core/order/byte_set.hpp"
#include "engine/llvm/accesses.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// With more, the time to compile them outweighs what they save.
constexpr std::size_t most_inline_checks = 512;
// The same for those that run only where a loop's twin cannot.
constexpr std::size_t most_cold_inline_checks = 16;
constexpr std::uint64_t bits_in_word = 64;

Value* ask_runtime(const KernelFunction& kernel, Builder& b, const Check& check) {
  return kernel.call_service(b, abi::Service::access, b.getPtrTy(),
                             {b.getInt32(check.site()), check.item(), check.address(),
                              check.bytes(), check.object(), check.base()});
}

// The usual case, with the runtime for whatever is not.
class InlineCheck {
 public:
  InlineCheck(const KernelFunction& kernel, const Check& check, std::uint64_t bytes)
      : kernel_(kernel),
        check_(check),
        site_(kernel.plan.sites[check.site()]),
        bytes_(bytes),
        b_(check.call->getContext()) {}

  void build() {
    BasicBlock* before = check_.call->getParent();
    BasicBlock* after = before->splitBasicBlock(check_.call);
    before->getTerminator()->eraseFromParent();
    unusual_ = BasicBlock::Create(b_.getContext(), "", before->getParent());
    b_.SetInsertPoint(unusual_);
    Value* answer = ask_runtime(kernel_, b_, check_);
    b_.CreateBr(after);

    b_.SetInsertPoint(before);
    Value* place = check_and_mark();
    b_.CreateBr(after);
    PHINode* result = PHINode::Create(b_.getPtrTy(), 2, "", check_.call);
    result->addIncoming(place, b_.GetInsertBlock());
    result->addIncoming(answer, unusual_);
    replace(check_.call, result);
  }

 private:
  BasicBlock* next_block() const {
    return BasicBlock::Create(b_.getContext(), "", unusual_->getParent(),
                              b_.GetInsertBlock()->getNextNode());
  }

  void require(Value* condition) {
    BasicBlock* next = next_block();
    b_.CreateCondBr(condition, next, unusual_,
                    MDBuilder(b_.getContext()).createBranchWeights(2000, 1));
    b_.SetInsertPoint(next);
  }

  Value* load_entry(Value* table, Value* index) {
    return kernel_.as_own(
        b_.CreateLoad(b_.getPtrTy(), b_.CreateInBoundsGEP(b_.getPtrTy(), table, index)));
  }

  Value* check_and_mark() {
    Value* recent =
        site_.space == Space::unknown
            ? load_entry(kernel_.load_state(b_, b_.getPtrTy(), offsetof(abi::State, recent)),
                         b_.getInt64(check_.site()))
            : nullptr;
    const Bounds bounds = bounds_of(kernel_, b_, site_, check_.base(), check_.object(), recent);
    Value* address = b_.CreatePtrToInt(check_.address(), b_.getInt64Ty());
    require(fits(b_, b_.CreateSub(address, bounds.begin), check_.bytes(), bounds.size));
    if (site_.alignment > 1) require(b_.CreateIsNull(b_.CreateAnd(address, site_.alignment - 1)));
    if (bounds.region) mark(bounds.region, address);
    if (is_shadowed(kernel_.plan, site_))
      watch(bounds.region ? bounds.region : kernel_.region(b_, check_.object()));
    return bounds.to_host ? b_.CreateGEP(b_.getInt8Ty(), check_.address(), bounds.to_host)
                          : check_.address();
  }

  Value* needs_watching(Value* region) {
    if (const std::uint64_t bit = defined_array_bit(kernel_.plan, check_); bit != 0)
      return b_.CreateNot(are_defined_arrays(kernel_, b_, bit));
    if (site_.space == Space::local || site_.acquires || site_.signals) return b_.getTrue();
    return b_.CreateIsNotNull(load_from_region(kernel_, b_, site_, region, b_.getInt8Ty(),
                                               offsetof(abi::Region, is_watched)));
  }

  void watch(Value* region) {
    BasicBlock* watched = next_block();
    BasicBlock* after =
        BasicBlock::Create(b_.getContext(), "", unusual_->getParent(), watched->getNextNode());
    b_.CreateCondBr(needs_watching(region), watched, after);
    b_.SetInsertPoint(watched);
    kernel_.call_service(
        b_, abi::Service::watch, b_.getVoidTy(),
        {region, b_.getInt32(check_.site()), check_.item(), check_.address(), check_.bytes()});
    b_.CreateBr(after);
    b_.SetInsertPoint(after);
  }

  void mark(Value* region, Value* address) {
    Value* offset =
        b_.CreateSub(address, load_from_region(kernel_, b_, site_, region, b_.getInt64Ty(),
                                               offsetof(abi::Region, origin)));
    Value* bit = b_.CreateAnd(offset, bits_in_word - 1);
    if (bytes_ > site_.alignment)
      require(b_.CreateICmpULE(bit, b_.getInt64(bits_in_word - bytes_)));
    Value* pages = load_from_region(
        kernel_, b_, site_, region, b_.getPtrTy(),
        offsetof(abi::Region, pages) + sizeof(void*) * static_cast<int>(site_.access));
    Value* page = load_entry(pages, b_.CreateUDiv(offset, b_.getInt64(core::ByteSet::page_bytes)));
    require(b_.CreateIsNotNull(page));
    Value* word =
        b_.CreateInBoundsGEP(b_.getInt64Ty(), page,
                             b_.CreateAnd(b_.CreateUDiv(offset, b_.getInt64(bits_in_word)),
                                          core::ByteSet::page_bytes / bits_in_word - 1));
    Value* bits = b_.CreateShl(b_.getInt64(UINT64_MAX >> (bits_in_word - bytes_)), bit);
    Value* marked = kernel_.as_own(b_.CreateLoad(b_.getInt64Ty(), word));
    // A locked instruction would wait for the store, and mostly goes to a word that it has been to
    // before.
    if (site_.access == core::AccessKind::atomic)
      return require(b_.CreateICmpEQ(b_.CreateAnd(marked, bits), bits));
    kernel_.as_own(b_.CreateStore(b_.CreateOr(marked, bits), word));
  }

  const KernelFunction& kernel_;
  Check check_;
  const Site& site_;
  std::uint64_t bytes_;
  Builder b_;
  BasicBlock* unusual_ = nullptr;
};

}  // namespace

void lower_checks(KernelFunction& kernel) {
  const std::vector<CallInst*> calls = kernel.calls_of(Marker::checked);
  for (CallInst* call : calls) {
    const Check check{call};
    const auto* constant = dyn_cast<ConstantInt>(check.bytes());
    const std::uint64_t bytes = constant ? constant->getZExtValue() : 0;
    if (kernel.request.optimises &&
        (call->hasFnAttr(Attribute::Cold) ? kernel.plan.sites.size() <= most_cold_inline_checks
                                          : calls.size() <= most_inline_checks) &&
        bytes > 0 && bytes <= bits_in_word) {
      InlineCheck(kernel, check, bytes).build();
    } else {
      Builder b(call);
      replace(call, ask_runtime(kernel, b, check));
    }
  }
}

}  // namespace gpumock::engine::ir
