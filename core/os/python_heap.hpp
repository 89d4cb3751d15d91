// Finds CPython's small blocks, which it carves from pools of its own, and reads its integers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/os/process_memory.hpp"

namespace gpumock::core {

class PythonHeap {
 public:
  explicit PythonHeap(const WritableMemory& memory) : memory_(memory) {}

  // Empty if the block there is free. Nothing if the address is in no pool.
  std::optional<MemorySpan> block_at(std::uintptr_t address);

 private:
  struct Pool {
    std::size_t block_bytes = 0;  // 0 if it is no pool
    std::vector<bool> is_used;
  };

  Pool read_pool(std::uintptr_t start) const;

  const WritableMemory& memory_;
  std::map<std::uintptr_t, Pool> pools_;
};

// The value of an `int` of an address's size, if these two words are the end of one.
inline std::optional<std::uintptr_t> python_integer(std::uintptr_t length, std::uintptr_t digits) {
  constexpr int digit_bits = 30;
  constexpr std::uintptr_t two_digits = 2;
  constexpr std::uintptr_t two_digits_from_3_12 = two_digits << 3;
  const std::uintptr_t low = digits & UINT32_MAX;
  const std::uintptr_t high = digits >> 32;
  if ((length != two_digits && length != two_digits_from_3_12) || (low | high) >> digit_bits != 0) {
    return std::nullopt;
  }
  return high << digit_bits | low;
}

}  // namespace gpumock::core
