#include "core/calls/device_faults.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/calls/call.hpp"
#include "core/calls/fault_trigger.hpp"
#include "core/commands/execute.hpp"
#include "core/commands/scheduler.hpp"
#include "core/findings/journal.hpp"
#include "core/process/machine.hpp"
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

bool has_lost_devices(const EntryPoint* entry) {
  return entry && entry->api && immortal<LostApis>().contains(entry->api->name);
}

}  // namespace

CommandFault parse_command_fault(std::string_view text) {
  const FaultTrigger trigger = parse_fault_trigger(text, "command");
  const std::size_t kind = kind_of_action(trigger.name);
  if (kind == fallible_actions.size()) {
    throw InputError(
        unknown_name("command", trigger.name, {fallible_actions.begin(), fallible_actions.end()}));
  }
  return {kind, trigger.number_after(submitted_actions[kind])};
}

bool is_chosen_to_fail(const Command& command) {
  // A fault counts from when it is set, so the commands before the first need no counting.
  if (!faults_are_possible()) return false;
  const std::size_t kind = kind_of_action(action_name(command));
  if (kind == fallible_actions.size()) return false;
  const std::uint64_t number = ++submitted_actions[kind];
  const bool fails = std::ranges::any_of(options().command_faults, [&](const CommandFault& fault) {
    return fault.kind == kind && (fault.number == 0 || fault.number == number);
  });
  if (fails) ++journal().counters().failed_commands;
  return fails;
}

std::optional<Code> device_loss_code(const EntryPoint& entry) {
  if (!faults_are_possible()) return std::nullopt;
  const Api& api = *entry.api;
  const Code code = api.device_lost != 0 ? api.device_lost : api.out_of_memory;
  if (options().device_loss && options().device_loss->hits(entry)) {
    immortal<LostApis>().insert(api.name);
    ++journal().counters().device_losses;
  }
  return has_lost_devices(&entry) && entry.fault_code() != 0 ? std::optional(code) : std::nullopt;
}

void write_off_work_if_unawaitable(const EntryPoint& failed) {
  constexpr std::string_view words_of_waits[] = {"Finish", "WaitFor", "Synchronize", "Query",
                                                 "Status"};
  const bool is_wait = std::ranges::any_of(words_of_waits, [&](std::string_view word) {
    return std::string_view(failed.name).find(word) != std::string_view::npos;
  });
  if (!is_wait && !has_lost_devices(&failed)) return;
  if (options().schedule != Schedule::manual) scheduler().run_all();
  scheduler().forget_past();
}

bool device_is_lost() { return Call::current() && has_lost_devices(&Call::current()->entry()); }

bool is_on_lost_device(const Activity& activity) {
  return faults_are_possible() && has_lost_devices(site_entry(activity.submitted));
}

void recover_lost_devices() { immortal<LostApis>().clear(); }

}  // namespace gpumock::core
