// What PTX needs of the runtime.
#include <bit>

#include "engine/llvm/built_ins.hpp"
#include "engine/llvm/cuda_calls.hpp"
#include "engine/texture_form.hpp"

namespace gpumock::engine::ir {
namespace {

std::uint64_t constant_at(const BuiltInCall& call, unsigned index) {
  return cast<ConstantInt>(call[index])->getZExtValue();
}

// (kind, scope, operation, number, identity), and for one that has a result (value, other).
Value* meet(BuiltInCall& call) {
  const auto scope = static_cast<Meeting>(constant_at(call, 1));
  const Point point{
      .kind = static_cast<Point::Kind>(constant_at(call, 0)),
      .is_for_sub_group = scope == Meeting::masked_lanes || scope == Meeting::active_lanes,
      .needs_all = scope == Meeting::whole_warps,
      .operation = static_cast<Point::Operation>(constant_at(call, 2)),
      .number = static_cast<Point::Number>(constant_at(call, 3)),
      .identity = constant_at(call, 4),
      .has_mask = scope == Meeting::masked_lanes};
  Plan& plan = call.kernel.plan;
  if (point.kind >= Point::Kind::cluster_arrival) {
    plan.uses_cluster = plan.may_wait = true;
    plan.is_order_free = false;
  }
  if (call.size() > 5) return exchange(call, point, call[5], call[6], call.type());
  call.kernel.suspend(call.b, point);
  return nullptr;
}

Value* end_thread(BuiltInCall& call) {
  BasicBlock* block = call.call.getParent();
  block->splitBasicBlock(call.call.getNextNode());
  block->getTerminator()->eraseFromParent();
  Builder(block).CreateRet(call.b.getInt32(abi::end_point));
  return nullptr;
}

// A service whose effects show the order of the threads.
Expansion ordered_service(abi::Service service, std::optional<Site::Kind> site) {
  return [=](BuiltInCall& call) {
    KernelFunction& kernel = call.kernel;
    kernel.plan.is_order_free = false;
    kernel.plan.needs_groups = true;
    SmallVector<Value*> arguments;
    if (site)
      arguments = {call.b.getInt32(kernel.add_site(call.b, {*site})),
                   kernel.local_id(call.b, linear_axis)};
    append_range(arguments, call.call.args());
    CallInst* made = kernel.call_service(call.b, service, call.type(), arguments);
    // It may read the kernel's memory.
    made->setMetadata(LLVMContext::MD_tbaa, nullptr);
    return made;
  };
}

// (handle, form, the words of a TextureOperands)
Value* use_texture(BuiltInCall& call) {
  using Operation = TextureForm::Operation;
  Builder& b = call.b;
  KernelFunction& kernel = call.kernel;
  const Operation operation = std::bit_cast<TextureForm>(constant_at(call, 1)).operation;
  const Sharing sharing = operation == Operation::store    ? Sharing::write
                          : operation == Operation::reduce ? Sharing::atomic_change
                                                           : Sharing::read;
  const Site site{
      .access = kind_of(sharing), .sharing = sharing, .loads = sharing != Sharing::write};
  kernel.plan.has_stray_pointers = true;
  kernel.plan.stray_uses.add(uses_of(site));
  if (operation == Operation::reduce) kernel.plan.is_order_free = false;
  const auto word = [&](unsigned index) {
    return KernelFunction::in_state(b,
                                    offsetof(abi::State, scratch) + sizeof(std::uint32_t) * index);
  };
  for (unsigned index = 2; index < call.size(); ++index)
    kernel.as_own(b.CreateAlignedStore(call[index], word(index - 2), Align(4)));
  kernel.call_service(
      b, abi::Service::texture, b.getVoidTy(),
      {b.getInt32(kernel.add_site(b, site)), kernel.local_id(b, linear_axis), call[0], call[1]});
  return kernel.as_own(b.CreateAlignedLoad(call.type(), word(0), Align(4)));
}

}  // namespace

void add_cuda_functions(Expansions& all) {
  all["__ptx_meet"] = meet;
  all["__ptx_texture"] = use_texture;
  all["__ptx_exit"] = end_thread;
  all["__ptx_state"] = [](BuiltInCall& call) {
    call.kernel.plan.needs_groups = true;
    return call.kernel.load_state(call.b, call.b.getInt64Ty(), constant_at(call, 0));
  };
  all["__ptx_use_cluster"] = [](BuiltInCall& call) {
    call.kernel.plan.uses_cluster = true;
    call.kernel.plan.is_order_free = false;
    return nullptr;
  };
  all["__ptx_overflow"] = [](BuiltInCall& call) {
    call.kernel.stop(call.b, Site::Kind::stack_overflow);
    return nullptr;
  };
  all["__ptx_round"] = [](BuiltInCall& call) {
    CallInst* made = call.kernel.call_service(call.b, abi::Service::round, call.type(),
                                              SmallVector<Value*>(call.call.args()));
    made->setMetadata(LLVMContext::MD_tbaa, nullptr);
    made->setDoesNotAccessMemory();
    return made;
  };
  all["__ptx_runtime_call"] = [](BuiltInCall& call) {
    KernelFunction& kernel = call.kernel;
    kernel.plan.is_order_free = false;
    kernel.plan.needs_groups = true;
    SmallVector<Value*> arguments{kernel.local_id(call.b, linear_axis)};
    append_range(arguments, call.call.args());
    return kernel.call_service(call.b, abi::Service::runtime_call, call.type(), arguments);
  };
  all["__ptx_vprintf"] = ordered_service(abi::Service::print_packed, Site::Kind::print);
  all["__ptx___assertfail"] =
      ordered_service(abi::Service::assertion, Site::Kind::failed_assertion);
  all["__ptx_cudaGraphSetConditional"] =
      ordered_service(abi::Service::set_condition, Site::Kind::condition);
  all["__ptx_malloc"] = ordered_service(abi::Service::allocate, std::nullopt);
  all["__ptx_free"] = ordered_service(abi::Service::release, Site::Kind::heap);
}

}  // namespace gpumock::engine::ir
