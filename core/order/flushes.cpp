#include "core/order/flushes.hpp"

#include <fmt/core.h>

#include "core/os/thread_serial.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

// Each task copies the list of the one before it.
constexpr std::size_t max_unflushed_queues = 64;

bool awaits_flush(const Activity& need) {
  return need.queue->needs_flush && need.sequence > need.queue->flushed_through &&
         !(need.stamp.lane && need.stamp.is_known());
}

}  // namespace

void UnflushedNeeds::add(const Ref<Activity>& need) {
  if (!awaits_flush(*need)) return;
  std::erase_if(latest_of_each_queue_,
                [](const Ref<Activity>& other) { return !awaits_flush(*other); });
  for (Ref<Activity>& other : latest_of_each_queue_) {
    if (other->queue.get() != need->queue.get()) continue;
    if (need->sequence > other->sequence) other = need;
    return;
  }
  if (latest_of_each_queue_.size() < max_unflushed_queues) latest_of_each_queue_.push_back(need);
}

void UnflushedNeeds::add_all(const UnflushedNeeds& others) {
  for (const Ref<Activity>& need : others.latest_of_each_queue_) add(need);
}

void UnflushedNeeds::report_each() {
  for (const Ref<Activity>& need : std::exchange(latest_of_each_queue_, {})) {
    if (!awaits_flush(*need)) continue;
    std::vector<Evidence> evidence{{"waited at", current_site()}};
    need->add_to(evidence);
    // Another thread that is filling the queue may be just about to flush it.
    const bool is_own_queue = need->queue->enqueuing_thread == thread_serial();
    raise(Rule::unflushed_wait,
          fmt::format("this wait depends on {}, and that queue has not been flushed since, so a "
                      "driver may never start it",
                      need->describe()),
          evidence, 1, is_own_queue ? Severity::error : Severity::warning);
    // The fake runs it regardless, and the other tasks of this wait need not report it again.
    need->queue->flushed_through = need->sequence;
  }
}

}  // namespace gpumock::core
