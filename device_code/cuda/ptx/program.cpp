#include "device_code/cuda/ptx/program.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_set>

namespace gpumock::device_code::cuda::ptx {
namespace {

constexpr std::uint64_t function_spacing = 16;

// A function has no address on the host. This number stands for it, and is in no allocation.
std::uint64_t function_address(std::size_t symbol) { return 0x100 + function_spacing * symbol; }

bool is_in_device_memory(const Symbol& symbol) {
  return symbol.is_defined &&
         (symbol.kind == SymbolKind::global || symbol.kind == SymbolKind::constant);
}

}  // namespace

Program::Program(Unit unit) : unit_(std::move(unit)) {
  name_variables();
  for (std::size_t index = 0; index < unit_.symbols.size(); ++index) {
    Symbol& symbol = unit_.symbols[index];
    if (symbol.kind == SymbolKind::kernel && symbol.is_defined)
      kernels_.emplace(symbol.name, index);
    if (symbol.kind == SymbolKind::function && symbol.is_address_taken)
      pointed_to_functions_.push_back(index);
    if (!is_in_device_memory(symbol)) continue;
    Variable& variable = variables_.emplace_back(std::move(symbol.storage));
    symbol.storage = {.size = variable.size, .alignment = variable.alignment};
    variable.name = variable_names_.at(index);
    variable.is_constant = symbol.kind == SymbolKind::constant;
    resolve_pointers(symbol, variable);
  }
}

// What is private to a function or to a linked file may have another's name. Visible ones keep it.
void Program::name_variables() {
  std::unordered_set<std::string_view> taken;
  for (const bool is_private : {false, true}) {
    for (std::size_t index = 0; index < unit_.symbols.size(); ++index) {
      const Symbol& symbol = unit_.symbols[index];
      if (!is_in_device_memory(symbol) || (symbol.linkage == Linkage::internal) != is_private)
        continue;
      variable_names_[index] =
          taken.insert(symbol.name).second ? symbol.name : fmt::format("{}.{}", symbol.name, index);
    }
  }
}

void Program::resolve_pointers(const Symbol& symbol, Variable& variable) const {
  std::unordered_map<std::string_view, std::size_t> used;
  for (const std::size_t index : symbol.uses) used[unit_.symbols[index].name] = index;
  for (Variable::Pointer& pointer : std::exchange(variable.pointers, {})) {
    const auto target = used.find(pointer.target);
    if (target == used.end()) continue;
    if (variable_names_.contains(target->second)) {
      variable.pointers.push_back({pointer.offset, variable_names_.at(target->second)});
    } else if (unit_.symbols[target->second].is_code()) {
      const std::uint64_t address = function_address(target->second);
      std::memcpy(&variable.initial_bytes[pointer.offset], &address, sizeof address);
    }
  }
}

std::vector<Definition> Program::definitions_for(const std::string& kernel) const {
  const auto first = kernels_.find(kernel);
  if (first == kernels_.end()) return {};
  std::vector<std::size_t> reached{first->second};
  std::unordered_map<std::size_t, std::size_t> places{{first->second, 0}};
  const auto reach = [&](std::size_t index) {
    const auto [place, is_new] = places.try_emplace(index, reached.size());
    if (is_new) reached.push_back(index);
    return place->second;
  };
  std::vector<Definition> definitions;
  while (definitions.size() < reached.size()) {
    const std::size_t index = reached[definitions.size()];
    const Symbol& symbol = unit_.symbols[index];
    Definition& definition = definitions.emplace_back(Definition{&symbol});
    if (symbol.is_address_taken && symbol.is_code()) definition.address = function_address(index);
    if (variable_names_.contains(index)) definition.variable = variable_names_.at(index);
    // Of another kernel only the address can be taken.
    if (symbol.kind != SymbolKind::function && definitions.size() > 1) continue;
    for (const std::size_t used : symbol.uses) definition.uses.push_back(reach(used));
    if (symbol.calls_indirectly) std::ranges::for_each(pointed_to_functions_, reach);
  }
  return definitions;
}

const std::string* Program::kernel_at(std::uint64_t address) const {
  const std::size_t index = (address - function_address(0)) / function_spacing;
  return index < unit_.symbols.size() && function_address(index) == address &&
                 unit_.symbols[index].kind == SymbolKind::kernel
             ? &unit_.symbols[index].name
             : nullptr;
}

std::string fingerprint_of(const std::vector<Definition>& definitions) {
  std::string all;
  std::set<const Source*> sources;
  for (const Definition& definition : definitions) {
    const Symbol& symbol = *definition.symbol;
    all += fmt::format("{} {} {} {} {} {} {} {}:{}\n", symbol.name, static_cast<int>(symbol.kind),
                       symbol.is_defined, symbol.storage.size, symbol.storage.alignment,
                       definition.address, definition.variable, symbol.text.size(), symbol.text);
    for (const std::size_t used : definition.uses) all += fmt::format("{} ", used);
    if (!symbol.is_code() || symbol.text.empty()) continue;
    const Source& source = *symbol.source;
    all += std::to_string(std::count(source.text.data(), symbol.text.data(), '\n'));
    if (!sources.insert(&source).second) continue;
    for (const auto& [number, path] : source.files) all += fmt::format(" {} {}\n", number, path);
    all += source.debug_strings;
    if (source.is_debug) all += " debug";
  }
  return all;
}

}  // namespace gpumock::device_code::cuda::ptx
