#include "core/sim/execute.hpp"

#include <fmt/core.h>

#include <new>

#include "core/os/memory_limits.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/transfers.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Plausible for a discrete GPU, so that programs which divide by an elapsed time get sane figures.
constexpr std::uint64_t bytes_per_ns = 25;
constexpr std::uint64_t launch_time_ns = 4000;

}  // namespace

void raise(const RunResult::Mishap& mishap, const char* label, SiteId origin) {
  std::vector<Evidence> evidence = mishap.before_launch;
  evidence.push_back({mishap.command_label ? mishap.command_label : label, origin});
  evidence.insert(evidence.end(), mishap.after_launch.begin(), mishap.after_launch.end());
  raise(mishap.rule, mishap.message, evidence, mishap.count);
}

bool commit_memory(const Command& command) {
  bool has_memory = true;
  command.for_each_place([&](const Place& place) {
    try {
      if (has_memory) place.bytes();
    } catch (const std::bad_alloc&) {
      has_memory = false;
      print_error(fmt::format(
          "a {} fails: the host has no memory for the bytes of {}{}", action_name(command),
          place.owner ? place.owner->describe() : "its buffer", describe_memory_limits()));
    }
  });
  return has_memory;
}

RunResult execute(const Command& command, const KernelRunner* runner) {
  if (runner) return runner->run(std::get<Launch>(command.action));
  const auto* copy = std::get_if<Copy>(&command.action);
  const auto* fill = std::get_if<Fill>(&command.action);
  RunResult result{foreseen_footprint(command)};
  if ((copy && !perform(*copy)) || (fill && !perform(*fill))) {
    result.mishaps = {
        {Rule::out_of_bounds,
         "the transfer's host memory was unmapped or protected when the transfer ran"}};
    result.has_failed = true;
  }
  return result;
}

Footprint foreseen_footprint(const Command& command) {
  Footprint footprint;
  const auto add = [&](const Place& place, const Extent& extent, AccessKind kind) {
    if (place.is_private) return;
    footprint.reserve(2);
    footprint.push_back(place.access(extent, kind));
  };
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    add(copy->source, copy->extent, AccessKind::read);
    add(copy->destination, copy->extent, AccessKind::write);
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    add(fill->destination, fill->extent, AccessKind::write);
  }
  return footprint;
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

std::size_t transferred_bytes(const Command& command) {
  if (const auto* copy = std::get_if<Copy>(&command.action)) return copy->extent.bytes();
  const auto* fill = std::get_if<Fill>(&command.action);
  return fill ? fill->extent.bytes() : 0;
}

std::uint64_t device_time_ns(const Command& command) {
  return std::holds_alternative<Launch>(command.action) ? launch_time_ns
                                                        : transferred_bytes(command) / bytes_per_ns;
}

}  // namespace gpumock::core
