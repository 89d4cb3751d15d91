// The ids of a thread, its clock, and what it can learn of its launch.
#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

// A thread's clock moves on only when it is read, so that it is the same in every run. Its steps
// grow, so that a wait for some seconds of it is soon over.
constexpr std::uint64_t least_clock_step = 32;
constexpr std::uint64_t greatest_clock_step = 4096;
constexpr std::uint64_t warps_in_multiprocessor = 64;
constexpr std::uint64_t reserved_shared_bytes = 1024;

class SpecialRegisters {
 public:
  explicit SpecialRegisters(Step& step) : step_(step), b_(step.b) {}

  Value* along_axis(StringRef name, unsigned axis) {
    const auto ask = [&](StringRef function) {
      return step_.call(function, b_.getInt32Ty(), b_.getInt32(axis));
    };
    if (name == "%tid") return ask("get_local_id");
    if (name == "%ntid") return ask("get_enqueued_local_size");
    if (name == "%ctaid") return ask("get_group_id");
    if (name == "%nctaid") return ask("get_num_groups");
    Value* size = word(offsetof(abi::State, cluster_size) + sizeof(std::uint64_t) * axis);
    if (name == "%cluster_nctaid") return size;
    if (name == "%cluster_ctaid") return b_.CreateURem(ask("get_group_id"), size);
    step_.require(name == "%clusterid" || name == "%nclusterid");
    return b_.CreateUDiv(ask(name == "%clusterid" ? "get_group_id" : "get_num_groups"), size);
  }

  Value* scalar(StringRef name) {
    if (name == "%laneid") return step_.lane();
    if (name == "%warpid") return step_.call("get_sub_group_id", b_.getInt32Ty());
    if (name == "%nwarpid") return b_.getInt32(warps_in_multiprocessor);
    if (name.consume_front("%lanemask_")) return lane_mask(name);
    if (name.startswith("%clock") || name.startswith("%globaltimer"))
      return name.endswith("_hi") ? b_.CreateLShr(read_clock(), 32) : read_clock();
    if (name == "%cluster_ctarank") return linear("%cluster_ctaid", "%cluster_nctaid");
    if (name == "%cluster_nctarank")
      return b_.CreateMul(
          b_.CreateMul(along_axis("%cluster_nctaid", 0), along_axis("%cluster_nctaid", 1)),
          along_axis("%cluster_nctaid", 2));
    if (name == "%is_explicit_cluster") return word(offsetof(abi::State, has_clusters));
    if (name == "%dynamic_smem_size") return word(offsetof(abi::State, dynamic_local_bytes));
    if (name == "%total_smem_size") return word(offsetof(abi::State, local_bytes));
    if (name == "%nsmid") return word(offsetof(abi::State, multiprocessors));
    if (name == "%smid") return b_.CreateURem(linear("%ctaid", "%nctaid"), scalar("%nsmid"));
    if (name == "%reserved_smem_offset_1") return reserved_shared_memory();
    if (name == "%gridid") return step_.state(offsetof(abi::State, grid_id));
    // Cooperative groups' public header finds the grid's barrier by these two.
    step_.require(name == "%envreg1" || name == "%envreg2");
    return part_of(b_, step_.state(offsetof(abi::State, grid_workspace)), 32,
                   name == "%envreg1" ? 1 : 0);
  }

 private:
  Value* word(std::size_t offset) { return b_.CreateTrunc(step_.state(offset), b_.getInt32Ty()); }

  // Where cooperative groups keep the state of tiles that have several warps.
  Value* reserved_shared_memory() {
    llvm::Module& module = *b_.GetInsertBlock()->getModule();
    const StringRef name = "ptx.reserved shared memory";
    Type* type = ArrayType::get(b_.getInt8Ty(), reserved_shared_bytes);
    Constant* variable = module.getOrInsertGlobal(name, type, [&] {
      auto* made = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                                      Constant::getNullValue(type), name, nullptr,
                                      GlobalValue::NotThreadLocal, local_address_space);
      made->setAlignment(Align(16));
      return made;
    });
    return b_.CreateTrunc(
        step_.call_marker(address_marker, b_.getInt64Ty(),
                          b_.CreatePointerBitCastOrAddrSpaceCast(variable, b_.getPtrTy())),
        b_.getInt32Ty());
  }

  Value* linear(StringRef id, StringRef size) {
    Value* all = b_.getInt32(0);
    for (const unsigned axis : {2, 1, 0}) {
      all = b_.CreateMul(all, along_axis(size, axis));
      all = b_.CreateAdd(all, along_axis(id, axis));
    }
    return all;
  }

  Value* lane_mask(StringRef relation) {
    Value* own = b_.CreateShl(b_.getInt32(1), step_.lane());
    Value* below = b_.CreateSub(own, b_.getInt32(1));
    if (relation == "eq") return own;
    Value* low = relation == "lt" || relation == "ge" ? below : b_.CreateOr(below, own);
    return relation.startswith("l") ? low : b_.CreateNot(low);
  }

  Value* read_clock() {
    Value* before = b_.CreateLoad(b_.getInt64Ty(), step_.names.clock);
    Value* now = b_.CreateAdd(
        before, clamp(b_, b_.CreateLShr(before, 1), least_clock_step, greatest_clock_step));
    b_.CreateStore(now, step_.names.clock);
    return now;
  }

  Step& step_;
  Builder& b_;
};

}  // namespace

Value* Step::special_register(const Operand& operand) {
  SpecialRegisters registers(*this);
  if (operand.selector.empty()) return registers.scalar(operand.name);
  const std::size_t axis = StringRef(".x.y.z").find(operand.selector);
  require(operand.selector.size() == 2 && axis != StringRef::npos);
  return registers.along_axis(operand.name, axis / 2);
}

}  // namespace gpumock::engine::ir::ptx
