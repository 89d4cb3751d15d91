// Follows where in the source a module says that its instructions come from.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "device_code/spirv/instructions.hpp"
#include "device_code/spirv/plain_module.hpp"

namespace gpumock::device_code::spirv {

// It reads OpLine, OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
class SourceLines {
 public:
  // For each instruction in turn. Returns whether it says nothing but where others come from.
  bool take(const Instruction& instruction);
  // Of what follows, as an index into lines(); nothing if that is not known.
  std::optional<std::size_t> current();
  std::vector<InlinedLines>& lines() { return lines_; }

 private:
  enum class Set : std::uint8_t { other_non_semantic, literal_numbers, constant_numbers };

  void take_extended(const Instruction& instruction, Set set);
  const Instruction* definition_of(Id id) const;
  std::string string_of(Id id) const;
  std::string file_of(Id source) const;
  Word number_in(const Instruction& instruction, std::size_t operand) const;
  SourceLine line_in(Id scope, Word line) const;

  std::map<Id, Set> sets_;
  std::unordered_map<Id, Instruction> definitions_;
  Id file_ = 0;
  Word line_ = 0;
  Id scope_ = 0;
  Id inlined_at_ = 0;
  std::map<std::array<Word, 4>, std::size_t> indices_;
  std::vector<InlinedLines> lines_;
};

}  // namespace gpumock::device_code::spirv
