#include "core/sim/device_faults.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/config/fault_trigger.hpp"
#include "core/config/options.hpp"
#include "core/report/current_call.hpp"
#include "core/report/journal.hpp"
#include "core/sim/execute.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::array<std::string_view, 3> fallible_actions{"copy", "fill", "kernel"};
std::array<std::uint64_t, fallible_actions.size()> submitted_actions{};

// By name, which CUDA's driver and runtime share.
struct LostApis : std::set<std::string_view> {};

std::size_t kind_of_action(std::string_view name) {
  return std::ranges::find(fallible_actions, name) - fallible_actions.begin();
}

}  // namespace

CommandFault parse_command_fault(std::string_view text) {
  const FaultTrigger trigger = parse_fault_trigger(text, "command");
  const std::size_t kind = kind_of_action(trigger.name);
  if (kind == fallible_actions.size()) {
    throw InputError(
        unknown_name("command", trigger.name, {fallible_actions.begin(), fallible_actions.end()}));
  }
  return {static_cast<FallibleCommand>(kind), trigger.number_after(submitted_actions[kind]),
          std::string(text)};
}

bool is_chosen_to_fail(const Command& command) {
  // A fault counts from when it is set, so the commands before the first need no counting.
  if (!faults_are_possible()) return false;
  const std::size_t kind = kind_of_action(action_name(command));
  if (kind == fallible_actions.size()) return false;
  const std::uint64_t number = ++submitted_actions[kind];
  bool fails = false;
  for (const CommandFault& fault : options().command_faults) {
    if (static_cast<std::size_t>(fault.kind) != kind ||
        (fault.number != 0 && fault.number != number))
      continue;
    unstruck_faults().erase(fault.text);
    fails = true;
  }
  if (fails) ++journal().counters().failed_commands;
  return fails;
}

void lose_devices(const ApiNames& names) {
  immortal<LostApis>().insert(names.api);
  ++journal().counters().device_losses;
}

bool has_lost_devices(const Callee* entry) {
  return entry && entry->names && immortal<LostApis>().contains(entry->names->api);
}

bool device_is_lost() { return current_call() && has_lost_devices(&current_call()->callee()); }

bool is_on_lost_device(const Activity& activity) {
  return faults_are_possible() && has_lost_devices(site_entry(activity.submitted));
}

void recover_lost_devices() { immortal<LostApis>().clear(); }

}  // namespace gpumock::core
