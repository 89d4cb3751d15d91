#include "core/process/fault_finding.hpp"

#include <execinfo.h>

#include <algorithm>

#include "core/config/options.hpp"
#include "core/os/fault_context.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/python_stack.hpp"
#include "core/report/report_file.hpp"
#include "core/report/site.hpp"

namespace gpumock::core {

const Callee host_code{.name = ""};

FaultStack::FaultStack(const ucontext_t& context) {
  stack_ = std::span(frames_).first(backtrace(frames_.data(), static_cast<int>(frames_.size())));
  char* instruction = faulting_instruction(context);
  stack_ = {std::ranges::find(stack_, instruction), stack_.end()};
  // Sites hold return addresses, which lie just after their instruction.
  if (!stack_.empty()) stack_[0] = instruction + 1;
}

void FaultStack::add_python_frames() {
  if (!stack_.empty() && runs_python()) stack_ = with_python_ = with_python_frames(stack_);
}

SiteId FaultStack::site(const Callee& callee) const {
  return intern_site(callee, options().stacks ? stack_ : stack_.first(0));
}

void report_fault(const Callee& callee, int signal, const ucontext_t& context,
                  const std::function<void(SiteId)>& raise_at) {
  const FaultStack stack(context);
  const auto report = [&] {
    if (!try_lock_machine_for(std::chrono::seconds(1))) return;
    raise_at(stack.site(callee));
    update_report_file({.signal = signal});
    unlock_machine();
  };
  run_beside_signal_handler(std::cref(report));
}

}  // namespace gpumock::core
