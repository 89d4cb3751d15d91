// Raises `host-memory-changed`. A transfer's host memory is the driver's from when the transfer
// could first start until the host knows that it has finished.
#pragma once

#include <tuple>

#include "core/ledger/object.hpp"
#include "core/order/activity.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

class HostBuffers {
 public:
  // Nothing that the host has yet to do stands before the transfer any more.
  void watch(const HostBuffer& buffer, Object* owner, const Ref<Activity>& transfer);
  // Returns false if the memory is gone, so that the transfer must not run.
  bool on_start(const HostBuffer& buffer, const Activity& transfer);
  // In place of that, for a transfer that fails without running.
  void on_cancel(const HostBuffer& buffer, const Activity& transfer);
  void on_known(const Lane& lane);
  // The application lets go of a queue, and may never wait for its transfers.
  void on_last_release(const Queue& queue);

  // Around a command's writes, which are no change of the host's.
  void begin_write(const void* address, std::size_t size);
  void end_write(const void* address, std::size_t size);
  // For memory that is about to change in a way that no command declares.
  void forget(const void* address, std::size_t size);
  void forget_all() { *this = {}; }
  bool empty() const { return watches_.empty(); }

 private:
  // Transfers of the same bytes share one.
  struct Watch {
    Ref<Object> owner;
    std::uint64_t digest = 0;
    std::uint64_t digest_turn = 0;  // of the lock, in which the digest was taken
    unsigned writers = 0;           // commands that are changing it now
    BlockVector<Ref<Activity>> transfers;
  };
  using Watches = BlockMap<HostBuffer, Watch>;
  // A transfer's lane and position, and whether this is its source.
  using Key = std::tuple<std::uint64_t, std::uint64_t, bool>;

  static Key key_on_lane(const Activity& transfer, const HostBuffer& buffer);
  static bool verify(Watches::value_type& entry);
  void note_on_queue(const HostBuffer& buffer, QueueRecord& queue) const;
  void unlist(const Activity& transfer, const HostBuffer& buffer);
  template <typename Predicate>
  void end_transfers(Watches::iterator entry, Predicate has_ended);
  template <typename Visit>
  void for_each_overlap(const void* address, std::size_t size, Visit visit);

  Watches watches_;
  BlockMap<Key, Watches::iterator> started_by_lane_;
};

HostBuffers& host_buffers();

}  // namespace gpumock::core
