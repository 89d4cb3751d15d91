// Events that several processes record or signal, and wait for.
//
// Another process may tell this one, by any means, that a shared event has completed. So the host
// counts as knowing of each task that completes one. A task that waits for another process is
// ordered after all that the host knows when that wait ends.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "core/order/queue.hpp"
#include "core/os/shared_pages.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

enum class PeerWait : std::uint8_t { pending, over, hopeless };

// Makes a command that polls `look`, under the lock, until the wait is over. If the wait is
// hopeless, the command fails with a warning. `look` must capture no Ref.
Command wait_for_peer(std::function<PeerWait()> look);
// Whether such a command has just failed on this thread. The executor calls it.
bool take_failure_of_peer_wait();

// Calls `publish` under the lock when the task finishes, and makes sure that the task runs.
void tell_peers_after(Task& task, std::function<void()> publish);

// An event that stands for its latest record, as CUDA's and HIP's do.
class SharedRecords {
 public:
  // Throws std::bad_alloc.
  static std::shared_ptr<SharedPages> create_pages();
  // Its waits for other processes go on `queue`, where they hold up nothing.
  SharedRecords(std::shared_ptr<SharedPages> pages, Queue& queue)
      : pages_(std::move(pages)), queue_(&queue) {}

  SharedPages& pages() const { return *pages_; }
  // The event now stands for the task.
  void record(Task& task);
  // If another process has recorded the event since, replaces `task` by one that finishes with that
  // record, or fails if that process ends first. `task` becomes null once the record has finished.
  void catch_up(Ref<Task>& task);
  // The state of the latest record, without making a task. A record by this process counts as over.
  PeerWait look_at_peer() const;

 private:
  std::function<PeerWait()> look_at(std::uint64_t latest) const;

  std::shared_ptr<SharedPages> pages_;
  Ref<Queue> queue_;
  std::uint64_t known_record_ = 0;
  bool is_own_record_ = false;
};

// Events that are set and reset, as those of a Level Zero pool are. Copies are the same events.
class SharedFlags {
 public:
  // None is set at first. Throws std::bad_alloc.
  static SharedFlags create(std::size_t count);
  explicit SharedFlags(std::shared_ptr<SharedPages> pages) : pages_(std::move(pages)) {}

  SharedPages& pages() const { return *pages_; }
  std::size_t count() const { return pages_->size() / sizeof(Slot); }
  bool is_set(std::size_t index) const { return slot(index).is_set; }
  // Of the command that set it.
  Timestamps times(std::size_t index) const { return slot(index).times; }
  void set(std::size_t index, bool value, const Timestamps& times = {}) const;
  // The wait is hopeless once a process that had the flags open has ended, and no other has them
  // open.
  PeerWait look_at(std::size_t index) const;

 private:
  struct Slot {
    std::atomic<bool> is_set;
    Timestamps times;
  };

  Slot& slot(std::size_t index) const { return reinterpret_cast<Slot*>(pages_->bytes())[index]; }

  std::shared_ptr<SharedPages> pages_;
};

}  // namespace gpumock::core
