#include "device_code/cuda/unit.hpp"

#include <algorithm>
#include <utility>

#include "core/support/checked_math.hpp"

namespace gpumock::device_code::cuda {
namespace {

// Finds each symbol's deepest chain of stack frames; a recursive call adds nothing. The search
// keeps its own stack, since an image may chain any number of calls.
std::vector<std::size_t> stack_depths(const std::vector<Symbol>& symbols) {
  std::vector<std::size_t> depths(symbols.size());
  std::vector<bool> seen(symbols.size());
  std::vector<std::pair<std::size_t, std::size_t>> path;  // a symbol, and its next use
  for (std::size_t root = 0; root < symbols.size(); ++root) {
    if (!seen[root]) path.emplace_back(root, 0);
    while (!path.empty()) {
      const auto [index, next] = path.back();
      const Symbol& symbol = symbols[index];
      seen[index] = true;
      if (next < symbol.uses.size()) {
        ++path.back().second;
        if (!seen[symbol.uses[next]]) path.emplace_back(symbol.uses[next], 0);
        continue;
      }
      std::size_t deepest = 0;
      for (const std::size_t used : symbol.uses) {
        if (symbols[used].kind == SymbolKind::function) deepest = std::max(deepest, depths[used]);
      }
      depths[index] = symbol.code.private_bytes + deepest;
      path.pop_back();
    }
  }
  return depths;
}

// `visitor_of` holds the last kernel that reached each symbol.
std::size_t shared_bytes_of(std::size_t kernel, const std::vector<Symbol>& symbols,
                            std::vector<std::size_t>& visitor_of) {
  std::vector<std::size_t> reached{kernel};
  visitor_of[kernel] = kernel;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const std::size_t used : symbols[reached[i]].uses) {
      // Another kernel's memory belongs to its own launch.
      if (symbols[used].kind == SymbolKind::kernel) continue;
      if (std::exchange(visitor_of[used], kernel) != kernel) reached.push_back(used);
    }
  }
  std::sort(reached.begin(), reached.end());
  std::size_t bytes = symbols[kernel].code.shared_bytes;
  for (const std::size_t index : reached) {
    const Symbol& symbol = symbols[index];
    if (symbol.kind == SymbolKind::shared && symbol.is_defined)
      bytes = core::round_up(bytes, symbol.storage.alignment) + symbol.storage.size;
  }
  return bytes;
}

bool is_dynamic_shared(const Symbol& symbol) {
  return symbol.kind == SymbolKind::shared && !symbol.is_defined;
}

// Dynamic shared memory follows the static, which is padded for it in every kernel of the unit.
std::size_t dynamic_shared_alignment(const Unit& unit) {
  std::size_t alignment = 1;
  for (const Symbol& symbol : unit.symbols) {
    if (is_dynamic_shared(symbol))
      alignment = std::max({alignment, symbol.storage.alignment, std::size_t{16}});
  }
  return alignment;
}

}  // namespace

bool is_system_call(const std::string& name) {
  for (const char* known : {"vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile",
                            "cudaGraphLaunch", "cudaGraphSetConditional"}) {
    if (name == known) return true;
  }
  return name.starts_with("__cuda_syscall") || name.starts_with("cnp") ||
         name.starts_with("cudaGraphKernelNode") || name.starts_with(".nv.");
}

std::vector<const Symbol*> unresolved(const Unit& unit) {
  std::vector<const Symbol*> missing;
  std::vector<bool> seen(unit.symbols.size());
  for (const Symbol& user : unit.symbols) {
    for (const std::size_t index : user.uses) {
      const Symbol& used = unit.symbols[index];
      if (used.is_defined || seen[index]) continue;
      seen[index] = true;
      if (used.linkage != Linkage::weak && !is_dynamic_shared(used) && !is_system_call(used.name))
        missing.push_back(&used);
    }
  }
  return missing;
}

std::size_t constant_bytes(const Unit& unit) {
  std::size_t bytes = 0;
  for (const Symbol& symbol : unit.symbols) {
    if (symbol.kind == SymbolKind::constant && symbol.is_defined)
      bytes = core::round_up(bytes, symbol.storage.alignment) + symbol.storage.size;
  }
  return bytes;
}

void lay_out(Unit& unit) {
  std::vector<Symbol>& symbols = unit.symbols;
  const std::vector<std::size_t> depths = stack_depths(symbols);
  const std::size_t padding = dynamic_shared_alignment(unit);
  std::vector<std::size_t> visitor_of(symbols.size(), symbols.size());
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].kind != SymbolKind::kernel) continue;
    symbols[i].code.shared_bytes = core::round_up(shared_bytes_of(i, symbols, visitor_of), padding);
    symbols[i].code.private_bytes = depths[i];
  }
  for (Symbol& symbol : symbols) symbol.uses.clear();
  unit.is_relocatable = false;
}

Image to_image(Unit unit) {
  if (unit.is_relocatable) lay_out(unit);
  Image image{{}, constant_bytes(unit), unit.ptx_target, unit.binary_target};
  for (Symbol& symbol : unit.symbols) {
    if (!symbol.is_defined) continue;
    if (symbol.kind == SymbolKind::kernel) {
      image.kernel_indices.emplace(symbol.name, image.kernels.size());
      image.kernels.emplace_back(std::move(symbol.code)).name = std::move(symbol.name);
    } else if (symbol.kind == SymbolKind::global || symbol.kind == SymbolKind::constant) {
      symbol.storage.is_constant = symbol.kind == SymbolKind::constant;
      image.variables.emplace_back(std::move(symbol.storage)).name = std::move(symbol.name);
    } else if (symbol.kind == SymbolKind::function && symbol.linkage != Linkage::internal) {
      image.functions.push_back(std::move(symbol.name));
    }
  }
  return image;
}

}  // namespace gpumock::device_code::cuda
