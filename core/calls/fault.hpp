// Injected faults.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/support/result.hpp"

namespace gpumock::core {

struct EntryPoint;

struct Fault {
  const EntryPoint* entry = nullptr;
  std::uint64_t call_number = 0;  // 0 for every call
  Code code = 0;

  // For a call that has been counted.
  bool hits(const EntryPoint& called) const;
};

// Reads FUNCTION[@N][=CODE], where N counts from the next call. Throws InputError.
Fault parse_fault(std::string_view text);

}  // namespace gpumock::core
