// The exported symbols, and which of them the application called.
#pragma once

#include <span>
#include <string_view>

namespace gpumock::cuda {

struct Symbol {
  std::string_view name;
  int since = 0;
  void* address = nullptr;
  void* per_thread_address = nullptr;
};

std::span<const Symbol> exported_symbols();

// Several symbols lead to one entry point. This says which one this thread's call came through.
struct CalledSymbol {
  int since = 0;
  bool per_thread = false;  // a null stream then means the per-thread default stream
};

const CalledSymbol& called_symbol();

}  // namespace gpumock::cuda
