#include "device_code/spirv/layout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/support/checked_math.hpp"

namespace gpumock::device_code::spirv {
namespace {

// SPV_KHR_untyped_pointers, which Debian's headers lack.
constexpr Word untyped_pointer_opcode = 4417;
// Beyond any address space, and far enough from SIZE_MAX that sums of two cannot overflow.
constexpr std::size_t largest_type_size = std::size_t{1} << 56;

std::optional<std::size_t> plausible_size(std::size_t size) {
  return size <= largest_type_size ? std::optional{size} : std::nullopt;
}

Type self_aligned_type(Word opcode, std::size_t bytes) {
  if (bytes == 0 || bytes > largest_type_size) return {.opcode = opcode};
  return {.opcode = opcode, .size = std::bit_ceil(bytes), .alignment = std::bit_ceil(bytes)};
}

Access to_access(Word qualifier) {
  if (qualifier == spv::AccessQualifierReadOnly) return Access::read_only;
  return qualifier == spv::AccessQualifierWriteOnly ? Access::write_only : Access::read_write;
}

Type image_type(const Instruction& instruction) {
  Type image{.opcode = spv::OpTypeImage};
  const bool is_array = instruction[4] != 0;
  image.access = instruction.operand_count() > 8 ? to_access(instruction[8]) : Access::read_only;
  switch (instruction[2]) {
    case spv::Dim1D:
      image.shape = is_array ? ImageShape::line_array : ImageShape::line;
      break;
    case spv::Dim2D:
      image.shape = is_array ? ImageShape::plane_array : ImageShape::plane;
      break;
    case spv::Dim3D:
      image.shape = ImageShape::volume;
      break;
    case spv::DimBuffer:
      image.shape = ImageShape::buffer;
      break;
    default:
      instruction.reject("declares an image of a dimension that kernels cannot use");
  }
  return image;
}

}  // namespace

const Type& Layout::type(Id id) const {
  const auto found = types_.find(id);
  return found == types_.end() ? unknown_ : found->second;
}

std::optional<std::uint64_t> Layout::scalar(Id constant) const {
  const auto found = constants_.find(constant);
  return found == constants_.end() ? std::nullopt : found->second.bits;
}

void Layout::add_members(Type& structure, bool is_packed, std::span<const Id> members) const {
  for (const Id id : members) {
    const Type& member = type(id);
    if (!member.size || !structure.size) {
      structure.size.reset();
      return;
    }
    const std::size_t alignment = is_packed ? 1 : member.alignment;
    const std::size_t offset = core::round_up(structure.members_end, alignment);
    structure.members_end = offset + *member.size;
    structure.members.push_back({id, offset});
    structure.alignment = std::max(structure.alignment, alignment);
    structure.size = plausible_size(core::round_up(structure.members_end, structure.alignment));
  }
}

std::optional<Type> Layout::to_type(const Instruction& instruction) const {
  const Word opcode = instruction.opcode();
  switch (opcode) {
    case spv::OpTypeBool:
      return self_aligned_type(opcode, 1);
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      if (instruction[1] == 0) instruction.reject("declares a number of no bits");
      return self_aligned_type(opcode, (std::size_t{instruction[1]} + 7) / 8);
    case spv::OpTypeVector: {
      const std::size_t element_size = type(instruction[1]).size.value_or(0);
      Type vector =
          self_aligned_type(opcode, core::saturating_multiply(element_size, instruction[2]));
      vector.element = instruction[1];
      return vector;
    }
    case spv::OpTypeArray: {
      const Type& element = type(instruction[1]);
      Type array{.opcode = opcode, .alignment = element.alignment, .element = instruction[1]};
      if (const auto length = scalar(instruction[2]); length && element.size) {
        array.size = plausible_size(core::saturating_multiply(*element.size, *length));
      }
      return array;
    }
    case spv::OpTypeStruct: {
      Type structure{.opcode = opcode, .size = 0};
      add_members(structure, annotations_.of(instruction[0]).is_packed,
                  instruction.operands_from(1));
      return structure;
    }
    case spv::OpTypePointer:
    case spv::OpTypeForwardPointer:
    case untyped_pointer_opcode: {
      Type pointer = self_aligned_type(spv::OpTypePointer, pointer_size_);
      pointer.storage_class = instruction[1];
      if (opcode == spv::OpTypePointer) pointer.element = instruction[2];
      return pointer;
    }
    case spv::OpTypeImage:
      return image_type(instruction);
    case spv::OpTypePipe:
      return Type{.opcode = opcode, .access = to_access(instruction[1])};
    case spv::OpTypeSampler:
    case spv::OpTypeQueue:
      return Type{.opcode = opcode};
    default:
      return std::nullopt;
  }
}

void Layout::add_scalar(const Instruction& instruction, std::uint64_t bits) {
  const std::size_t size = type(instruction[0]).size.value_or(0);
  if (size == 0) return instruction.reject("gives a constant a type that is no number");
  if (const auto id = annotations_.of(instruction[1]).specialization_id) {
    for (const Specialization& value : values_) {
      if (value.id == *id) bits = value.bits;
    }
    if (type(instruction[0]).opcode == spv::OpTypeBool) bits = (bits & 0xff) != 0 ? 1 : 0;
    const auto has_the_id = [&](const SpecializationConstant& known) { return known.id == *id; };
    if (std::ranges::none_of(specialization_constants_, has_the_id)) {
      specialization_constants_.push_back({*id, size});
    }
  }
  if (size < sizeof bits) bits &= (std::uint64_t{1} << (8 * size)) - 1;
  constants_[instruction[1]].bits = bits;
}

void Layout::add_parts(const Instruction& instruction, std::size_t first) {
  std::vector<Id>& parts = constants_[last_composite_].parts;
  for (const Id part : instruction.operands_from(first)) {
    if (part == last_composite_) instruction.reject("makes a constant a part of itself");
    parts.push_back(part);
  }
}

void Layout::take(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case spv::OpMemoryModel:
      if (instruction[0] == spv::AddressingModelPhysical32) pointer_size_ = 4;
      if (instruction[0] == spv::AddressingModelPhysical64) pointer_size_ = 8;
      if (pointer_size_ == 0 || instruction[1] != spv::MemoryModelOpenCL) {
        instruction.reject("declares a shader's memory model, not a kernel's");
      }
      break;
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue:
      return add_scalar(instruction, 1);
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse:
      return add_scalar(instruction, 0);
    case spv::OpConstant:
    case spv::OpSpecConstant: {
      const std::uint64_t high = instruction.operand_count() > 3 ? instruction[3] : 0;
      return add_scalar(instruction, high << 32 | instruction[2]);
    }
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      last_composite_ = instruction[1];
      return add_parts(instruction, 2);
    case spv::OpConstantCompositeContinuedINTEL:
    case spv::OpSpecConstantCompositeContinuedINTEL:
      return add_parts(instruction, 0);
    case spv::OpTypeStructContinuedINTEL:
      return add_members(types_[last_struct_], annotations_.of(last_struct_).is_packed,
                         instruction.operands_from(0));
    default:
      if (std::optional<Type> declared = to_type(instruction)) {
        if (declared->opcode == spv::OpTypeStruct) last_struct_ = instruction[0];
        types_[instruction[0]] = std::move(*declared);
      }
  }
}

std::vector<std::byte> Layout::bytes_of(Id constant, Id type_id) {
  struct Piece {
    Id constant;
    Id type;
    std::size_t offset;
  };
  const auto spend = [this](std::size_t amount) {
    if (amount > initializer_budget_) problem_.note("its initializers exceed gpumock's 64 MiB");
    initializer_budget_ -= std::min(amount, initializer_budget_);
    return !problem_.found();
  };
  const std::size_t limit = type(type_id).size.value_or(0);
  std::vector<std::byte> bytes;
  std::vector<Piece> pieces{{constant, type_id, 0}};
  while (!pieces.empty() && !problem_.found()) {
    const Piece piece = pieces.back();
    pieces.pop_back();
    const auto found = constants_.find(piece.constant);
    if (found == constants_.end()) continue;
    const Type& whole = type(piece.type);
    const std::vector<Id>& parts = found->second.parts;
    if (!core::fits_within(piece.offset, whole.size.value_or(SIZE_MAX), limit) ||
        (!parts.empty() && parts.size() > whole.members.size() && whole.element == 0)) {
      problem_.note("the constant " + id_text(constant) + " does not fit its type");
    } else if (const std::uint64_t bits = found->second.bits.value_or(0); bits != 0) {
      const std::size_t size = std::min(*whole.size, sizeof bits);
      const std::size_t end = std::max(piece.offset + size, bytes.size());
      if (size == 0 || !spend(end - bytes.size())) continue;
      bytes.resize(end);
      std::memcpy(&bytes[piece.offset], &bits, size);
    } else if (spend(parts.size())) {
      const std::size_t stride = type(whole.element).size.value_or(0);
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const Type::Member member =
            whole.element == 0 ? whole.members[i]
                               : Type::Member{whole.element, core::saturating_multiply(i, stride)};
        pieces.push_back(
            {parts[i], member.type, core::saturating_add(piece.offset, member.offset)});
      }
    }
  }
  return bytes;
}

}  // namespace gpumock::device_code::spirv
