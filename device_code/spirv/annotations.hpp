// The names and decorations that a module attaches to its ids.
#pragma once

#include <optional>
#include <unordered_map>

#include "device_code/spirv/instructions.hpp"

namespace gpumock::device_code::spirv {

struct Annotation {
  std::string name;
  std::string host_name;  // by which the host asks for a variable
  std::string link_name;
  std::optional<Word> linkage;  // a spv::LinkageType
  std::optional<Word> specialization_id;
  bool is_built_in = false;
  bool is_packed = false;
  bool is_by_value = false;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
};

class Annotations {
 public:
  // Ignores instructions of other kinds.
  void take(const Instruction& instruction);
  const Annotation& of(Id id) const;

 private:
  std::unordered_map<Id, Annotation> annotations_;
  Annotation none_;
};

}  // namespace gpumock::device_code::spirv
