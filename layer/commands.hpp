// The commands that a real driver has accepted, on the timeline. Nothing runs here: a task finishes
// as soon as all that it waits for has, and counts as in flight until the host learns of it.
#pragma once

#include <functional>
#include <optional>

#include "core/order/mapped_range.hpp"
#include "layer/memory.hpp"

namespace gpumock::layer {

struct Command {
  const char* action = "marker";
  core::Name kernel;
  std::optional<Place> source, destination;
  core::Objects also_uses, allocates, frees;
  core::Ordering ordering;
  Ref<core::MappedRange> maps, unmaps;  // for writing
  bool is_mapping = false;              // or an unmap
  bool is_blocking = false;
  // The host may see its end without a call, as by polling memory that it writes.
  bool may_tell_host = false;
  // False where no finding could name it. A framework's stacks cost as much as its launches.
  bool needs_stack = true;
  std::function<void()> on_finish;
};

// For each command that the driver has accepted, also one that needs no task.
void count_usage(const Command& command);
Ref<Task> submit(core::Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for);

// For what the application opens by hand.
Ref<Task> make_gate(const Object& subject);
void open_gate(Task& gate, bool has_failed);

void learn(std::span<const Ref<Task>> tasks);
// After a call that orders work in a way that is not known. No later command is checked against
// an earlier one.
void assume_all_finished();

// For `gpumock compare`, after a transfer to the host. Unless it has blocked, `wait` waits for it
// on the driver, without the lock, and the checks do not hear of that.
void record_fetch(const Task& transfer, const Place& destination,
                  const std::function<bool()>& wait);

}  // namespace gpumock::layer
