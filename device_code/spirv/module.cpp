#include "device_code/spirv/module.hpp"

#include <algorithm>
#include <map>

#include "device_code/spirv/instructions.hpp"

namespace gpumock::device_code::spirv {

std::optional<Header> read_header(std::span<const std::byte> bytes) {
  Problem problem;
  const std::vector<Word> words = to_words(bytes, problem);
  Header header;
  std::map<Id, Word> specialization_ids;
  std::map<Id, std::size_t> type_sizes;
  for (const Instruction& instruction : to_instructions(words, problem)) {
    switch (instruction.opcode()) {
      case spv::OpMemoryModel:
        header.address_bits = instruction[0] == spv::AddressingModelPhysical32 ? 32 : 64;
        break;
      case spv::OpDecorate:
        if (instruction[1] == spv::DecorationSpecId)
          specialization_ids[instruction[0]] = instruction[2];
        break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        type_sizes[instruction[0]] = instruction[1] / 8;
        break;
      case spv::OpSpecConstant:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse: {
        const auto id = specialization_ids.find(instruction[1]);
        auto& constants = header.specialization_constants;
        if (id != specialization_ids.end() &&
            std::ranges::count(constants, id->second, &SpecializationConstant::id) == 0)
          constants.push_back({id->second, std::max<std::size_t>(type_sizes[instruction[0]], 1)});
        break;
      }
      default:
        break;
    }
  }
  if (problem.found() || header.address_bits == 0) return std::nullopt;
  header.major_version = words[1] >> 16;
  header.minor_version = words[1] >> 8 & 0xff;
  return header;
}

}  // namespace gpumock::device_code::spirv
