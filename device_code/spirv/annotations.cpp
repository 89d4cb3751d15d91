#include "device_code/spirv/annotations.hpp"

namespace gpumock::device_code::spirv {
namespace {

// SPV_INTEL_global_variable_decorations, and its successor. Debian's headers have neither.
constexpr Word early_host_access_decoration = 6147;
constexpr Word host_access_decoration = 6188;

void decorate(Annotation& target, const Instruction& decoration) {
  switch (decoration[1]) {
    case spv::DecorationLinkageAttributes:
      target.link_name = decoration.text_at(2);
      target.linkage = decoration[2 + target.link_name.size() / sizeof(Word) + 1];
      break;
    case early_host_access_decoration:
    case host_access_decoration:
      target.host_name = decoration.text_at(3);
      break;
    case spv::DecorationSpecId:
      target.specialization_id = decoration[2];
      break;
    case spv::DecorationFuncParamAttr:
      target.is_by_value |= decoration[2] == spv::FunctionParameterAttributeByVal;
      target.is_const |= decoration[2] == spv::FunctionParameterAttributeNoWrite;
      target.is_restrict |= decoration[2] == spv::FunctionParameterAttributeNoAlias;
      break;
    case spv::DecorationBuiltIn:
      target.is_built_in = true;
      break;
    case spv::DecorationCPacked:
      target.is_packed = true;
      break;
    case spv::DecorationConstant:
      target.is_const = true;
      break;
    case spv::DecorationRestrict:
      target.is_restrict = true;
      break;
    case spv::DecorationVolatile:
      target.is_volatile = true;
      break;
    default:
      break;
  }
}

// Names and specialization ids tell ids apart, so no group can usefully carry them.
void apply_group(Annotation& target, const Annotation& group) {
  target.is_built_in |= group.is_built_in;
  target.is_packed |= group.is_packed;
  target.is_by_value |= group.is_by_value;
  target.is_const |= group.is_const;
  target.is_restrict |= group.is_restrict;
  target.is_volatile |= group.is_volatile;
}

}  // namespace

void Annotations::take(const Instruction& instruction) {
  if (instruction.opcode() == spv::OpName) {
    annotations_[instruction[0]].name = instruction.text_at(1);
  } else if (instruction.opcode() == spv::OpDecorate) {
    decorate(annotations_[instruction[0]], instruction);
  } else if (instruction.opcode() == spv::OpGroupDecorate) {
    const Annotation& group = of(instruction[0]);
    for (const Id target : instruction.operands_from(1)) apply_group(annotations_[target], group);
  }
}

const Annotation& Annotations::of(Id id) const {
  const auto found = annotations_.find(id);
  return found == annotations_.end() ? none_ : found->second;
}

}  // namespace gpumock::device_code::spirv
