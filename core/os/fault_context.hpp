// What the processor says about a memory fault.
#pragma once

#include <ucontext.h>

#include <optional>

namespace gpumock::core {

// Null where it is not known.
inline char* faulting_instruction([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  return reinterpret_cast<char*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<char*>(context.uc_mcontext.pc);
#else
  return nullptr;
#endif
}

inline std::optional<bool> fault_was_a_write([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  constexpr greg_t page_fault = 14;
  constexpr greg_t write_access = 2;
  const auto& registers = context.uc_mcontext.gregs;
  if (registers[REG_TRAPNO] == page_fault) return (registers[REG_ERR] & write_access) != 0;
#endif
  return std::nullopt;
}

}  // namespace gpumock::core
