#include "device_code/cuda/merger.hpp"

#include <algorithm>

namespace gpumock::device_code::cuda {
namespace {

bool replaces(const Symbol& symbol, const Symbol& held) {
  if (symbol.is_code() != held.is_code())
    refuse_link(fmt::format("'{}' is both a function and a variable", symbol.name));
  if (symbol.is_defined != held.is_defined) return symbol.is_defined;
  if (symbol.is_defined && symbol.linkage == Linkage::visible && held.linkage == Linkage::visible)
    refuse_link(fmt::format("'{}' is defined by two inputs", symbol.name));
  return held.name.empty() || symbol.linkage > held.linkage;
}

}  // namespace

void Merger::merge(Unit input) {
  unit_.ptx_target = std::max(unit_.ptx_target, input.ptx_target);
  unit_.sources.insert(unit_.sources.end(), input.sources.begin(), input.sources.end());
  std::vector<std::size_t> places;
  places.reserve(input.symbols.size());
  for (const Symbol& symbol : input.symbols) places.push_back(place_of(symbol));
  for (std::size_t i = 0; i < places.size(); ++i) {
    Symbol& symbol = input.symbols[i];
    for (std::size_t& used : symbol.uses) used = places[used];
    Symbol& held = unit_.symbols[places[i]];
    const bool is_address_taken = held.is_address_taken || symbol.is_address_taken;
    if (replaces(symbol, held)) held = std::move(symbol);
    held.is_address_taken = is_address_taken;
  }
}

// A new name gets a placeholder, which any declaration replaces.
std::size_t Merger::place_of(const Symbol& symbol) {
  const std::size_t next = unit_.symbols.size();
  if (symbol.linkage != Linkage::internal) {
    const auto [entry, is_new] = places_.try_emplace(symbol.name, next);
    if (!is_new) return entry->second;
  }
  unit_.symbols.push_back({.kind = symbol.kind, .is_defined = false});
  return next;
}

}  // namespace gpumock::device_code::cuda
