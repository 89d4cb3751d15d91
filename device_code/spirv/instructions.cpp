#include "device_code/spirv/instructions.hpp"

#include <cstring>
#include <unordered_set>

#include "device_code/spirv/module.hpp"

namespace gpumock::device_code::spirv {
namespace {

constexpr std::size_t header_words = 5;
constexpr std::size_t bound_word = 3;

void check_result_id(const Instruction& instruction, Word bound, std::unordered_set<Id>& defined) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(static_cast<spv::Op>(instruction.opcode()), &has_result, &has_type);
  if (!has_result) return;
  const Id id = instruction[has_type ? 1 : 0];
  if (id == 0 || id >= bound) {
    instruction.reject("defines " + id_text(id) + ", but the bound is " + std::to_string(bound));
  } else if (!defined.insert(id).second) {
    instruction.reject("defines " + id_text(id) + " a second time");
  }
}

}  // namespace

std::string id_text(Id id) { return '%' + std::to_string(id); }

Word Instruction::operator[](std::size_t index) const {
  if (index < operand_count()) return words_[index + 1];
  reject("has too few operands");
  return 0;
}

std::span<const Word> Instruction::operands_from(std::size_t index) const {
  return index < operand_count() ? words_.subspan(index + 1) : std::span<const Word>{};
}

std::string Instruction::text_at(std::size_t index) const {
  std::string text;
  for (const Word word : operands_from(index)) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto letter = static_cast<char>(word >> shift);
      if (letter == '\0') return text;
      text += letter;
    }
  }
  reject("has a string with no end");
  return {};
}

void Instruction::reject(const std::string& reason) const {
  problem_->note("the instruction at word " + std::to_string(position_) + " (opcode " +
                 std::to_string(opcode()) + ") " + reason);
}

bool has_magic_number(std::span<const std::byte> bytes) {
  Word first = 0;
  if (bytes.size() < sizeof first) return false;
  std::memcpy(&first, bytes.data(), sizeof first);
  return first == spv::MagicNumber || __builtin_bswap32(first) == spv::MagicNumber;
}

std::vector<Word> to_words(std::span<const std::byte> bytes, Problem& problem) {
  if (!has_magic_number(bytes)) {
    problem.note("it does not start with the magic number 0x07230203");
  } else if (bytes.size() % sizeof(Word) != 0) {
    problem.note("its " + std::to_string(bytes.size()) + " bytes are no whole number of words");
  } else if (bytes.size() < header_words * sizeof(Word)) {
    problem.note("it ends inside its header");
  }
  if (problem.found()) return {};
  std::vector<Word> words(bytes.size() / sizeof(Word));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber) {
    for (Word& word : words) word = __builtin_bswap32(word);
  }
  if ((words[1] & 0xffff00ffU) != 0x00010000U) problem.note("its version is not 1.x");
  return words;
}

std::vector<Instruction> to_instructions(std::span<const Word> words, Problem& problem) {
  std::vector<Instruction> instructions;
  std::unordered_set<Id> defined;
  for (std::size_t position = header_words; position < words.size() && !problem.found();) {
    const std::size_t length = words[position] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - position) {
      Instruction{words.subspan(position, 1), position, problem}.reject(
          length == 0 ? "has a length of 0" : "runs past the end of the module");
      break;
    }
    instructions.emplace_back(words.subspan(position, length), position, problem);
    check_result_id(instructions.back(), words[bound_word], defined);
    position += length;
  }
  return instructions;
}

}  // namespace gpumock::device_code::spirv
