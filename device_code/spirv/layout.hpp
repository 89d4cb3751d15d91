// A module's types and constants, laid out in memory as OpenCL C does.
#pragma once

#include <optional>
#include <unordered_map>

#include "device_code/spirv/annotations.hpp"
#include "device_code/spirv/module.hpp"

namespace gpumock::device_code::spirv {

struct Type {
  struct Member {
    Id type;
    std::size_t offset;
  };

  Word opcode = spv::OpNop;         // stays so for a type that the reader does not know
  std::optional<std::size_t> size;  // none for an opaque type
  std::size_t alignment = 1;
  Id element = 0;          // of a vector, an array or a pointer
  Word storage_class = 0;  // of a pointer
  std::vector<Member> members;
  std::size_t members_end = 0;  // the size, less the padding at the end
  ImageShape shape = ImageShape::line;
  Access access = Access::read_write;
};

// Types are defined before they are used, so each is measured as it comes and nothing recurses.
class Layout {
 public:
  Layout(const Annotations& annotations, std::span<const Specialization> values, Problem& problem)
      : annotations_(annotations), values_(values), problem_(problem) {}

  // Ignores instructions of other kinds.
  void take(const Instruction& instruction);

  std::size_t pointer_size() const { return pointer_size_; }
  const Type& type(Id id) const;
  std::optional<std::uint64_t> scalar(Id constant) const;
  // Up to the last scalar that is not zero. Addresses of other variables read as zero.
  std::vector<std::byte> bytes_of(Id constant, Id type_id);
  const std::vector<SpecializationConstant>& specialization_constants() const {
    return specialization_constants_;
  }

 private:
  struct Constant {
    std::optional<std::uint64_t> bits;
    std::vector<Id> parts;
  };

  std::optional<Type> to_type(const Instruction& instruction) const;
  void add_members(Type& structure, bool is_packed, std::span<const Id> members) const;
  void add_scalar(const Instruction& instruction, std::uint64_t bits);
  void add_parts(const Instruction& instruction, std::size_t first);

  const Annotations& annotations_;
  std::span<const Specialization> values_;
  Problem& problem_;
  std::size_t pointer_size_ = 0;
  std::unordered_map<Id, Type> types_;
  std::unordered_map<Id, Constant> constants_;
  std::vector<SpecializationConstant> specialization_constants_;
  Id last_struct_ = 0;  // long ones are continued by further instructions
  Id last_composite_ = 0;
  // Nested constants can describe far more than they occupy, so all initializers share a budget.
  std::size_t initializer_budget_ = std::size_t{64} << 20;
  Type unknown_;
};

}  // namespace gpumock::device_code::spirv
