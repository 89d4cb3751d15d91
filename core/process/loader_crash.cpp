#include "core/process/loader_crash.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include "core/calls/entry_point.hpp"
#include "core/os/fault_context.hpp"
#include "core/os/libraries.hpp"
#include "core/process/fault_finding.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

const EntryPoint* loader_function_at(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || !info.dli_sname || !is_loader(info.dli_fname)) return nullptr;
  for (const Api* api : loaded_apis()) {
    for (const EntryPoint* entry : api->entry_points) {
      if (std::strcmp(entry->name, info.dli_sname) == 0) return entry;
    }
  }
  return nullptr;
}

bool takes_a_handle(const EntryPoint& entry) { return entry.purpose != Purpose::discovers; }

void raise_loader_crash(SiteId site) {
  raise(Rule::invalid_handle,
        "crashed inside the loader, which reads the driver's functions through the call's first "
        "handle: that value was never a handle (uninitialised, overwritten, or the address of one)",
        {{"called at", site}});
}

}  // namespace

// Little of this is safe in a signal handler. But runtimes that recover from their own faults get
// no further than dladdr, and a thread that dies in a loader holds none of the C library's locks.
void explain_if_loader_crashed(const siginfo_t& fault, const ucontext_t& context) {
  const EntryPoint* entry = loader_function_at(faulting_instruction(context));
  // A loader only reads through a handle. Where it writes, a pointer for a result is at fault.
  if (!entry || fault_was_a_write(context).value_or(false) || !takes_a_handle(*entry)) return;
  static std::atomic_flag explained;
  if (explained.test_and_set()) return;
  report_fault(*entry, fault.si_signo, context, raise_loader_crash);
}

}  // namespace gpumock::core
