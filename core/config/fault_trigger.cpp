#include "core/config/fault_trigger.hpp"

#include <fmt/core.h>

#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {

std::atomic<bool> any_fault_was_parsed = false;

std::set<std::string>& unstruck_faults() {
  struct Unstruck : std::set<std::string> {};
  return immortal<Unstruck>();
}

std::uint64_t FaultTrigger::number_after(std::uint64_t so_far) const {
  return nth == 0 ? 0 : saturating_add(so_far, nth);
}

FaultTrigger parse_fault_trigger(std::string_view text, std::string_view counted) {
  any_fault_was_parsed = true;
  const std::size_t at = text.find('@');
  const std::string_view name = trim(text.substr(0, at));
  if (at == std::string_view::npos) return {name};
  const auto nth = parse_unsigned(trim(text.substr(at + 1)));
  if (!nth || *nth == 0) {
    throw InputError(
        fmt::format("in \"{}\", the {} after @ must be a number from 1", text, counted));
  }
  return {name, *nth};
}

}  // namespace gpumock::core
