// The exported symbols, for lookup by name and version.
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

}  // namespace gpumock::cuda
