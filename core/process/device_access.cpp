#include "core/process/device_access.hpp"

#include <fmt/core.h>

#include "core/os/fault_context.hpp"
#include "core/process/fault_finding.hpp"
#include "core/report/findings.hpp"
#include "core/sim/allocation.hpp"

namespace gpumock::core {
namespace {

void raise_device_access(const siginfo_t& fault, const char* verb, SiteId site) {
  std::vector<Evidence> evidence{{"accessed at", site}};
  std::string target = fmt::format("{}, an address in device memory", fault.si_addr);
  if (const Allocation* allocation = find_allocation(fault.si_addr)) {
    target =
        fmt::format("byte {} of {}", allocation->offset_of(fault.si_addr), allocation->describe());
    if (!allocation->is_live()) evidence.push_back({"freed at", allocation->identity().released});
    evidence.push_back({"created at", allocation->identity().created});
  }
  raise(Rule::device_pointer_on_host,
        fmt::format("the host {} {}, which only the device can reach", verb, target), evidence);
}

}  // namespace

void explain_if_device_memory(const siginfo_t& fault, const ucontext_t& context) {
  if (!bytes_behind_device_address(reinterpret_cast<std::uintptr_t>(fault.si_addr))) return;
  const auto wrote = fault_was_a_write(context);
  const char* verb = !wrote ? "touches" : *wrote ? "writes" : "reads";
  const auto raise_at = [&](SiteId site) { raise_device_access(fault, verb, site); };
  report_fault(host_code, fault.si_signo, context, std::cref(raise_at));
}

}  // namespace gpumock::core
