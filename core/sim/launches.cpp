#include "core/sim/launches.hpp"

#include <fmt/core.h>

#include <map>

#include "core/os/lock.hpp"
#include "core/report/findings.hpp"
#include "core/report/journal.hpp"
#include "core/sim/allocation.hpp"
#include "core/support/immortal.hpp"
#include "core/support/ring.hpp"

namespace gpumock::core {
namespace {

struct StandInsByKernel : std::map<std::string, std::shared_ptr<const StandIn>> {};
struct LastingStandIns : StandInsByKernel {};
struct LaunchLog : Ring<Launch, 1024> {};

std::shared_ptr<const StandIn> find_stand_in(const std::string& kernel) {
  const auto found = immortal<StandInsByKernel>().find(kernel);
  return found == immortal<StandInsByKernel>().end() ? nullptr : found->second;
}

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

std::shared_ptr<const StandIn> set_stand_in(const std::string& kernel,
                                            std::shared_ptr<const StandIn> stand_in) {
  return std::exchange(immortal<StandInsByKernel>()[kernel], std::move(stand_in));
}

std::vector<std::shared_ptr<const StandIn>> remove_stand_ins() {
  std::vector<std::shared_ptr<const StandIn>> removed;
  for (auto& [kernel, stand_in] : immortal<StandInsByKernel>()) removed.push_back(stand_in);
  immortal<StandInsByKernel>() = immortal<LastingStandIns>();
  return removed;
}

void keep_stand_ins() { immortal<LastingStandIns>() = {immortal<StandInsByKernel>()}; }

std::shared_ptr<const StandIn> stand_in_for(const Launch& launch) {
  auto stand_in = find_stand_in(launch.kernel);
  return stand_in || launch.source_name.empty() ? stand_in : find_stand_in(launch.source_name);
}

bool perform(const Launch& launch, SiteId origin) {
  log_launch(launch);
  std::shared_ptr<const StandIn> stand_in = stand_in_for(launch);
  if (!stand_in) {
    ++journal().counters().launches_without_stand_in;
    mark_contents_unknown(launch);
    return true;
  }

  for (const Argument& argument : launch.arguments) {
    if (argument.memory.storage) argument.memory.storage->bytes();
  }
  std::string complaint;
  {
    const MachineUnlock unlock;
    complaint = (*stand_in)(launch);
    stand_in.reset();
  }
  if (complaint.empty()) return true;
  raise(Rule::invalid_call,
        fmt::format("the stand-in of kernel \"{}\" failed: {}", launch.kernel, complaint),
        {{"launched at", origin}});
  return false;
}

std::vector<Launch> logged_launches() { return immortal<LaunchLog>().oldest_first(); }

void clear_launch_log() { immortal<LaunchLog>().clear(); }

}  // namespace gpumock::core
