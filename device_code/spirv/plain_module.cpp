#include "device_code/spirv/plain_module.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "device_code/spirv/source_lines.hpp"

namespace gpumock::device_code::spirv {
namespace {

constexpr Word newest_translated_version = 0x00010400;
// The specification lets no module have more ids.
constexpr Word max_bound = 4'194'303;

constexpr Word strongest_semantics = Word{spv::MemorySemanticsSequentiallyConsistentMask} |
                                     spv::MemorySemanticsWorkgroupMemoryMask |
                                     spv::MemorySemanticsCrossWorkgroupMemoryMask;

// SPV_INTEL_global_variable_decorations, and its successor. Debian's headers have neither.
constexpr Word early_host_access_decoration = 6147;
constexpr Word host_access_decoration = 6188;

// All others are hints, or for hardware that the fakes are not.
constexpr Word meaningful_decorations[] = {spv::DecorationCPacked,
                                           spv::DecorationRestrict,
                                           spv::DecorationVolatile,
                                           spv::DecorationConstant,
                                           spv::DecorationSaturatedConversion,
                                           spv::DecorationFuncParamAttr,
                                           spv::DecorationFPRoundingMode,
                                           spv::DecorationLinkageAttributes,
                                           spv::DecorationAlignment};

constexpr Word meaningless_opcodes[] = {spv::OpExtension,
                                        spv::OpSourceContinued,
                                        spv::OpSourceExtension,
                                        spv::OpModuleProcessed,
                                        spv::OpMemberName,
                                        spv::OpDecorateString,
                                        spv::OpMemberDecorateString,
                                        spv::OpMemberDecorate,
                                        spv::OpDecorateId,
                                        spv::OpLoopMerge,
                                        spv::OpSelectionMerge,
                                        spv::OpLoopControlINTEL,
                                        spv::OpLifetimeStart,
                                        spv::OpLifetimeStop,
                                        spv::OpAssumeTrueKHR,
                                        spv::OpNop};

// Those that a finding can name.
bool needs_line(Word opcode) {
  return (opcode >= spv::OpLoad && opcode <= spv::OpCopyMemorySized) ||
         (opcode >= spv::OpSampledImage && opcode <= spv::OpImageWrite) ||
         (opcode >= spv::OpControlBarrier && opcode <= spv::OpAtomicXor) ||
         (opcode >= spv::OpBranch && opcode <= spv::OpUnreachable) ||
         opcode >= spv::OpGroupAsyncCopy || opcode == spv::OpFunctionCall ||
         opcode == spv::OpExtInst;
}

std::vector<Word> words_of(std::string_view text) {
  std::vector<Word> words(text.size() / sizeof(Word) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

void emit(std::vector<Word>& section, Word opcode, std::initializer_list<Word> operands,
          std::span<const Word> more = {}) {
  section.push_back(static_cast<Word>(1 + operands.size() + more.size()) << spv::WordCountShift |
                    opcode);
  section.insert(section.end(), operands);
  section.insert(section.end(), more.begin(), more.end());
}

void emit_linkage(std::vector<Word>& section, Id id, std::string_view name, Word type) {
  std::vector<Word> operands = words_of(name);
  operands.push_back(type);
  emit(section, spv::OpDecorate, {id, spv::DecorationLinkageAttributes}, operands);
}

class Rewriter {
 public:
  Rewriter(Word bound, std::span<const Specialization> values) : next_id_(bound), values_(values) {}

  PlainModule rewrite(std::span<const Instruction> instructions, Word version) {
    for (const Instruction& instruction : instructions) survey(instruction);
    for (const Instruction& instruction : instructions) {
      if (!lines_.take(instruction) &&
          std::ranges::count(meaningless_opcodes, instruction.opcode()) == 0)
        take(instruction);
    }
    PlainModule plain{.lines = std::move(lines_.lines()), .has_argument_info = has_strings_};
    plain.words = {spv::MagicNumber, std::min(version, newest_translated_version), 0, next_id_, 0};
    for (const auto* section : {&preamble_, &declarations_, &functions_})
      plain.words.insert(plain.words.end(), section->begin(), section->end());
    return plain;
  }

 private:
  void survey(const Instruction& instruction) {
    if (instruction.opcode() == spv::OpFunction) function_ids_.insert(instruction[1]);
    if (instruction.opcode() == spv::OpConstant || instruction.opcode() == spv::OpSpecConstant)
      constants_[instruction[1]] = instruction[2];
    if (instruction.opcode() != spv::OpDecorate) return;
    const Id id = instruction[0];
    const Word decoration = instruction[1];
    if (decoration == spv::DecorationBuiltIn) {
      new_names_[id] = std::string(built_in_prefix) + std::to_string(instruction[2]);
      unlinked_built_ins_.insert(id);
    } else if (decoration == early_host_access_decoration || decoration == host_access_decoration) {
      new_names_[id] = instruction.text_at(3);
    } else if (decoration == spv::DecorationSpecId) {
      for (const Specialization& value : values_) {
        if (value.id == instruction[2]) specialised_[id] = value.bits;
      }
    }
  }

  void take(const Instruction& instruction) {
    const Word opcode = instruction.opcode();
    if (opcode == spv::OpFunction) {
      section_ = &functions_;
    } else if (section_ == &preamble_ && opcode >= spv::OpTypeVoid &&
               opcode <= spv::OpTypeForwardPointer) {
      section_ = &declarations_;
    }
    if (opcode == spv::OpLabel) marked_line_.reset();
    if (section_ == &functions_ && needs_line(opcode)) mark_line();
    has_strings_ = has_strings_ || opcode == spv::OpString;
    if (!is_rewritten(instruction)) emit(*section_, opcode, {}, instruction.operands_from(0));
  }

  bool is_rewritten(const Instruction& instruction) {
    switch (instruction.opcode()) {
      case spv::OpMemoryModel:
        if (instruction[0] != spv::AddressingModelPhysical64)
          instruction.reject("asks for other addresses than 64-bit ones");
        return false;
      case spv::OpEntryPoint:
        if (instruction[0] != spv::ExecutionModelKernel) instruction.reject("declares a shader");
        if (!function_ids_.contains(instruction[1]))
          instruction.reject("declares a kernel that has no body");
        return false;
      case spv::OpExecutionModeId:
        spell_out_sizes(instruction);
        return true;
      case spv::OpControlBarrier:
      case spv::OpMemoryBarrier:
        return is_strengthened(instruction);
      case spv::OpSource:
        emit(preamble_, spv::OpSource, {spv::SourceLanguageOpenCL_C, 200'000});
        return true;
      case spv::OpName:
        if (!new_names_.contains(instruction[0])) return false;
        emit(preamble_, spv::OpName, {instruction[0]}, words_of(new_names_[instruction[0]]));
        return true;
      case spv::OpDecorate:
        return is_rewritten_decoration(instruction);
      case spv::OpSpecConstant:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
        specialise(instruction);
        return true;
      default:
        return false;
    }
  }

  bool is_rewritten_decoration(const Instruction& instruction) {
    const Id id = instruction[0];
    if (unlinked_built_ins_.erase(id) != 0)
      emit_linkage(preamble_, id, new_names_[id], spv::LinkageTypeImport);
    if (instruction[1] == spv::DecorationLinkageAttributes && new_names_.contains(id)) {
      if (!new_names_[id].starts_with(built_in_prefix))
        emit_linkage(preamble_, id, new_names_[id], instruction[instruction.operand_count() - 1]);
      return true;
    }
    return std::ranges::count(meaningful_decorations, instruction[1]) == 0;
  }

  // The translator takes only literals. The other modes that have ids are hints.
  void spell_out_sizes(const Instruction& mode) {
    if (mode[1] != spv::ExecutionModeLocalSizeId && mode[1] != spv::ExecutionModeLocalSizeHintId)
      return;
    const auto size = [&](std::size_t operand) {
      if (!constants_.contains(mode[operand]))
        mode.reject("names " + id_text(mode[operand]) + ", which is no plain constant");
      const auto given = specialised_.find(mode[operand]);
      return given != specialised_.end() ? static_cast<Word>(given->second)
                                         : constants_[mode[operand]];
    };
    const Word literal = mode[1] == spv::ExecutionModeLocalSizeId ? spv::ExecutionModeLocalSize
                                                                  : spv::ExecutionModeLocalSizeHint;
    emit(preamble_, spv::OpExecutionMode, {mode[0], literal, size(2), size(3), size(4)});
  }

  // Unoptimised code computes the scope and the semantics, where the translator needs constants.
  bool is_strengthened(const Instruction& barrier) {
    if (std::ranges::all_of(barrier.operands_from(0),
                            [&](Id id) { return constants_.contains(id); }))
      return false;
    std::vector<Word> operands;
    if (barrier.opcode() == spv::OpControlBarrier) operands.push_back(barrier[0]);
    operands.push_back(new_constant(spv::ScopeCrossDevice));
    operands.push_back(new_constant(strongest_semantics));
    emit(*section_, barrier.opcode(), {}, operands);
    return true;
  }

  void specialise(const Instruction& constant) {
    const auto given = specialised_.find(constant[1]);
    if (constant.opcode() != spv::OpSpecConstant) {
      const bool is_true = given != specialised_.end()
                               ? given->second != 0
                               : constant.opcode() == spv::OpSpecConstantTrue;
      return emit(*section_, is_true ? spv::OpConstantTrue : spv::OpConstantFalse,
                  {constant[0], constant[1]});
    }
    std::vector<Word> value(constant.operands_from(2).begin(), constant.operands_from(2).end());
    for (std::size_t word = 0;
         given != specialised_.end() && word < std::min<std::size_t>(value.size(), 2); ++word)
      value[word] = static_cast<Word>(given->second >> (32 * word));
    emit(*section_, spv::OpConstant, {constant[0], constant[1]}, value);
  }

  // The translator does not mind that a module has a type twice.
  Id word_type() {
    if (word_type_ == 0) emit(declarations_, spv::OpTypeInt, {word_type_ = next_id_++, 32, 0});
    return word_type_;
  }

  Id new_constant(Word value) {
    const Id id = next_id_++;
    emit(declarations_, spv::OpConstant, {word_type(), id, value});
    return id;
  }

  void declare_line_function() {
    void_type_ = next_id_++;
    line_function_ = next_id_++;
    const Id function_type = next_id_++;
    emit_linkage(preamble_, line_function_, line_function, spv::LinkageTypeImport);
    emit(declarations_, spv::OpTypeVoid, {void_type_});
    emit(declarations_, spv::OpTypeFunction, {function_type, void_type_, word_type()});
    std::vector<Word> declaration;
    emit(declaration, spv::OpFunction, {void_type_, line_function_, 0, function_type});
    emit(declaration, spv::OpFunctionParameter, {word_type(), next_id_++});
    emit(declaration, spv::OpFunctionEnd, {});
    functions_.insert(functions_.begin(), declaration.begin(), declaration.end());
  }

  void mark_line() {
    const std::optional<std::size_t> line = lines_.current();
    if (!line || std::exchange(marked_line_, line) == line) return;
    if (line_function_ == 0) declare_line_function();
    if (*line == line_constants_.size()) line_constants_.push_back(new_constant(*line));
    emit(functions_, spv::OpFunctionCall,
         {void_type_, next_id_++, line_function_, line_constants_[*line]});
  }

  Id next_id_;
  std::span<const Specialization> values_;
  std::map<Id, std::uint64_t> specialised_;
  std::map<Id, Word> constants_;
  std::set<Id> function_ids_;
  std::map<Id, std::string> new_names_;
  std::set<Id> unlinked_built_ins_;
  bool has_strings_ = false;

  std::vector<Word> preamble_;
  std::vector<Word> declarations_;
  std::vector<Word> functions_;
  std::vector<Word>* section_ = &preamble_;

  SourceLines lines_;
  std::optional<std::size_t> marked_line_;
  std::vector<Id> line_constants_;
  Id void_type_ = 0;
  Id word_type_ = 0;
  Id line_function_ = 0;
};

}  // namespace

PlainModule make_plain(std::span<const std::byte> bytes, std::span<const Specialization> values) {
  Problem problem;
  const std::vector<Word> words = to_words(bytes, problem);
  const std::vector<Instruction> instructions = to_instructions(words, problem);
  const auto count = [&](Word opcode) {
    return std::ranges::count(instructions, opcode, &Instruction::opcode);
  };
  if (!problem.found() && words[3] > max_bound)
    problem.note("its bound is past the specification's limit");
  if (count(spv::OpMemoryModel) == 0) problem.note("it declares no memory model");
  if (count(spv::OpFunction) != count(spv::OpFunctionEnd))
    problem.note("it ends inside a function");
  if (problem.found()) return {problem.message()};
  PlainModule plain = Rewriter(words[3], values).rewrite(instructions, words[1]);
  plain.problem = problem.message();
  return plain;
}

}  // namespace gpumock::device_code::spirv
