// Makes one function of a kernel and all that it calls.
#include <fmt/core.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "core/support/text.hpp"
#include "device_code/spirv/plain_module.hpp"
#include "engine/llvm/built_ins.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

constexpr std::size_t max_kernel_instructions = 2'000'000;
constexpr std::size_t least_variable_alignment = 16;
constexpr std::size_t dynamic_variable_alignment = 1024;

std::string readable(const GlobalValue& symbol) {
  return core::demangled(symbol.getName().str().c_str());
}

class Callees {
 public:
  // Readies it and all that it calls. Returns how many instructions they make together.
  std::size_t prepare(Function& function) {
    if (const auto [entry, is_new] = sizes_.try_emplace(&function, 0); !is_new) {
      if (entry->second == 0)
        throw Unrunnable{
            fmt::format("\"{}\" calls itself, which its language forbids", readable(function))};
      return entry->second;
    }
    if (Error error = function.materialize())
      throw Unrunnable{"its code is damaged: " + toString(std::move(error))};
    EliminateUnreachableBlocks(function);
    define_behaviour(function);
    promote_scalars(function);
    narrow_to_components(function);
    std::size_t size = function.getInstructionCount();
    for (CallInst* call : all_of_type<CallInst>(function)) {
      if (call->isInlineAsm()) throw Unrunnable{"it has inline assembly"};
      auto* callee = dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases());
      if (!callee) throw Unrunnable{"it calls through a function pointer"};
      if (callee->isDeclaration() || is_failed_assertion(callee->getName())) continue;
      if (callee->getFunctionType() != call->getFunctionType())
        throw Unrunnable{fmt::format("it calls \"{}\" with other types than that is defined with",
                                     readable(*callee))};
      call->setCalledFunction(callee);
      size += prepare(*callee);
      if (size > max_kernel_instructions)
        throw Unrunnable{"it has more than 2,000,000 instructions, counting those of each call"};
    }
    return sizes_[&function] = size;
  }

 private:
  static void promote_scalars(Function& function) {
    std::vector<AllocaInst*> variables = all_of_type<AllocaInst>(function);
    std::erase_if(variables, [](const AllocaInst* variable) {
      return !variable->isStaticAlloca() || !isAllocaPromotable(variable);
    });
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    replace_undefined_values(function);
  }

  std::map<const Function*, std::size_t> sizes_;
};

std::size_t append_aligned(std::size_t& total, std::size_t size, std::size_t alignment) {
  const std::size_t offset = alignTo(total, alignment);
  total = offset + size;
  return offset;
}

Value* object_address(KernelFunction& kernel, Builder& b, std::uint32_t number, Type* type) {
  return b.CreatePointerBitCastOrAddrSpaceCast(
      b.CreateCall(&kernel.marker(Marker::object), b.getInt32(number)), type);
}

Value* read_parameter(KernelFunction& kernel, Builder& b, const Argument& parameter) {
  const device_code::Parameter& declared =
      kernel.request.signature->parameters[parameter.getArgNo()];
  const MemoryObject& slot = kernel.plan.objects[parameter.getArgNo() + 1];
  if (declared.points_to_device_memory() ||
      declared.kind == device_code::ParameterKind::local_pointer)
    return object_address(kernel, b, parameter.getArgNo() + 1, parameter.getType());
  Value* arguments = kernel.load_state(b, b.getPtrTy(), offsetof(abi::State, arguments));
  if (!parameter.hasByValAttr())
    return kernel.load_constant(b, parameter.getType(), arguments, slot.offset);
  AllocaInst* copy = b.CreateAlloca(parameter.getParamByValType(), nullptr, declared.name);
  Value* source = b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), arguments, slot.offset);
  b.CreateMemCpy(copy, Align(1), source, Align(1), slot.size)
      ->setMetadata(LLVMContext::MD_tbaa, kernel.any_kernel_data());
  return b.CreatePointerBitCastOrAddrSpaceCast(copy, parameter.getType());
}

CallInst* call_kernel(KernelFunction& kernel, Function& source) {
  Plan& plan = kernel.plan;
  for (const device_code::Parameter& parameter : kernel.request.signature->parameters) {
    plan.objects.push_back({parameter.name,
                            append_aligned(plan.argument_bytes, parameter.size, sizeof(void*)),
                            parameter.size});
    plan.needs_groups =
        plan.needs_groups || parameter.kind == device_code::ParameterKind::local_pointer;
  }
  Builder b(source.getContext());
  kernel.function = &kernel.make_function("gpumock.step", b.getInt32Ty(), 1);
  kernel.function->addFnAttr(Attribute::NullPointerIsValid);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", kernel.function));
  std::vector<Value*> arguments;
  for (Argument& parameter : source.args()) {
    arguments.push_back(read_parameter(kernel, b, parameter));
    // It has its copy.
    parameter.removeAttr(Attribute::ByVal);
  }
  CallInst* call = b.CreateCall(&source, arguments);
  b.CreateRet(b.getInt32(abi::end_point));
  return call;
}

void inline_everything(CallInst* first) {
  for (std::vector<CallBase*> calls{first}; !calls.empty();) {
    CallBase* call = calls.back();
    calls.pop_back();
    const Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || is_failed_assertion(callee->getName())) continue;
    InlineFunctionInfo info;
    if (const InlineResult result = InlineFunction(*call, info, nullptr, /*InsertLifetime=*/false);
        !result.isSuccess())
      throw Unrunnable{fmt::format("\"{}\" cannot be inlined: {}", readable(*callee),
                                   result.getFailureReason())};
    calls.insert(calls.end(), info.InlinedCallSites.begin(), info.InlinedCallSites.end());
  }
}

// What names a variable becomes instructions at the function's start, since addresses differ
// between launches.
class VariableAddresses {
 public:
  explicit VariableAddresses(KernelFunction& kernel)
      : kernel_(kernel), b_(&*kernel.function->getEntryBlock().getFirstInsertionPt()) {
    for (const std::string& name : kernel.request.variables) {
      GlobalVariable* variable = kernel.module.getNamedGlobal(name);
      if (!variable || variable->isDeclaration()) throw Unrunnable{"its code is damaged"};
      numbers_[variable] = kernel.plan.objects.size();
      if (variable->isConstant() &&
          (variable->hasLocalLinkage() || variable->getAddressSpace() == constant_address_space))
        kernel.constant_objects[kernel.plan.objects.size()] = variable->getInitializer();
      kernel.plan.objects.push_back({name, 0, size_of(*variable)});
    }
    b_.SetCurrentDebugLocation({});
  }

  // The launch gives its size, so it must lie behind all others.
  void place_dynamic_variable() {
    Plan& plan = kernel_.plan;
    for (MemoryObject& object : drop_begin(plan.objects, kernel_.first_local_variable())) {
      if (object.size != 0) continue;
      object.offset = alignTo(plan.local_bytes, dynamic_variable_alignment);
      plan.local_bytes = object.offset + abi::variable_gap_bytes;
    }
  }

  Value* value_of(Constant* constant) {
    if (isa<ConstantData>(constant)) return constant;
    if (const auto known = values_.find(constant); known != values_.end()) return known->second;
    Value* value = compute(constant);
    return values_[constant] = value;
  }

 private:
  std::size_t size_of(const GlobalVariable& variable) const {
    return kernel_.module.getDataLayout().getTypeAllocSize(variable.getValueType());
  }

  Value* compute(Constant* constant) {
    if (auto* variable = dyn_cast<GlobalVariable>(constant)) return address_of(*variable);
    if (auto* symbol = dyn_cast<GlobalValue>(constant))
      throw Unrunnable{fmt::format("it takes the address of \"{}\"", readable(*symbol))};
    if (auto* expression = dyn_cast<ConstantExpr>(constant)) {
      Instruction* instruction = expression->getAsInstruction();
      for (Use& operand : instruction->operands()) operand = value_of(cast<Constant>(operand));
      instruction->dropPoisonGeneratingFlags();
      return b_.Insert(instruction);
    }
    Value* whole = Constant::getNullValue(constant->getType());
    for (const Use& part : constant->operands()) {
      Value* value = value_of(cast<Constant>(part));
      whole = whole->getType()->isVectorTy()
                  ? b_.CreateInsertElement(whole, value, part.getOperandNo())
                  : b_.CreateInsertValue(whole, value, part.getOperandNo());
    }
    return whole;
  }

  Value* address_of(GlobalVariable& variable) {
    if (StringRef name = variable.getName();
        name.consume_front(device_code::spirv::built_in_prefix)) {
      AllocaInst* copy = b_.CreateAlloca(variable.getValueType());
      b_.CreateStore(built_in_variable(kernel_, b_, name, variable.getValueType()), copy);
      return b_.CreatePointerBitCastOrAddrSpaceCast(copy, variable.getType());
    }
    Plan& plan = kernel_.plan;
    if (variable.getAddressSpace() == local_address_space) {
      const std::size_t size = size_of(variable);
      const std::size_t alignment =
          std::max<std::size_t>(least_variable_alignment, variable.getAlign().valueOrOne().value());
      numbers_[&variable] = plan.objects.size();
      // clang puts the kernel's name first.
      const auto [first, second] = variable.getName().split('.');
      plan.objects.push_back(
          {(second.empty() ? first : second.split('.').first).str(),
           append_aligned(plan.local_bytes, size + abi::variable_gap_bytes, alignment), size});
      plan.needs_groups = true;
    }
    if (!numbers_.contains(&variable))
      throw Unrunnable{fmt::format("\"{}\" is never defined", readable(variable))};
    return object_address(kernel_, b_, numbers_[&variable], variable.getType());
  }

  KernelFunction& kernel_;
  Builder b_;
  std::map<const GlobalVariable*, std::uint32_t> numbers_;
  std::map<const Constant*, Value*> values_;
};

void resolve_variables(KernelFunction& kernel) {
  const std::vector<Instruction*> all = all_of_type<Instruction>(*kernel.function);
  VariableAddresses addresses(kernel);
  for (Instruction* instruction : all) {
    const auto* call = dyn_cast<CallInst>(instruction);
    for (Use& operand : instruction->operands()) {
      auto* constant = dyn_cast<Constant>(operand);
      if (constant && !(call && call->isCallee(&operand))) operand = addresses.value_of(constant);
    }
    if (isa<InvokeInst, CallBrInst, IndirectBrInst, VAArgInst>(instruction))
      throw Unrunnable{fmt::format("it has the instruction \"{}\"", instruction->getOpcodeName())};
    if (!isa<UnreachableInst>(instruction)) continue;
    Builder b(instruction);
    kernel.stop(b, Site::Kind::trap);
    b.CreateRet(b.getInt32(abi::end_point));
    instruction->eraseFromParent();
  }
  addresses.place_dynamic_variable();
}

}  // namespace

void gather_kernel(KernelFunction& kernel) {
  Function* source = kernel.module.getFunction(kernel.request.signature->name);
  if (!source || source->isDeclaration() ||
      source->arg_size() != kernel.request.signature->parameters.size())
    throw Unrunnable{"its code is damaged"};
  Callees().prepare(*source);
  inline_everything(call_kernel(kernel, *source));
  for (Function& other : kernel.module) {
    if (&other == kernel.function || other.isDeclaration()) continue;
    other.deleteBody();
    other.setComdat(nullptr);
  }
  resolve_variables(kernel);
}

}  // namespace gpumock::engine::ir
