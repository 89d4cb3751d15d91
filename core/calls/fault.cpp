#include "core/calls/fault.hpp"

#include <fmt/core.h>

#include "core/calls/entry_point.hpp"
#include "core/calls/fallible_calls.hpp"
#include "core/config/fault_trigger.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/executor.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

Code parse_code(const Api& api, std::string_view text) {
  std::vector<std::string> names;
  for (const NamedCode& named : api.names.codes) {
    if (named.name == text) return named.code;
    names.emplace_back(named.name);
  }
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  if (!magnitude || *magnitude > INT32_MAX) throw InputError(unknown_name("code", text, names));
  return negative ? -static_cast<Code>(*magnitude) : static_cast<Code>(*magnitude);
}

bool strikes(const Fault& fault, const EntryPoint& called) {
  if (fault.entry_point != &called || (fault.call_number != 0 && fault.call_number != called.calls))
    return false;
  unstruck_faults().erase(fault.text);
  return true;
}

Code device_loss_code(const EntryPoint& entry) {
  const Api& api = *entry.api;
  const Code code = api.device_lost != 0 ? api.device_lost : api.out_of_memory;
  if (options().device_loss && strikes(*options().device_loss, entry)) lose_devices(api.names);
  return has_lost_devices(&entry) && entry.fault_code != 0 ? code : 0;
}

// A program whose wait fails, or whose device is lost, has done all it can, and may clean up. So
// its work ends now, and is checked against nothing that follows.
void write_off_work_if_unawaitable(const EntryPoint& failed) {
  if (failed.purpose != Purpose::waits && !has_lost_devices(&failed)) return;
  if (options().schedule != Schedule::manual) executor().run_all();
  Executor::forget_past();
}

}  // namespace

Fault parse_fault(std::string_view text) {
  const std::size_t equals = text.find('=');
  const FaultTrigger trigger = parse_fault_trigger(text.substr(0, equals), "call");
  const EntryPoint& entry = find_entry_point(trigger.name);

  Fault fault{&entry, trigger.number_after(entry.calls), entry.fault_code, std::string(trim(text))};
  if (fault.code == 0) fault.code = entry.api->out_of_memory;
  if (equals != std::string_view::npos) {
    fault.code = parse_code(*entry.api, trim(text.substr(equals + 1)));
    if (fault.code == 0) throw InputError(fmt::format("in \"{}\", the code is no failure", text));
  }
  return fault;
}

Code find_injected_fault(const EntryPoint& called) {
  Code code = device_loss_code(called);
  bool has_struck = false;
  for (const Fault& fault : options().faults) {
    // The first decides the code.
    if (!strikes(fault, called) || std::exchange(has_struck, true)) continue;
    note_injected_fault();
    code = fault.code;
  }
  if (code != 0) write_off_work_if_unawaitable(called);
  return code;
}

}  // namespace gpumock::core
