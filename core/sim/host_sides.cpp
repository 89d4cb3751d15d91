#include "core/sim/host_sides.hpp"

#include "core/order/host_buffers.hpp"
#include "core/os/sanitizers.hpp"
#include "core/sim/host_copies.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/untouched_pages.hpp"

namespace gpumock::core {
namespace {

template <typename Visit>
void for_each_watched(const Command& command, Visit visit) {
  const auto* copy = std::get_if<Copy>(&command.action);
  if (!copy || copy->extent.empty()) return;
  const auto side = [&](const Place& place, bool is_source) {
    if (place.is_private || !place.is_host_visible()) return;
    visit(HostBuffer{place.bytes(), place.shape(copy->extent), is_source}, place.owner.get());
  };
  side(copy->source, true);
  // Protected pages watch a destination in the driver's own memory.
  if (!copy->destination.owner || has_address_sanitizer()) side(copy->destination, false);
}

void for_each_host_write(const Command& command,
                         void (HostBuffers::*note)(const void*, std::size_t)) {
  const auto write = [&](const Place& place, std::size_t size) {
    if (place.is_host_visible()) (host_buffers().*note)(place.bytes(), size);
  };
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    write(copy->destination, copy->destination.span_of(copy->extent));
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    write(fill->destination, fill->destination.span_of(fill->extent));
  } else if (const auto* launch = std::get_if<Launch>(&command.action)) {
    for (const Argument& argument : launch->arguments) {
      if (argument.memory.owner && argument.may_write) write(argument.memory, argument.memory_size);
    }
  }
}

}  // namespace

void watch_host_sides(const Command& command, Task& task) {
  for_each_watched(command, [&](const HostBuffer& buffer, Object* owner) {
    host_buffers().watch(buffer, owner, task.activity());
  });
  host_pages().on_release(command, task);
}

bool begin_host_sides(const Command& command, Task& task) {
  untouched_pages().begin_run(command);
  host_pages().begin_run(command, task);
  HostCopy::begin_run(command);
  if (host_buffers().empty()) return true;
  bool can_run = true;
  for_each_watched(command, [&](const HostBuffer& buffer, Object* /*owner*/) {
    can_run = host_buffers().on_start(buffer, *task.activity()) && can_run;
  });
  for_each_host_write(command, &HostBuffers::begin_write);
  return can_run;
}

bool end_host_sides(const Command& command, Task& task, const RunResult& result) {
  untouched_pages().define();
  if (!host_buffers().empty()) for_each_host_write(command, &HostBuffers::end_write);
  HostCopy::end_run(command, task, result.footprint);
  return host_pages().end_run(command, task, result);
}

void hand_to_running_command(const Allocation& memory) {
  host_buffers().forget(memory.address(), memory.size());
  host_pages().open(memory.address(), memory.size());
}

void cancel_host_sides(const Command& command, const Task& task) {
  for_each_watched(command, [&](const HostBuffer& buffer, Object* /*owner*/) {
    host_buffers().on_cancel(buffer, *task.activity());
  });
  host_pages().on_cancel(task);
}

}  // namespace gpumock::core
