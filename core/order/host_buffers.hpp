// Raises `host-memory-changed`. The application must leave a transfer's host memory alone from when
// the transfer could first start until the host knows that it has finished.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <tuple>

#include "core/ledger/object.hpp"
#include "core/order/activity.hpp"
#include "core/os/free_watch.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

class Task;

class HostBuffers {
 public:
  // Call this once the transfer no longer depends on a future action of the host, such as setting a
  // user event.
  void watch(const HostBuffer& buffer, Object* owner, const Ref<Activity>& transfer);
  // Returns false if the memory is gone, so that the transfer must not run.
  bool on_start(const HostBuffer& buffer, const Activity& transfer);
  // Call this instead of on_start() for a transfer that fails without running.
  void on_cancel(const HostBuffer& buffer, const Activity& transfer);
  void on_known(const Lane& lane);
  // Checks the queue's transfers now, since after this release the application may never wait for
  // them.
  void on_last_release(const Queue& queue);

  // A large source is slow to read, so these two release the lock meanwhile. Call the first before
  // a call returns, and the second before the host learns that the tasks have finished.
  void digest_large_sources();
  void verify_large_sources(std::span<const Ref<Task>> finished);
  bool has_large_sources() const { return !large_sources_.empty(); }

  // Report a free or a write that a hook or a page fault has caught.
  void on_free(const void* block, std::size_t size, const std::function<SiteId()>& site);
  void on_host_write(const void* address, std::size_t size, SiteId site);

  // Call these around a command's write, so that it is not taken for a change by the host.
  void begin_write(const void* address, std::size_t size);
  void end_write(const void* address, std::size_t size);
  // Stops watching memory that is about to change in a way that no command declares.
  void forget(const void* address, std::size_t size);
  void forget_all() { *this = {}; }
  bool empty() const { return watches_.empty(); }

 private:
  // Transfers of the same bytes share one watch.
  struct Watch {
    Ref<Object> owner;
    std::optional<FreeWatch> free_watch;
    std::optional<std::uint64_t> digest;
    std::uint64_t digest_turn = 0;  // the lock_turn() in which the digest was taken
    std::uint64_t version = 0;      // changes whenever a command writes it
    unsigned writers = 0;           // commands that are changing it now
    bool is_gone = false;
    bool is_on_stack = false;
    SiteId changed_at = no_site;
    BlockVector<Ref<Activity>> transfers;
  };
  using Watches = BlockMap<HostBuffer, Watch>;
  // A transfer's lane and position, and whether this is its source.
  using Key = std::tuple<std::uint64_t, std::uint64_t, bool>;

  static Key key_on_lane(const Activity& transfer, const HostBuffer& buffer);
  static bool needs_digest(const Watches::value_type& entry);
  static bool verify(Watches::value_type& entry, bool reads_large = true);
  static void compare(Watches::value_type& entry, std::optional<std::uint64_t> digest);
  static void report_change(Watches::value_type& entry, const char* change, const char* label);
  void take_digest(Watches::value_type& entry);
  template <typename Predicate>
  void read_large_sources(Predicate is_due);
  void note_on_queue(const HostBuffer& buffer, QueueRecord& queue) const;
  void unlist(const Activity& transfer, const HostBuffer& buffer);
  template <typename Predicate>
  void end_transfers(Watches::iterator entry, Predicate has_ended);
  template <typename Visit>
  void for_each_overlap(const void* address, std::size_t size, Visit visit);

  Watches watches_;
  BlockMap<Key, Watches::iterator> started_by_lane_;
  std::vector<HostBuffer> large_sources_;  // may include some whose watch has ended
};

HostBuffers& host_buffers();

}  // namespace gpumock::core
