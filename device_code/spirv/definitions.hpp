// A module's functions and variables, and which of them each one uses.
#pragma once

#include <map>
#include <set>

#include "device_code/spirv/instructions.hpp"

namespace gpumock::device_code::spirv {

struct Definition {
  enum class Kind : std::uint8_t { function, variable, expression };
  struct Input {
    Id id;
    Id type;
  };

  Kind kind = Kind::function;
  Id type = 0;  // of a variable: a pointer to it
  Id initializer = 0;
  std::vector<Input> parameters;
  bool has_body = false;
  std::set<Id> uses;  // other definitions
};

class Definitions {
 public:
  explicit Definitions(Problem& problem) : problem_(problem) {}

  // Ignores instructions of other kinds.
  void take(const Instruction& instruction);
  // Notes a function that has no end, and a call of one that the module lacks.
  void check_completeness() const;

  const std::map<Id, Definition>& all() const { return definitions_; }
  // The definition itself, and whatever it uses, directly or not.
  std::set<Id> reached_from(Id id) const;

 private:
  void take_in_function(const Instruction& instruction);
  void note_uses(Definition& user, std::span<const Id> operands) const;

  Problem& problem_;
  std::map<Id, Definition> definitions_;
  Definition* function_ = nullptr;  // the one being read
};

}  // namespace gpumock::device_code::spirv
