#include "mock_level_zero/abi/loader_wrappers.hpp"

#include <cstdint>

#include "core/ledger/host_memory.hpp"
#include "mock_level_zero/abi/tables.hpp"

namespace gpumock::level_zero {
namespace {

// zelLoaderTranslateHandle must be told a handle's kind, has none for graphs, and trusts its
// input. So wrappers are recognised by their layout: a handle, then the loader's copy of its
// driver's tables. Newer loaders put four words of their own first.
constexpr std::size_t old_handle_position = 0;
constexpr std::size_t new_handle_position = 4;
// The tables of ray tracing come before zeInit's in newer loaders.
constexpr std::size_t furthest_init_slot = 64;

// The value may point anywhere, also just before the end of a heap block.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] const void* word_at(const void* base,
                                                                          std::size_t index) {
  const auto start = reinterpret_cast<std::uintptr_t>(base);
  const auto* word = reinterpret_cast<const void* const*>(start + index * sizeof(void*));
  const bool is_aligned = start % alignof(void*) == 0;
  return base && is_aligned && core::is_readable(word, sizeof *word) ? *word : nullptr;
}

bool holds_our_tables(const void* tables) {
  for (std::size_t slot = 0; tables && slot < furthest_init_slot; ++slot) {
    if (word_at(tables, slot) == init_function()) return true;
  }
  return false;
}

}  // namespace

const void* unwrap_loader_handle(const void* value) {
  // An old loader's wrappers lie four words apart, so a freed one would pass for its neighbour.
  static bool loader_is_old = false;
  if (holds_our_tables(word_at(value, old_handle_position + 1))) {
    loader_is_old = true;
    return word_at(value, old_handle_position);
  }
  const bool is_wrapper =
      !loader_is_old && holds_our_tables(word_at(value, new_handle_position + 1));
  return is_wrapper ? word_at(value, new_handle_position) : nullptr;
}

}  // namespace gpumock::level_zero
