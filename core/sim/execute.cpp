#include "core/sim/execute.hpp"

#include <new>

#include "core/report/findings.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/transfers.hpp"

namespace gpumock::core {
namespace {

// Plausible for a discrete GPU, so that programs which divide by an elapsed time get sane figures.
constexpr std::uint64_t bytes_per_ns = 25;
constexpr std::uint64_t launch_time_ns = 4000;

bool report_if_faulted(bool transferred, const Command& command) {
  if (!transferred) {
    raise(Rule::out_of_bounds,
          "the transfer's host memory was unmapped or protected when the transfer ran",
          {{"enqueued at", command.origin}});
  }
  return transferred;
}

bool execute_action(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    return report_if_faulted(perform(*copy), command);
  }
  if (const auto* fill = std::get_if<Fill>(&command.action)) {
    return report_if_faulted(perform(*fill), command);
  }
  if (const auto* launch = std::get_if<Launch>(&command.action)) {
    return perform(*launch, command.origin);
  }
  return true;
}

}  // namespace

bool execute(const Command& command) {
  try {
    return execute_action(command);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

const char* action_name(const Command& command) {
  constexpr const char* names[] = {"marker", "copy", "fill", "kernel", "host function"};
  static_assert(std::size(names) == std::variant_size_v<Action>);
  const auto* call = std::get_if<HostCall>(&command.action);
  return call && call->only_polls ? "wait for a value" : names[command.action.index()];
}

bool reaches_into_host(const Command& command) {
  const auto* launch = std::get_if<Launch>(&command.action);
  bool reaches =
      launch ? stand_in_for(*launch) != nullptr : std::holds_alternative<HostCall>(command.action);
  command.for_each_place([&](const Place& place) { reaches = reaches || place.is_applications(); });
  return reaches;
}

std::uint64_t device_time_ns(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    return copy->extent.bytes() / bytes_per_ns;
  }
  if (const auto* fill = std::get_if<Fill>(&command.action)) {
    return fill->extent.bytes() / bytes_per_ns;
  }
  return std::holds_alternative<Launch>(command.action) ? launch_time_ns : 0;
}

}  // namespace gpumock::core
