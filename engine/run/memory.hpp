// The memory of a launch as one thread sees it: what a pointer may reach, and what has been
// touched.
#pragma once

#include <deque>
#include <map>

#include "core/sim/command.hpp"
#include "core/sim/pool_checks.hpp"
#include "core/sim/virtual_memory.hpp"
#include "engine/abi.hpp"
#include "engine/plan.hpp"
#include "engine/run/overlay.hpp"
#include "engine/run/setting.hpp"
#include "engine/run/track.hpp"
#include "engine/run/undo_log.hpp"

namespace gpumock::engine {

// What an abi::Region's `details` point to.
struct RegionDetails {
  const core::Object* owner = nullptr;
  Track* track = nullptr;  // null for local and private memory
  const std::string* name = nullptr;
  const char* role = nullptr;
  bool is_released = false;
  std::size_t lead = 0;     // as a core::BlockReach has it
  bool is_foreign = false;  // it is another device's or context's
  // Set if the region is one piece of a reserved address range. A pointer into it may move on to
  // the other pieces.
  const core::Allocation* range = nullptr;
  const core::Obstacle* obstacle = nullptr;  // to any access
  const core::Obstacle* obstacle_to_changes = nullptr;

  bool is_barred() const { return is_released || is_foreign || obstacle; }
  const core::Obstacle* obstacle_to(core::AccessKind access) const {
    return access == core::AccessKind::read ? obstacle : obstacle_to_changes;
  }
};

inline const RegionDetails& details_of(const abi::Region& region) {
  return *static_cast<const RegionDetails*>(region.details);
}

inline bool holds(const abi::Region& region, std::uint64_t address, std::uint64_t bytes) {
  return core::fits_within(address - region.begin, bytes, region.size);
}

// What the kernel gets for a pointer argument.
std::uint64_t address_in(const core::Argument& argument);
// For a group, with the gaps between its arrays.
std::size_t local_bytes_of(const Plan& plan, const core::Launch& launch);

class Memory {
 public:
  // A worker has `undo` or `overlay`, or neither.
  struct Aids {
    UndoLog* undo = nullptr;
    Overlay* overlay = nullptr;
    Stamps* stamps = nullptr;  // null unless the shadow checks are on
  };

  void begin(Setting& setting, const Aids& aids);
  // Switches to another variant of the kernel, or to another group's local and private memory.
  void enter(const Plan& plan, std::byte* local, std::byte* frames, std::size_t frame_count);

  const abi::Region* regions() const { return regions_.data(); }
  // The number of each object in local memory, and its offset there.
  const auto& local_offsets() const { return local_offsets_; }
  const abi::Region** recent() { return recent_.data(); }
  const abi::Region& nowhere() const { return regions_[unknown_object]; }
  // The region that contains the address, or else one that it narrowly misses, or else nowhere().
  const abi::Region& find(std::uint64_t address);

  // The same for a generic address in CUDA's shared memory. `local` is that of the group it names.
  const abi::Region& find_shared(std::uint64_t address, const std::byte* local);
  // Call this when the kernel frees the region.
  void note_release(const abi::Region& region);
  // Returns the address of the zeros that cooperative groups keep their barrier in.
  std::uint64_t make_grid_workspace();

  // The tracks that this launch uses.
  std::span<const std::unique_ptr<Track>> tracks() const { return {tracks_.data(), used_tracks_}; }
  Track& track_of(const core::Object* owner, core::Storage& storage);
  // Whether the launch may read undefined bytes, and then needs to know what it has overwritten.
  bool keeps_old_values() const { return keeps_old_values_; }

 private:
  abi::Region argument_region(const core::Argument& argument, const std::string& name);
  void gather_uses();
  void choose_watch(Track& track) const;
  const abi::Region* barred_region(const core::Object& allocation, bool is_released);
  abi::Region region_of(const core::Place& place, std::uint64_t origin, const std::string* name,
                        const char* role);
  abi::Region piece_region(core::Allocation& range, std::uint64_t address);
  abi::Region untracked_region(const std::string& name, const char* role, std::size_t size);
  abi::Region local_region(const std::string& name, const char* role, std::size_t size);
  const abi::Region& find_private(std::uint64_t address);
  const abi::Region& find_allocation(std::uint64_t address);
  abi::Region narrowed(abi::Region whole, const core::BlockReach& reach);
  const abi::Region& block_in(const abi::Region& allocation, std::uint64_t address);

  const Plan* plan_ = nullptr;
  Setting* setting_ = nullptr;
  Aids aids_;
  Uses stray_uses_;
  bool keeps_old_values_ = false;

  std::vector<abi::Region> regions_;
  std::vector<std::pair<std::uint32_t, std::size_t>> local_offsets_;
  std::vector<abi::Region> private_regions_;
  std::deque<abi::Region> found_;
  std::map<std::uint64_t, const abi::Region*> found_by_begin_;
  std::map<std::uint64_t, abi::Region> blocks_by_begin_;
  std::map<std::uint64_t, abi::Region> shared_by_begin_;
  alignas(16) std::array<std::uint32_t, 4> grid_workspace_{};
  std::deque<RegionDetails> details_;
  std::vector<const abi::Region*> recent_;
  std::byte* local_ = nullptr;
  std::byte* frames_ = nullptr;
  std::size_t frame_count_ = 0;

  std::vector<std::unique_ptr<Track>> tracks_;
  std::size_t used_tracks_ = 0;
  // Most launches have only a few, and need no index.
  static constexpr std::size_t searched_tracks = 16;
  std::map<const core::Storage*, std::size_t> later_tracks_;
  // Generated code sets bits here for memory whose footprint is not wanted.
  core::ByteSet::Bits waste_page_{};
  std::vector<std::uint64_t*> waste_directory_;
};

}  // namespace gpumock::engine
