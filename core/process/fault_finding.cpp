#include "core/process/fault_finding.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>

#include "core/config/options.hpp"
#include "core/os/fault_context.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/report_file.hpp"
#include "core/report/site.hpp"

namespace gpumock::core {

void report_fault(const Callee& callee, int signal, const ucontext_t& context,
                  const std::function<void(SiteId)>& raise_at) {
  std::array<void*, 64> frames{};
  std::span<void*> stack = std::span(frames).first(backtrace(frames.data(), frames.size()));
  char* instruction = faulting_instruction(context);
  stack = {std::ranges::find(stack, instruction), stack.end()};
  // Sites hold return addresses, which lie just after their instruction.
  if (!stack.empty()) stack[0] = instruction + 1;
  const auto report = [&] {
    if (!try_lock_machine_for(std::chrono::seconds(1))) return;
    raise_at(intern_site(callee, options().stacks ? stack : stack.first(0)));
    update_report_file({.signal = signal});
    unlock_machine();
  };
  run_beside_signal_handler(std::cref(report));
}

}  // namespace gpumock::core
