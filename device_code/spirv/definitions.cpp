#include "device_code/spirv/definitions.hpp"

#include <algorithm>

namespace gpumock::device_code::spirv {
namespace {

// Leaves out the literals of the common instructions, which could pass for a variable's id.
std::span<const Id> id_operands(const Instruction& instruction) {
  const auto leading = [&](std::size_t count) {
    return instruction.operands_from(0).first(std::min(count, instruction.operand_count()));
  };
  switch (instruction.opcode()) {
    case spv::OpLine:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge:
    case spv::OpSwitch:
    case spv::OpBranchConditional:
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop:
    case spv::OpCompositeExtract:
    case spv::OpVectorShuffle:
      return {};
    case spv::OpStore:
    case spv::OpCopyMemory:
    case spv::OpCopyMemorySized:
      return leading(2);
    case spv::OpLoad:
    case spv::OpCompositeInsert:
      return leading(3);
    case spv::OpVariable:
      return instruction.operands_from(3);
    case spv::OpExtInst:
      return instruction.operands_from(4);
    default:
      return instruction.operands_from(0);
  }
}

}  // namespace

void Definitions::note_uses(Definition& user, std::span<const Id> operands) const {
  for (const Id id : operands) {
    const auto found = definitions_.find(id);
    if (found != definitions_.end() && found->second.kind != Definition::Kind::function) {
      user.uses.insert(id);
    }
  }
}

void Definitions::take_in_function(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case spv::OpFunction:
      return instruction.reject("starts a function inside another");
    case spv::OpFunctionEnd:
      function_ = nullptr;
      break;
    case spv::OpFunctionParameter:
      if (function_->has_body) instruction.reject("declares a parameter inside a function's body");
      function_->parameters.push_back({instruction[1], instruction[0]});
      break;
    case spv::OpLabel:
      function_->has_body = true;
      break;
    case spv::OpFunctionCall:
      function_->uses.insert(instruction[2]);
      [[fallthrough]];
    default:
      note_uses(*function_, id_operands(instruction));
  }
}

void Definitions::take(const Instruction& instruction) {
  if (function_) return take_in_function(instruction);
  switch (instruction.opcode()) {
    case spv::OpFunction:
      function_ = &definitions_[instruction[1]];
      break;
    case spv::OpVariable: {
      Definition variable{.kind = Definition::Kind::variable, .type = instruction[0]};
      if (instruction.operand_count() > 3) variable.initializer = instruction[3];
      note_uses(variable, instruction.operands_from(3));
      definitions_[instruction[1]] = std::move(variable);
      break;
    }
    case spv::OpSpecConstantOp: {
      Definition expression{.kind = Definition::Kind::expression};
      note_uses(expression, instruction.operands_from(3));
      definitions_[instruction[1]] = std::move(expression);
      break;
    }
    case spv::OpFunctionEnd:
    case spv::OpFunctionParameter:
    case spv::OpLabel:
      return instruction.reject("belongs inside a function");
    default:
      break;
  }
}

void Definitions::check_completeness() const {
  if (function_) problem_.note("it ends inside a function");
  for (const auto& [id, definition] : definitions_) {
    for (const Id used : definition.uses) {
      if (definitions_.contains(used)) continue;
      return problem_.note(id_text(id) + " calls " + id_text(used) + ", which is no function");
    }
  }
}

std::set<Id> Definitions::reached_from(Id id) const {
  std::set<Id> reached{id};
  std::vector<Id> pending{id};
  while (!pending.empty()) {
    const Definition& user = definitions_.at(pending.back());
    pending.pop_back();
    for (const Id used : user.uses) {
      if (reached.insert(used).second) pending.push_back(used);
    }
  }
  return reached;
}

}  // namespace gpumock::device_code::spirv
