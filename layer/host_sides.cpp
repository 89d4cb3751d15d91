#include "layer/host_sides.hpp"

#include <algorithm>
#include <deque>

#include "core/order/host_buffers.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::layer {
namespace {

// With more in flight, the oldest is distrusted for good.
constexpr std::size_t max_host_writes = 256;

struct HostWrite {
  core::ByteRange bytes;
  Ref<Task> task;
};

struct HostWrites : std::deque<HostWrite> {};

// One range around all that is distrusted.
core::ByteRange distrusted{UINTPTR_MAX, 0};
std::size_t waiting_host_code = 0;

core::ByteRange range_of(const Place& place) {
  const auto begin = reinterpret_cast<std::uintptr_t>(place.host);
  return {begin, begin + place.shape.span()};
}

bool overlap(core::ByteRange one, core::ByteRange other) {
  return one.begin < other.end && other.begin < one.end;
}

void distrust(core::ByteRange bytes) {
  distrusted = {std::min(distrusted.begin, bytes.begin), std::max(distrusted.end, bytes.end)};
}

bool only_host_may_change(const Place& source) {
  const core::ByteRange bytes = range_of(source);
  return !source.kernels_may_write && waiting_host_code == 0 && !overlap(bytes, distrusted) &&
         std::ranges::none_of(core::immortal<HostWrites>(), [&](const HostWrite& write) {
           return overlap(bytes, write.bytes) && !write.task->is_known();
         });
}

void note_host_write(const Place& destination, Task& task) {
  auto& writes = core::immortal<HostWrites>();
  for (; !writes.empty(); writes.pop_front()) {
    if (writes.front().task->is_known()) continue;
    if (writes.size() < max_host_writes) break;
    distrust(writes.front().bytes);
  }
  writes.push_back({range_of(destination), &task});
}

template <typename Visit>
void for_each_host_side(const Command& command, Visit visit) {
  if (command.is_blocking) return;
  for (const auto* side : {&command.source, &command.destination}) {
    if (*side && (*side)->host && !(*side)->shape.extent.empty())
      visit(**side, core::HostBuffer((*side)->host, (*side)->shape, side == &command.source));
  }
}

}  // namespace

void watch_host_sides(const Command& command, Task& task) {
  core::HostBuffers& buffers = core::host_buffers();
  // A write that never ends stops the comparing, and leaves the watch for a free.
  const auto stop_comparing = [&](const Place& place) {
    buffers.begin_write(place.host, place.shape.span());
  };
  if (command.destination && command.destination->host) stop_comparing(*command.destination);
  for_each_host_side(command, [&](const Place& place, const core::HostBuffer& buffer) {
    buffers.watch(buffer, place.owner.get(), task.activity(), /*samples=*/true);
    if (!buffer.is_source) note_host_write(place, task);
    if (!buffer.is_source || !only_host_may_change(place)) stop_comparing(place);
  });
}

void start_host_sides(const Command& command, const Task& task, bool has_run) {
  for_each_host_side(command, [&](const Place& /*place*/, const core::HostBuffer& buffer) {
    if (has_run) {
      core::host_buffers().on_start(buffer, *task.activity());
    } else {
      core::host_buffers().on_cancel(buffer, *task.activity());
    }
  });
}

void distrust(const void* address, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  distrust({begin, begin + size});
  core::host_buffers().begin_write(address, size);
}

void distrust_all_host_memory() { distrust(nullptr, PTRDIFF_MAX); }

void distrust_host_writes_in_flight() {
  for (auto& writes = core::immortal<HostWrites>(); !writes.empty(); writes.pop_front()) {
    if (!writes.front().task->is_known()) distrust(writes.front().bytes);
  }
}

void begin_host_code() { ++waiting_host_code; }

void end_host_code() { --waiting_host_code; }

bool awaits_host_code() { return waiting_host_code != 0; }

}  // namespace gpumock::layer
