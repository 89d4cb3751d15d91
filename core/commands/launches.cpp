#include "core/commands/launches.hpp"

#include <fmt/core.h>

#include <map>

#include "core/findings/findings.hpp"
#include "core/findings/journal.hpp"
#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"
#include "core/support/ring.hpp"

namespace gpumock::core {
namespace {

struct StandInsByKernel : std::map<std::string, std::shared_ptr<const StandIn>> {};
struct LaunchLog : Ring<Launch, 1024> {};

void log_launch(Launch launch) {
  for (Argument& argument : launch.arguments) argument.memory = {};
  immortal<LaunchLog>().push(std::move(launch));
  ++journal().counters().launches;
}

}  // namespace

std::shared_ptr<const StandIn> set_stand_in(const std::string& kernel,
                                            std::shared_ptr<const StandIn> stand_in) {
  return std::exchange(immortal<StandInsByKernel>()[kernel], std::move(stand_in));
}

std::vector<std::shared_ptr<const StandIn>> remove_stand_ins() {
  std::vector<std::shared_ptr<const StandIn>> removed;
  for (auto& [kernel, stand_in] : immortal<StandInsByKernel>()) removed.push_back(stand_in);
  immortal<StandInsByKernel>().clear();
  return removed;
}

bool perform(const Launch& launch, SiteId origin) {
  log_launch(launch);
  const auto& stand_ins = immortal<StandInsByKernel>();
  const auto found = stand_ins.find(launch.kernel);
  if (found == stand_ins.end() || !found->second) {
    ++journal().counters().launches_without_stand_in;
    return true;
  }

  for (const Argument& argument : launch.arguments) {
    if (argument.memory.storage) argument.memory.storage->bytes();
  }
  std::string complaint;
  {
    std::shared_ptr<const StandIn> stand_in = found->second;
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
