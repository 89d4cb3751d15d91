#include "core/sim/launches.hpp"

#include <fmt/core.h>

#include <map>

#include "core/report/journal.hpp"
#include "core/sim/allocation.hpp"
#include "core/support/immortal.hpp"
#include "core/support/ring.hpp"

namespace gpumock::core {
namespace {

struct StandInsByKernel : std::map<std::string, std::shared_ptr<KernelRunner>> {};
struct LastingStandIns : StandInsByKernel {};
struct LaunchLog : Ring<Launch, 1024> {};

void log_launch(Launch launch) {
  for (Argument& argument : launch.arguments) argument.memory = {};
  launch.guessed_memory.clear();
  immortal<LaunchLog>().push(std::move(launch));
  ++journal().counters().launches;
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

std::shared_ptr<KernelRunner> runner_for(const Launch& launch) {
  auto stand_in = find_stand_in(launch.kernel);
  return stand_in || launch.source_name.empty() ? stand_in : find_stand_in(launch.source_name);
}

bool has_runners() { return !immortal<StandInsByKernel>().empty(); }

void record_launch(const Launch& launch, bool has_runner) {
  log_launch(launch);
  if (has_runner) return;
  ++journal().counters().launches_without_stand_in;
  mark_contents_unknown(launch);
}

std::vector<Launch> logged_launches() { return immortal<LaunchLog>().oldest_first(); }

void clear_launch_log() { immortal<LaunchLog>().clear(); }

}  // namespace gpumock::core
