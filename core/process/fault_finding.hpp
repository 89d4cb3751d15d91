// Raising a finding from the handler of a memory fault.
#pragma once

#include <ucontext.h>

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/report/callee.hpp"

namespace gpumock::core {

// Stands where an entry point would, for code that made no call.
extern const Callee host_code;

// The stack of the faulting instruction.
class FaultStack {
 public:
  explicit FaultStack(const ucontext_t& context);
  // These need the machine's lock, and the first must be called by the thread that faulted.
  void add_python_frames();
  SiteId site(const Callee& callee) const;

 private:
  std::array<void*, 64> frames_{};
  std::span<void*> stack_;
  std::vector<void*> with_python_;
};

// Calls `raise_at` under the machine's lock, with the stack of the faulting instruction, and
// completes the report for a process that is about to die of `signal`.
void report_fault(const Callee& callee, int signal, const ucontext_t& context,
                  const std::function<void(SiteId)>& raise_at);

}  // namespace gpumock::core
