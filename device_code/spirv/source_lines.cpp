#include "device_code/spirv/source_lines.hpp"

namespace gpumock::device_code::spirv {
namespace {

// The numbers of the extended instructions, which the sets agree on.
constexpr Word debug_function = 20;
constexpr Word debug_lexical_block = 21;
constexpr Word debug_block_discriminator = 22;
constexpr Word debug_scope = 23;
constexpr Word debug_no_scope = 24;
constexpr Word debug_inlined_at = 25;
constexpr Word debug_source = 35;
constexpr Word debug_line = 103;
constexpr Word debug_no_line = 104;

// OpExtInst has a type, a result, a set and a number before its own operands.
constexpr std::size_t first_operand = 4;
// Damage may make a circle of scopes.
constexpr std::size_t max_scope_depth = 64;

Word extended_number(const Instruction* instruction) {
  return instruction && instruction->opcode() == spv::OpExtInst ? (*instruction)[3] : 0;
}

Word optional_operand(const Instruction& instruction, std::size_t index) {
  return first_operand + index < instruction.operand_count() ? instruction[first_operand + index]
                                                             : 0;
}

}  // namespace

bool SourceLines::take(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case spv::OpExtInstImport: {
      const std::string name = instruction.text_at(1);
      if (name.starts_with("NonSemantic.Shader.DebugInfo")) {
        sets_[instruction[0]] = Set::constant_numbers;
      } else if (name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug") {
        sets_[instruction[0]] = Set::literal_numbers;
      } else if (name.starts_with("NonSemantic.")) {
        sets_[instruction[0]] = Set::other_non_semantic;
      }
      return sets_.contains(instruction[0]);
    }
    case spv::OpExtInst: {
      const auto set = sets_.find(instruction[2]);
      if (set != sets_.end()) take_extended(instruction, set->second);
      return set != sets_.end();
    }
    case spv::OpString:
      definitions_.emplace(instruction[0], instruction);
      return !instruction.text_at(1).starts_with("kernel_arg_type");
    case spv::OpConstant:
      definitions_.emplace(instruction[1], instruction);
      return false;
    case spv::OpLine:
      file_ = instruction[0];
      line_ = instruction[1];
      return true;
    case spv::OpNoLine:
      line_ = 0;
      return true;
    case spv::OpFunctionEnd:
      line_ = scope_ = inlined_at_ = 0;
      return false;
    default:
      return false;
  }
}

void SourceLines::take_extended(const Instruction& instruction, Set set) {
  if (set == Set::other_non_semantic) return;
  const Word number = instruction[3];
  if (number == debug_scope || number == debug_no_scope) {
    scope_ = optional_operand(instruction, 0);
    inlined_at_ = optional_operand(instruction, 1);
  } else if (number == debug_line || number == debug_no_line) {
    file_ = optional_operand(instruction, 0);
    line_ = number_in(instruction, 1);
  } else {
    definitions_.emplace(instruction[1], instruction);
  }
}

const Instruction* SourceLines::definition_of(Id id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : &found->second;
}

std::string SourceLines::string_of(Id id) const {
  const Instruction* string = definition_of(id);
  return string && string->opcode() == spv::OpString ? string->text_at(1) : "";
}

std::string SourceLines::file_of(Id source) const {
  const Instruction* definition = definition_of(source);
  return string_of(extended_number(definition) == debug_source ? optional_operand(*definition, 0)
                                                               : source);
}

Word SourceLines::number_in(const Instruction& instruction, std::size_t operand) const {
  const Word word = optional_operand(instruction, operand);
  if (sets_.at(instruction[2]) == Set::literal_numbers) return word;
  const Instruction* constant = definition_of(word);
  return constant && constant->opcode() == spv::OpConstant ? (*constant)[2] : 0;
}

SourceLine SourceLines::line_in(Id scope, Word line) const {
  SourceLine place{.line = line};
  for (std::size_t depth = 0; depth < max_scope_depth; ++depth) {
    const Instruction* definition = definition_of(scope);
    const Word number = extended_number(definition);
    if (number != debug_function && number != debug_lexical_block &&
        number != debug_block_discriminator)
      break;
    if (place.file.empty())
      place.file = file_of(optional_operand(*definition, number == debug_function ? 2 : 0));
    if (number == debug_function) {
      place.function = string_of(optional_operand(*definition, 0));
      // DPC++ gives a kernel the symbol of a type's name, which the launch can spell better.
      if (place.function.starts_with("_ZTS")) place.function.clear();
      break;
    }
    scope = optional_operand(*definition, number == debug_lexical_block ? 3 : 2);
  }
  return place;
}

std::optional<std::size_t> SourceLines::current() {
  if (line_ == 0) return std::nullopt;
  const auto [entry, is_new] =
      indices_.try_emplace({file_, line_, scope_, inlined_at_}, lines_.size());
  if (!is_new) return entry->second;
  InlinedLines& stack = lines_.emplace_back(1, line_in(scope_, line_));
  if (std::string file = file_of(file_); !file.empty()) stack[0].file = std::move(file);
  for (const Instruction* call = definition_of(inlined_at_);
       extended_number(call) == debug_inlined_at && stack.size() < max_scope_depth;) {
    // NonSemantic.Shader.DebugInfo.200 has a column after the line.
    const std::size_t scope =
        extended_number(definition_of(optional_operand(*call, 1))) == 0 ? 2 : 1;
    stack.push_back(line_in(optional_operand(*call, scope), number_in(*call, 0)));
    call = definition_of(optional_operand(*call, scope + 1));
  }
  return entry->second;
}

}  // namespace gpumock::device_code::spirv
