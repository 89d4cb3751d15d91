#include "core/calls/fault.hpp"

#include <fmt/core.h>

#include "core/calls/entry_point.hpp"
#include "core/calls/fault_trigger.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

Code parse_code(const Api& api, std::string_view text) {
  std::vector<std::string> names;
  for (const NamedCode& named : api.codes) {
    if (named.name == text) return named.code;
    names.emplace_back(named.name);
  }
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  if (!magnitude || *magnitude > INT32_MAX) throw InputError(unknown_name("code", text, names));
  return negative ? -static_cast<Code>(*magnitude) : static_cast<Code>(*magnitude);
}

}  // namespace

bool Fault::hits(const EntryPoint& called) const {
  return entry == &called && (call_number == 0 || call_number == called.calls);
}

Fault parse_fault(std::string_view text) {
  const std::size_t equals = text.find('=');
  const FaultTrigger trigger = parse_fault_trigger(text.substr(0, equals), "call");
  const EntryPoint& entry = find_entry_point(trigger.name);

  Fault fault{&entry, trigger.number_after(entry.calls), entry.fault_code()};
  if (fault.code == 0) fault.code = entry.api->out_of_memory;
  if (equals != std::string_view::npos) {
    fault.code = parse_code(*entry.api, trim(text.substr(equals + 1)));
    if (fault.code == 0) throw InputError(fmt::format("in \"{}\", the code is no failure", text));
  }
  return fault;
}

}  // namespace gpumock::core
