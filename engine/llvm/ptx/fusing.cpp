#include "engine/llvm/ptx/fusing.hpp"

#include <llvm/ADT/StringMap.h>

#include "engine/llvm/ptx/names.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using Statement = syntax::Instruction;

constexpr unsigned most_copies_of_product = 4;

// Its type and whether it flushes. Empty unless those are all that it states, beside what is
// allowed.
std::string plain_form_of(const Statement& statement, std::string_view allowed = {}) {
  if (statement.modifiers.empty()) return "";
  const StringRef type = statement.modifiers.back();
  const auto others = drop_end(statement.modifiers);
  if (!(type.startswith(".f") || type.startswith(".bf")) ||
      any_of(others, [&](std::string_view word) { return word != ".ftz" && word != allowed; }))
    return "";
  return (is_contained(others, ".ftz") ? ".ftz" : "") + type.str();
}

bool writes_one_register(const Statement& statement) {
  return statement.guard.predicate.empty() && !statement.operands.empty() &&
         statement.operands[0].kind == Operand::Kind::name &&
         statement.operands[0].selector.empty();
}

bool is_plain_product(const Statement& statement) {
  return statement.name == "mul" && !statement.is_label && writes_one_register(statement) &&
         !plain_form_of(statement).empty();
}

// It follows registers that are written once, as compilers have them.
class FusionFinder {
 public:
  explicit FusionFinder(const syntax::Function& function) {
    std::size_t stretch = 0;
    for (const Statement& statement : function.instructions) {
      if (statement.is_label ||
          is_contained(ArrayRef<std::string_view>{"bra", "brx", "call", "ret", "exit"},
                       statement.name))
        ++stretch;
      for (std::size_t index = 0; index < statement.operands.size(); ++index)
        note(statement.operands[index], {&statement, index, stretch});
    }
  }

  void add_sums_of(const Statement& product, Fusions& all) const {
    std::vector<std::pair<const Statement*, Fusion>> sums;
    if (!leads_only_to_sums(product, {&product}, 0, sums)) return;
    for (const auto& [sum, fusion] : sums) {
      // Of two products, the first is fused.
      Fusion& chosen = all[sum];
      if (!chosen.product || fusion.operand < chosen.operand) chosen = fusion;
    }
  }

 private:
  struct Mention {
    const Statement* statement;
    std::size_t operand;
    std::size_t stretch;
  };

  void note(const Operand& operand, const Mention& mention) {
    if (!operand.name.empty()) mentions_[operand.name].push_back(mention);
    for (const Operand& part : operand.parts) note(part, mention);
  }

  bool leads_only_to_sums(const Statement& writer, Fusion fusion, unsigned copies,
                          std::vector<std::pair<const Statement*, Fusion>>& sums) const {
    const auto found = mentions_.find(writer.operands[0].name);
    if (found == mentions_.end() || found->second[0].statement != &writer) return false;
    const Mention& write = found->second[0];
    const Statement* previous = &writer;
    return all_of(drop_begin(found->second), [&](const Mention& use) {
      const Statement& user = *use.statement;
      const Operand& operand = user.operands[use.operand];
      if (use.stretch != write.stretch || use.operand == 0 ||
          std::exchange(previous, &user) == &user || operand.kind != Operand::Kind::name ||
          operand.is_negated)
        return false;
      if (user.name == "mov" || user.name == "neg")
        return copies < most_copies_of_product && writes_one_register(user) &&
               leads_only_to_sums(user,
                                  {fusion.product, 0, fusion.is_negated != (user.name == "neg")},
                                  copies + 1, sums);
      sums.push_back({&user, {fusion.product, use.operand, fusion.is_negated}});
      return (user.name == "add" || user.name == "sub") && use.operand <= 2 &&
             plain_form_of(user, ".sat") == plain_form_of(*fusion.product);
    });
  }

  StringMap<SmallVector<Mention, 2>> mentions_;
};

}  // namespace

Fusions find_fusions(const syntax::Function& function) {
  Fusions all;
  if (none_of(function.instructions, is_plain_product)) return all;
  const FusionFinder finder(function);
  for (const Statement& product : make_filter_range(function.instructions, is_plain_product))
    finder.add_sums_of(product, all);
  return all;
}

}  // namespace gpumock::engine::ir::ptx
