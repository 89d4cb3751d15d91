#include "core/process/host_access.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "core/ledger/loan.hpp"
#include "core/order/host_buffers.hpp"
#include "core/os/checked_io.hpp"
#include "core/os/fault_context.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/import_hooks.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/process/crash.hpp"
#include "core/process/fault_finding.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/host_pages.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// For which a page stays open, so that the read which faulted can be made.
constexpr std::chrono::milliseconds time_for_a_read{2};

// The one that has touched memory in flight, and not a child that it has forked since.
std::atomic<pid_t> process_seen_in_flight = 0;

// The address is on no page of a live allocation.
void report_stray_access(const void* address, const char* verb, SiteId site) {
  const Allocation* memory = find_allocation(address);
  std::vector<Evidence> evidence{{"accessed at", site}};
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const auto is_in = [&](const Allocation* each) { return each && at < each->pages().end; };
  const Allocation* next = find_allocation(static_cast<const char*>(address) + page_size());
  const bool is_underrun = !is_in(memory) && next && next != memory && next->is_live() &&
                           (!memory || next->start() - at < at - memory->pages().end);
  if (is_underrun) memory = next;
  if (!memory) {
    return raise(Rule::out_of_bounds,
                 fmt::format("the host {} {}, which is in no allocation", verb, address), evidence);
  }
  if (!memory->is_live()) evidence.push_back({"freed at", memory->identity().released});
  evidence.push_back({"created at", memory->identity().created});
  const auto offset = static_cast<std::ptrdiff_t>(memory->offset_of(address));
  raise(memory->is_live() ? Rule::out_of_bounds : Rule::use_after_release,
        fmt::format("the host {} byte {} of {}, which {}", verb, offset, memory->describe(),
                    !memory->is_live() ? fmt::format("was {}", memory->identity().kind->ended)
                    : is_underrun      ? "is before its start"
                                       : "is past its end"),
        evidence);
}

// These run no exit handler.
template <void (*end)(int)>
[[noreturn]] void report_and_end(int status) {
  report_doubtful_reads_in_crash();
  end(status);
  __builtin_unreachable();
}

struct SuddenExits {
  const std::array<ImportHook, 3> table{
      ImportHook::of<void(int)>("_exit", report_and_end<_exit>, _exit),
      ImportHook::of<void(int)>("_Exit", report_and_end<_Exit>, _Exit),
      ImportHook::of<void(int)>("quick_exit", report_and_end<quick_exit>, quick_exit)};
  ImportHooks hooks{table};
};

bool is_in_live_memory(const void* address) {
  if (!is_fenced_address(address)) return true;
  const Allocation* memory = find_allocation(address);
  return memory && !memory->is_retired() &&
         reinterpret_cast<std::uintptr_t>(address) < memory->pages().end;
}

bool open_page_of(const void* address) {
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_size() * page_size();
  return mprotect(reinterpret_cast<void*>(page), 1, PROT_READ | PROT_WRITE) == 0;
}

// Another thread may have opened the page since. If none has, the application has protected it.
bool is_worth_another_try() {
  [[gnu::tls_model("initial-exec")]] static thread_local std::uint64_t openings = 0;
  return std::exchange(openings, host_pages().openings()) != host_pages().openings();
}

// The thread that faulted has the lock.
bool judge_access(const siginfo_t& fault, const ucontext_t& context, bool was_in_driver) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault.si_addr);
  const bool is_live = is_in_live_memory(fault.si_addr);
  if (!is_live && is_in_guarded_body()) return false;
  if (is_live && (was_in_driver || is_in_guarded_body() ||
                  (is_on_driver_thread() && host_pages().is_running_commands())))
    return host_pages().on_drivers_fault(address) || is_worth_another_try();
  // A call that was given freed memory for its result is half done, and must keep the lock.
  if (was_in_driver) {
    report_stray_access(fault.si_addr, "gives this call", current_site());
    return open_page_of(fault.si_addr);
  }

  FaultStack stack(context);
  stack.add_python_frames();
  const auto wrote = fault_was_a_write(context);
  const pid_t thread = gettid();
  bool is_dealt_with = false;
  const auto judge = [&] {
    const MachineLock lock;
    const SiteId site = stack.site(host_code);
    if (is_in_live_memory(fault.si_addr)) {
      process_seen_in_flight = getpid();
      immortal<SuddenExits>().hooks.refresh();
      is_dealt_with = host_pages().on_hosts_fault(
          {address, faulting_instruction(context), wrote.value_or(true), site, thread});
    } else {
      report_stray_access(fault.si_addr, !wrote ? "touches" : *wrote ? "writes" : "reads", site);
      is_dealt_with = open_page_of(fault.si_addr);
    }
  };
  without_lock([&] { run_beside_signal_handler(std::cref(judge)); });
  if (host_pages().has_pages_to_close())
    set_alarm(std::chrono::steady_clock::now() + time_for_a_read);
  return is_dealt_with || is_worth_another_try();
}

void on_applications_free(const void* block, std::size_t size) {
  SiteId site = no_site;
  const auto where = [&] { return site != no_site ? site : site = capture_site(host_code); };
  host_pages().forget(block, size);
  host_buffers().on_free(block, size, std::cref(where));
  Loan::note_free(block, size, std::cref(where));
}

[[gnu::constructor]] void listen_to_applications_frees() { listen_to_frees(on_applications_free); }

}  // namespace

bool let_host_access_go_on(const siginfo_t& fault, const ucontext_t& context) {
  if (!may_be_protected(fault.si_addr)) return false;
  bool is_dealt_with = false;
  const bool was_in_driver = holds_machine_lock();
  const auto judge = [&] {
    if (!was_in_driver) lock_machine();
    is_dealt_with = judge_access(fault, context, was_in_driver);
    if (!was_in_driver) unlock_machine();
  };
  run_in_signal_handler(std::cref(judge));
  if (process_seen_in_flight != 0) install_abort_handlers();
  return is_dealt_with;
}

void report_doubtful_reads_in_crash() {
  if (process_seen_in_flight != getpid() || holds_machine_lock()) return;
  run_beside_signal_handler([] {
    if (!try_lock_machine_for(std::chrono::seconds(1))) return;
    host_pages().report_doubtful_reads();
    unlock_machine();
  });
}

}  // namespace gpumock::core
