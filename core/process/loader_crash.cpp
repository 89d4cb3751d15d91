#include "core/process/loader_crash.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <optional>

#include "core/calls/entry_point.hpp"
#include "core/os/fault_context.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/libraries.hpp"
#include "core/os/sanitizers.hpp"
#include "core/process/machine.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

template <typename T>
std::optional<T> peek(const char* address) {
  T value;
  if (!is_readable(address, sizeof value)) return std::nullopt;
  std::memcpy(&value, address, sizeof value);
  return value;
}

#if defined(__x86_64__)

// If the function had only just been entered.
char* return_address_of(const ucontext_t& context) {
  return peek<char*>(reinterpret_cast<char*>(context.uc_mcontext.gregs[REG_RSP])).value_or(nullptr);
}

// The function that `call` went to, directly or through the procedure linkage table. Loaders jump
// to the driver, and so leave no frame of their own when the target is garbage.
char* callee_before(char* return_address) {
  constexpr std::uint8_t call_relative = 0xe8;
  constexpr std::uint16_t call_through_table = 0x15ff;
  constexpr std::uint16_t jump_through_table = 0x25ff;
  constexpr std::uint32_t landing_pad = 0xfa1e0ff3;
  constexpr std::uint8_t bounds_prefix = 0xf2;
  constexpr std::uint16_t load_stub_index = 0xbb41;  // mold begins each stub with it
  const auto relative_to = [](char* end) { return end + peek<std::int32_t>(end - 4).value_or(0); };

  if (peek<std::uint16_t>(return_address - 6) == call_through_table) {
    return peek<char*>(relative_to(return_address)).value_or(nullptr);
  }
  if (peek<std::uint8_t>(return_address - 5) != call_relative) return nullptr;
  char* stub = relative_to(return_address);
  if (peek<std::uint32_t>(stub) == landing_pad) stub += 4;
  if (peek<std::uint16_t>(stub) == load_stub_index) stub += 6;
  if (peek<std::uint8_t>(stub) == bounds_prefix) stub += 1;
  if (peek<std::uint16_t>(stub) != jump_through_table) return nullptr;
  return peek<char*>(relative_to(stub + 6)).value_or(nullptr);
}

#else

char* return_address_of([[maybe_unused]] const ucontext_t& context) {
#if defined(__aarch64__)
  return reinterpret_cast<char*>(context.uc_mcontext.regs[30]);
#else
  return nullptr;
#endif
}

char* callee_before(char* /*return_address*/) { return nullptr; }

#endif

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

bool takes_a_handle(const EntryPoint& entry) {
  const std::string_view name = entry.name;
  return name != "clGetPlatformIDs" && name != "zeDriverGet" && name != "zeInitDrivers";
}

void report_loader_crash(const EntryPoint& entry, std::span<void* const> stack, int signal) {
  if (!try_lock_machine_for(std::chrono::seconds(1))) return;
  raise(Rule::invalid_handle,
        "crashed inside the loader, which reads the driver's functions through the call's first "
        "handle: that value was never a handle (uninitialised, overwritten, or the address of one)",
        {{"called at", intern_site(entry, options().stacks ? stack : stack.first(0))}});
  update_report_file({.signal = signal});
  unlock_machine();
}

}  // namespace

// Little of this is safe in a signal handler. But runtimes that recover from their own faults get
// no further than dladdr, and a thread that dies in a loader holds none of the C library's locks.
void explain_if_loader_crashed(const siginfo_t& fault, const ucontext_t& context) {
  char* const instruction = faulting_instruction(context);
  char* const return_address = return_address_of(context);
  const bool jumped_to_garbage = instruction == fault.si_addr;
  const EntryPoint* entry =
      loader_function_at(jumped_to_garbage ? callee_before(return_address) : instruction);
  // A loader only reads through a handle. Where it writes, a pointer for a result is at fault.
  if (!entry || fault_was_a_write(context).value_or(false) || !takes_a_handle(*entry)) return;
  static std::atomic_flag explained;
  if (explained.test_and_set()) return;

  std::array<void*, 64> frames{return_address};
  std::span<void* const> stack = std::span(frames).first(1);
  if (!jumped_to_garbage) {
    stack = std::span(frames).first(backtrace(frames.data(), frames.size()));
    stack = {std::ranges::find(stack, instruction), stack.end()};
  }
  const auto report = [&] { report_loader_crash(*entry, stack, fault.si_signo); };
  run_beside_signal_handler(std::cref(report));
}

}  // namespace gpumock::core
