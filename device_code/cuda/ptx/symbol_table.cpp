#include "device_code/cuda/ptx/symbol_table.hpp"

namespace gpumock::device_code::cuda::ptx {

std::size_t SymbolTable::declare(const Lexer& lexer, std::string_view name, Symbol symbol) {
  symbol.name = name;
  const auto [entry, is_new] = indices_.try_emplace(name, symbols_.size());
  if (is_new) return add_unlisted(std::move(symbol));
  Symbol& earlier = symbols_[entry->second];
  if (earlier.is_defined && symbol.is_defined)
    lexer.fail_at(name, fmt::format("'{}' is defined twice", name));
  if (earlier.kind != symbol.kind)
    lexer.fail_at(name, fmt::format("'{}' was declared as another kind of symbol", name));
  symbol.is_address_taken = earlier.is_address_taken;
  if (symbol.is_defined) earlier = std::move(symbol);
  return entry->second;
}

std::size_t SymbolTable::add_unlisted(Symbol symbol) {
  symbols_.push_back(std::move(symbol));
  return symbols_.size() - 1;
}

void SymbolTable::declare_numbered(std::string_view stem) {
  stems_[stem] = add_unlisted({.name = std::string(stem), .kind = SymbolKind::opaque});
}

std::optional<std::size_t> SymbolTable::find(std::string_view name) const {
  if (const auto entry = indices_.find(name); entry != indices_.end()) return entry->second;
  const auto stem = stems_.find(name.substr(0, name.find_last_not_of("0123456789") + 1));
  if (stem == stems_.end()) return std::nullopt;
  return stem->second;
}

Symbol variable_symbol(const Lexer& lexer, const Specifiers& specifiers, Declarator declarator,
                       bool is_extern) {
  if (declarator.storage.size == 0 && !is_extern)
    lexer.fail("array '{}' has no length, and is not .extern", declarator.name);
  const SymbolKind kind = specifiers.is_opaque()          ? SymbolKind::opaque
                          : specifiers.space == ".const"  ? SymbolKind::constant
                          : specifiers.space == ".shared" ? SymbolKind::shared
                                                          : SymbolKind::global;
  return {.name = std::string(declarator.name),
          .kind = kind,
          .is_defined = !is_extern,
          .storage = std::move(declarator.storage),
          .text = declarator.name};
}

}  // namespace gpumock::device_code::cuda::ptx
