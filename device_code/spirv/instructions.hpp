// SPIR-V's binary form: a header, and instructions made of 32-bit words.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpumock::device_code::spirv {

using Word = std::uint32_t;
using Id = Word;

// Keeps the first thing found wrong, so that reading can go on harmlessly until its loop looks.
class Problem {
 public:
  void note(std::string message) {
    if (message_.empty()) message_ = std::move(message);
  }
  bool found() const { return !message_.empty(); }
  const std::string& message() const { return message_; }

 private:
  std::string message_;
};

// "%7", as the disassembler writes it.
std::string id_text(Id id);

// A view of one instruction. Asking for an operand that it lacks is a problem, and gives zero.
class Instruction {
 public:
  Instruction(std::span<const Word> words, std::size_t position, Problem& problem)
      : words_(words), position_(position), problem_(&problem) {}

  // A plain number, since a module may use opcodes that are newer than the headers.
  Word opcode() const { return words_[0] & spv::OpCodeMask; }
  std::size_t operand_count() const { return words_.size() - 1; }
  Word operator[](std::size_t index) const;
  std::span<const Word> operands_from(std::size_t index) const;
  std::string text_at(std::size_t index) const;
  void reject(const std::string& reason) const;

 private:
  std::span<const Word> words_;
  std::size_t position_;
  Problem* problem_;
};

// The words of a module with a sound header, in the host's byte order.
std::vector<Word> to_words(std::span<const std::byte> bytes, Problem& problem);
// Also checks that each result id is within the bound and defined once.
std::vector<Instruction> to_instructions(std::span<const Word> words, Problem& problem);

}  // namespace gpumock::device_code::spirv
