#include "core/process/device_access.hpp"

#include <execinfo.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/os/fault_context.hpp"
#include "core/os/sanitizers.hpp"
#include "core/process/machine.hpp"
#include "core/report/findings.hpp"
#include "core/sim/allocation.hpp"

namespace gpumock::core {
namespace {

// Stands where an entry point would, for code that made no call.
const Callee host_code{.name = ""};

void report_device_access(const siginfo_t& fault, const char* verb, std::span<void* const> stack) {
  if (!try_lock_machine_for(std::chrono::seconds(1))) return;
  std::vector<Evidence> evidence{
      {"accessed at", intern_site(host_code, options().stacks ? stack : stack.first(0))}};
  std::string target = fmt::format("{}, an address in device memory", fault.si_addr);
  if (const Allocation* allocation = find_allocation(fault.si_addr)) {
    target =
        fmt::format("byte {} of {}", allocation->offset_of(fault.si_addr), allocation->describe());
    if (!allocation->is_live()) evidence.push_back({"freed at", allocation->identity().released});
    evidence.push_back({"created at", allocation->identity().created});
  }
  raise(Rule::device_pointer_on_host,
        fmt::format("the host {} {}, which only the device can reach", verb, target), evidence);
  update_report_file({.signal = fault.si_signo});
  unlock_machine();
}

}  // namespace

void explain_if_device_memory(const siginfo_t& fault, const ucontext_t& context) {
  if (!is_device_only_address(fault.si_addr)) return;
  std::array<void*, 64> frames{};
  std::span<void*> stack = std::span(frames).first(backtrace(frames.data(), frames.size()));
  char* instruction = faulting_instruction(context);
  stack = {std::ranges::find(stack, instruction), stack.end()};
  // Sites hold return addresses, which lie just after their instruction.
  if (!stack.empty()) stack[0] = instruction + 1;
  const auto wrote = fault_was_a_write(context);
  const char* verb = !wrote ? "touches" : *wrote ? "writes" : "reads";
  const auto report = [&] { report_device_access(fault, verb, stack); };
  run_beside_signal_handler(std::cref(report));
}

}  // namespace gpumock::core
