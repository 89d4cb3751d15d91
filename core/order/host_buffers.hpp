// Raises `host-memory-changed`. A transfer's host memory is the driver's from when the transfer
// could first start until the host knows that it has finished.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <tuple>

#include "core/order/activity.hpp"
#include "core/sim/command.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

class HostBuffers {
 public:
  // Nothing that the host has yet to do stands before the command any more.
  void on_free_to_start(const Command& command, const Ref<Activity>& activity);
  // Returns false if the command's memory is gone, so that it must not run.
  bool on_start(const Command& command, const Ref<Activity>& activity);
  void on_end(const Command& command);
  // In place of those two, for a command that fails without running.
  void on_cancel(const Command& command, const Ref<Activity>& activity);
  void on_known(const Lane& lane);
  // The application lets go of a queue, and may never wait for its transfers.
  void on_last_release(const Object& queue);

  // For memory that is about to change in a way that no command declares.
  void forget(const void* address, std::size_t size);
  void forget_all();

 private:
  // Transfers of the same bytes share a watch.
  struct Key {
    std::uintptr_t address;
    std::size_t width, height, depth, row_pitch, slice_pitch;
    bool is_source;

    auto operator<=>(const Key& other) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Watch {
    Place place;  // by address
    Extent extent;
    std::uint64_t digest = 0;
    unsigned writers = 0;  // commands that are changing it now
    BlockVector<Ref<Activity>> transfers;
  };
  using Watches = BlockMap<Key, Watch>;
  using StampKey = std::tuple<std::uint64_t, std::uint64_t, bool>;

  static Key key_of(const Place& place, const Extent& extent, bool is_source);
  static StampKey key_of(const Activity& transfer, bool is_source);
  void watch(const Place& place, const Extent& extent, bool is_source,
             const Ref<Activity>& activity);
  static bool verify(Watches::value_type& entry);
  void erase(Watches::iterator watch);
  template <typename Visit>
  void for_each_overlap(const void* address, std::size_t size, Visit visit);

  Watches watches_;
  BlockMap<StampKey, Watches::iterator> started_;
  // How many watches span 2^n bytes or up to twice that, and a bit for each n that has any.
  std::array<std::uint32_t, 64> counts_by_span_{};
  std::uint64_t spans_in_use_ = 0;
};

HostBuffers& host_buffers();

}  // namespace gpumock::core
