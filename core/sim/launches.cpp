#include "core/sim/launches.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <map>
#include <mutex>
#include <set>

#include "core/config/options.hpp"
#include "core/report/journal.hpp"
#include "core/report/usage.hpp"
#include "core/sim/allocation.hpp"
#include "core/support/immortal.hpp"
#include "core/support/ring.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct StandInsByKernel : std::map<std::string, std::shared_ptr<KernelRunner>> {};
struct LastingStandIns : StandInsByKernel {};
struct KernelSymbols : std::set<std::string, std::less<>> {};
// Apart from the set, whose making ThreadSanitizer would otherwise take to race with locking it.
constinit std::mutex kernel_symbols_mutex;
struct LaunchLog : Ring<Launch, 1024> {};

// Before the machine starts, so that a fork takes the machine's lock first.
[[gnu::constructor]] void keep_forks_out_of_kernel_symbols() {
  const auto unlock = [] { kernel_symbols_mutex.unlock(); };
  pthread_atfork([] { kernel_symbols_mutex.lock(); }, unlock, unlock);
}

void log_launch(Launch launch) {
  for (Argument& argument : launch.arguments) argument.memory = {};
  launch.guessed_memory.clear();
  launch.freed_memory.clear();
  launch.variables.clear();
  launch.code.reset();
  launch.pools = nullptr;
  immortal<LaunchLog>().push(std::move(launch));
  count_launch();
}

void mark_contents_unknown(const Launch& launch) {
  const auto mark = [](const Ref<Object>& memory) {
    if (auto* allocation = dynamic_cast<Allocation*>(memory.get()))
      allocation->has_unknown_contents = true;
  };
  for (const Argument& argument : launch.arguments) mark(argument.memory.owner);
  for (const Ref<Object>& memory : launch.guessed_memory) mark(memory);
}

}  // namespace

std::shared_ptr<KernelRunner> find_stand_in(const std::string& kernel) {
  const auto found = immortal<StandInsByKernel>().find(kernel);
  return found == immortal<StandInsByKernel>().end() ? nullptr : found->second;
}

std::shared_ptr<KernelRunner> set_stand_in(const std::string& kernel,
                                           std::shared_ptr<KernelRunner> stand_in) {
  return std::exchange(immortal<StandInsByKernel>()[kernel], std::move(stand_in));
}

std::vector<std::shared_ptr<KernelRunner>> remove_stand_ins() {
  std::vector<std::shared_ptr<KernelRunner>> removed;
  for (auto& [kernel, stand_in] : immortal<StandInsByKernel>()) removed.push_back(stand_in);
  immortal<StandInsByKernel>() = immortal<LastingStandIns>();
  return removed;
}

void keep_stand_ins() { immortal<LastingStandIns>() = {immortal<StandInsByKernel>()}; }

std::shared_ptr<KernelRunner> stand_in_for(const Launch& launch) {
  if (immortal<StandInsByKernel>().empty()) return nullptr;
  auto stand_in = find_stand_in(launch.kernel);
  return stand_in || launch.source_name.empty() ? stand_in : find_stand_in(launch.source_name);
}

std::shared_ptr<KernelRunner> runner_for(const Launch& launch) {
  auto stand_in = stand_in_for(launch);
  return stand_in || !options().runs_device_code ? stand_in : launch.code;
}

bool runs_own_code(const Launch& launch) {
  return launch.code && runner_for(launch) == launch.code;
}

void note_kernel(std::string_view symbol) {
  const std::lock_guard guard(kernel_symbols_mutex);
  if (!immortal<KernelSymbols>().contains(symbol)) immortal<KernelSymbols>().emplace(symbol);
}

void report_unmatched_stand_ins(bool is_at_exit) {
  if (immortal<StandInsByKernel>().empty()) return;
  const std::lock_guard guard(kernel_symbols_mutex);
  // A process with no kernel at all may have been given the stand-ins for the sake of another.
  if (immortal<KernelSymbols>().empty()) return;
  std::vector<std::string> names;
  for (const std::string& symbol : immortal<KernelSymbols>()) {
    if (std::string name = source_name_of(symbol); !name.empty()) names.push_back(std::move(name));
    names.push_back(symbol);
  }
  for (const auto& [kernel, stand_in] : immortal<StandInsByKernel>()) {
    if (!stand_in || std::ranges::count(names, kernel) != 0) continue;
    if (!is_at_exit && immortal<LastingStandIns>().contains(kernel)) continue;
    raise(Rule::invalid_call,
          "a stand-in matches no kernel of the program: " + unknown_name("kernel", kernel, names),
          {});
  }
}

void record_launch(const Launch& launch, SiteId origin, bool has_runner) {
  log_launch(launch);
  if (has_runner) return;
  ++journal().counters().launches_without_stand_in;
  mark_contents_unknown(launch);
  if (!options().runs_device_code) return;
  raise(Rule::kernel_not_run,
        fmt::format(
            "kernel \"{}\" computed nothing, since gpumock runs only OpenCL C, SPIR-V and PTX; "
            "give it a stand-in, "
            "or use --device-code skip if the test needs no result of it",
            launch.readable_name()),
        {{"launched at", origin}});
}

std::vector<Launch> logged_launches() { return immortal<LaunchLog>().oldest_first(); }

void clear_launch_log() { immortal<LaunchLog>().clear(); }

}  // namespace gpumock::core
