// Branches and calls.
#include "engine/llvm/ptx/driver_functions.hpp"
#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

// For what follows an instruction that does not go on to the next.
void start_new_block(Step& step) {
  step.b.SetInsertPoint(BasicBlock::Create(step.b.getContext(), "", &step.names.function));
}

const Named& named_as(Step& step, StringRef name, Named::Kind kind) {
  const Named* named = step.names.find(name, step.block());
  step.require(named && named->kind == kind);
  return *named;
}

BasicBlock* label_named(Step& step, StringRef name) {
  return cast<BasicBlock>(named_as(step, name, Named::Kind::label).value);
}

BasicBlock* make_trap(Step& step) {
  BasicBlock* block = BasicBlock::Create(step.b.getContext(), "", &step.names.function);
  Builder(block).CreateUnreachable()->setDebugLoc(step.b.getCurrentDebugLocation());
  return block;
}

void branch_by_index(Step& step) {
  step.ignore(".idx .uni");
  SwitchInst* choice = step.b.CreateSwitch(step.read_word(0), make_trap(step));
  for (const std::string& target : *named_as(step, step[1].name, Named::Kind::targets).targets)
    choice->addCase(step.b.getInt32(choice->getNumCases()), label_named(step, target));
  start_new_block(step);
}

class Call {
 public:
  explicit Call(Step& step) : step_(step), b_(step.b) {}

  void translate() {
    step_.ignore(".uni");
    std::size_t next = 0;
    const auto take_list = [&] {
      return next < step_.size() && step_[next].kind == Operand::Kind::list
                 ? step_[next++].parts
                 : std::vector<Operand>();
    };
    results_ = take_list();
    const Operand& callee = step_[next++];
    arguments_ = take_list();
    // A prototype or a list of targets says no more than the arguments do.
    if (next < step_.size()) step_[next];
    const Named* named = step_.names.find(callee.name, step_.block());
    step_.require(named != nullptr);
    if (named->kind != Named::Kind::function)
      return call_through(step_.read(callee, b_.getInt64Ty()));
    const syntax::Definition& definition = resolved(*named->definition);
    if (definition.function.blocks.empty()) return call_driver(definition.symbol->name);
    step_.require(suits(definition.function));
    call_directly(definition);
  }

 private:
  // An alias has no body, and uses only what it stands for.
  const syntax::Definition& resolved(const syntax::Definition& definition) const {
    const bool is_alias = definition.function.blocks.empty() && definition.uses.size() == 1;
    return is_alias ? step_.names.globals.definitions[definition.uses[0]] : definition;
  }

  const Named* variable_in(const Operand& operand) const {
    const Named* named = operand.kind == Operand::Kind::name
                             ? step_.names.find(operand.name, step_.block())
                             : nullptr;
    return named && named->space == StateSpace::parameter ? named : nullptr;
  }

  bool suits(const syntax::Function& callee) const {
    const auto has_room = [&](const Operand& operand, const syntax::Declaration& parameter) {
      const std::size_t size = parameter.declarator.storage.size;
      const Named* variable = variable_in(operand);
      return variable ? variable->size >= size && (size == 0 || variable->size < size + sizeof(int))
                      : size > 0 && size <= 16;
    };
    return std::ranges::equal(results_, callee.results, has_room) &&
           std::ranges::equal(arguments_, callee.parameters, has_room);
  }

  void call_directly(const syntax::Definition& definition) {
    const syntax::Function& callee = definition.function;
    const auto type_of = [&](const syntax::Declaration& parameter) {
      return b_.getIntNTy(
          parameter.specifiers.type == ".pred" ? 1 : 8 * parameter.declarator.storage.size);
    };
    SmallVector<Value*> pointers{step_.names.clock};
    const auto pass = [&](const Operand& operand, const syntax::Declaration& parameter) {
      const Named* variable = variable_in(operand);
      return pointers.emplace_back(variable ? variable->value
                                            : step_.names.make_variable(type_of(parameter)));
    };
    for (const auto& [operand, parameter] : zip(results_, callee.results)) pass(operand, parameter);
    for (const auto& [operand, parameter] : zip(arguments_, callee.parameters)) {
      Value* place = pass(operand, parameter);
      if (!variable_in(operand)) b_.CreateStore(step_.read(operand, type_of(parameter)), place);
    }
    const Globals& globals = step_.names.globals;
    b_.CreateCall(cast<Function>(globals.values[&definition - globals.definitions.data()]),
                  pointers);
    for (std::size_t index = 0; index < results_.size(); ++index) {
      if (!variable_in(results_[index]))
        step_.write(results_[index],
                    b_.CreateLoad(type_of(callee.results[index]), pointers[1 + index]));
    }
  }

  // It can be any function of the module whose address is taken, and that has such parameters.
  void call_through(Value* address) {
    SwitchInst* choice = b_.CreateSwitch(address, make_trap(step_));
    BasicBlock* after = BasicBlock::Create(b_.getContext(), "", &step_.names.function);
    for (const syntax::Definition& candidate : step_.names.globals.definitions.subspan(1)) {
      const syntax::Definition& target = resolved(candidate);
      if (candidate.address == 0 || target.function.blocks.empty() || !suits(target.function))
        continue;
      start_new_block(step_);
      choice->addCase(b_.getInt64(candidate.address), b_.GetInsertBlock());
      call_directly(target);
      b_.CreateBr(after);
    }
    b_.SetInsertPoint(after);
  }

  void call_driver(const std::string& name) {
    std::size_t next = 0;
    Value* result = call_driver_function(step_, name, [&](unsigned bits) {
      step_.require(next < arguments_.size());
      const Operand& operand = arguments_[next++];
      const Named* variable = variable_in(operand);
      return variable ? b_.CreateAlignedLoad(b_.getIntNTy(bits), variable->value, Align(1))
                      : step_.read(operand, b_.getIntNTy(bits));
    });
    if (results_.empty()) return;
    step_.require(!result->getType()->isVoidTy());
    if (const Named* variable = variable_in(results_[0])) {
      b_.CreateStore(result, variable->value);
    } else {
      step_.write(results_[0], result);
    }
  }

  Step& step_;
  Builder& b_;
  std::vector<Operand> results_;
  std::vector<Operand> arguments_;
};

}  // namespace

void add_control_flow(Translations& all) {
  all["bra"] = [](Step& step) {
    step.ignore(".uni");
    step.b.CreateBr(label_named(step, step[0].name));
    start_new_block(step);
  };
  all["brx"] = branch_by_index;
  all["call"] = [](Step& step) { Call(step).translate(); };
  all["ret"] = [](Step& step) {
    step.ignore(".uni");
    step.b.CreateRetVoid();
    start_new_block(step);
  };
  all["exit"] = [](Step& step) {
    step.call("__ptx_exit", step.b.getVoidTy());
    step.b.CreateRetVoid();
    start_new_block(step);
  };
  all["trap"] = all["brkpt"] = [](Step& step) {
    step.b.CreateUnreachable();
    start_new_block(step);
  };
}

}  // namespace gpumock::engine::ir::ptx
