#include <fmt/core.h>

#include "engine/llvm/amdgpu/lowering.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

const Lowerings& lowerings() {
  static const Lowerings& all = *[] {
    auto* table = new Lowerings;
    for (const auto add : {add_grid_functions, add_wave_functions, add_arithmetic,
                           add_memory_functions, add_image_functions})
      add(*table);
    return table;
  }();
  return all;
}

// "llvm.amdgcn.rcp" has the one for "llvm.amdgcn.rcp.f32". SPIR-V spells that
// "spirv.llvm_amdgcn_rcp_f32".
const Lowering* lowering_of(StringRef symbol) {
  const bool is_from_spirv = symbol.consume_front("spirv.");
  std::string dotted = symbol.str();
  if (is_from_spirv) std::ranges::replace(dotted, '_', '.');
  for (StringRef name = dotted;; name = name.rsplit('.').first) {
    if (const auto found = lowerings().find(name); found != lowerings().end())
      return &found->second;
    if (!name.contains('.')) return nullptr;
  }
}

[[noreturn]] void refuse_call(const CallInst& call) {
  throw Unrunnable{fmt::format("its module calls \"{}\" with arguments that gpumock does not know",
                               call.getCalledOperand()->getName().str())};
}

Value* call_by_name(Builder& b, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  return b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(
                          name.str(), FunctionType::get(result, types, false)),
                      arguments);
}

void lower_call(CallInst& call, const Lowering& lowering) {
  DeviceCall device_call(call);
  Value* result = lowering(device_call);
  if (call.use_empty()) return static_cast<void>(call.eraseFromParent());
  if (result && result->getType()->isIntegerTy() && call.getType()->isIntegerTy())
    result = device_call.b.CreateZExtOrTrunc(result, call.getType());
  if (!result || result->getType() != call.getType()) refuse_call(call);
  replace(&call, result);
}

}  // namespace

Value* DeviceCall::operator[](unsigned index) const {
  if (index >= call.arg_size()) refuse_call(call);
  return call.getArgOperand(index);
}

std::uint64_t DeviceCall::constant(unsigned index) const {
  const auto* number = dyn_cast<ConstantInt>((*this)[index]);
  if (!number) refuse_call(call);
  return number->getLimitedValue();
}

// Mangled, so that it can be no function of the program's.
Value* DeviceCall::built_in(const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  const std::string plain = name.str();
  return call_by_name(b, fmt::format("_Z{}{}.built_in", plain.size(), plain), result, arguments);
}

Value* DeviceCall::id(const char* function, unsigned axis) {
  return built_in(function, b.getInt32Ty(), b.getInt32(axis));
}

Value* DeviceCall::state(std::size_t offset) {
  return built_in("__ptx_state", b.getInt64Ty(), b.getInt64(offset));
}

void DeviceCall::repeat(function_ref<Value*()> emit) {
  Instruction* next = &*b.GetInsertPoint();
  BasicBlock* body = next->getParent()->splitBasicBlock(next);
  BasicBlock* after = body->splitBasicBlock(next);
  body->getTerminator()->eraseFromParent();
  b.SetInsertPoint(body);
  b.CreateCondBr(emit(), body, after);
  b.SetInsertPoint(after, after->begin());
}

Value* meet(Builder& b, const Point& point, Meeting who, Value* value, Value* other, Type* result) {
  SmallVector<Value*> arguments{
      b.getInt64(static_cast<int>(point.kind)), b.getInt64(static_cast<int>(who)),
      b.getInt64(static_cast<int>(point.operation)), b.getInt64(static_cast<int>(point.number)),
      b.getInt64(point.identity)};
  if (value) arguments.append({value, other});
  return call_by_name(b, "__ptx_meet", value ? result : b.getVoidTy(), arguments);
}

void lower_device_calls(llvm::Module& module) {
  std::vector<std::pair<Function*, const Lowering*>> known;
  for (Function& function : module) {
    const Lowering* lowering = lowering_of(function.getName());
    if (!lowering) continue;
    known.emplace_back(&function, lowering);
    function.deleteBody();
    function.setComdat(nullptr);
  }
  for (const auto& [function, lowering] : known) {
    for (User* user : SmallVector<User*>(function->users())) {
      if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == function)
        lower_call(*call, *lowering);
    }
  }
}

}  // namespace gpumock::engine::ir::amdgpu
