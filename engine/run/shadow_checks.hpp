// The two checks that need shadow memory, as one thread makes them on each access: for races
// between work-items, and for reads of undefined bytes. garbage_run.hpp follows those reads up.
#pragma once

#include "core/sim/undefined_bytes.hpp"
#include "engine/run/fault.hpp"
#include "engine/run/item_order.hpp"
#include "engine/run/memory.hpp"

namespace gpumock::engine {

class Group;
class Worker;

// A buffer or a local array of which the launch has read undefined bytes.
struct UndefinedSource {
  const Track* track = nullptr;
  core::ByteRange in_local_memory;
  Fault first_read;
  std::size_t offset = 0;  // of its first undefined byte
  bool was_zero = true;
  core::UndefinedBytes::Origin origin;  // once it is needed
  bool is_read_in_stretch = true;
};

class ShadowChecks {
 public:
  explicit ShadowChecks(Worker& worker) : worker_(worker) {}

  // If `is_on` is false, the calls that report synchronisation do nothing.
  void begin(bool is_on);
  bool is_on() const { return is_on_; }
  // After the worker's shadows are closed.
  void end(std::size_t kept_bytes);
  Stamps& global_stamps() { return global_; }

  // `unit` is the group's index, or the tile's first work-item.
  void start_group(Group& group, std::uint64_t unit);
  void enter(Group& group);
  void pass_barrier();
  void meet(std::size_t first, std::size_t end);
  void publish(std::size_t item, bool is_for_all_groups);
  void acquire_all(std::size_t item) {
    if (is_on_) order_.acquire_all(item);
  }
  // `phase` counts the work-item's arrivals.
  void arrive_in_cluster(std::size_t item, std::uint32_t phase);
  void pass_cluster_barrier(std::size_t item, std::uint32_t phase);

  // Call this before each in-bounds access.
  void check(const abi::Region& region, std::uint32_t site, std::size_t item, std::uint64_t address,
             std::size_t bytes);
  // Checks a loop's accesses in advance. Returns false, and changes nothing, unless all are clearly
  // harmless.
  bool take_runs(std::span<const abi::Run> runs, std::size_t iterations, std::size_t first_item,
                 std::size_t item_step);
  // Call this after the last access. It decides whether a pending overwrite changed the value, and
  // so was a race.
  void settle() {
    if (!overwritten_.empty()) judge_overwrite();
  }

  // Tells the storages what the stretch has written, and starts the next.
  void end_stretch();
  // Takes over a speculative worker's stamps for the units before `end`.
  void adopt(const Worker& other, std::uint64_t end);

  std::vector<UndefinedSource> sources;
  // Whether the logs have all that the stretch has overwritten, so that it can be run again.
  bool can_take_back = false;

 private:
  // Where an access lies in a shadow.
  struct Target {
    Shadow* shadow;  // null if it has none
    Track* track;    // null for local memory
    std::size_t offset;
  };

  struct Access;
  struct PlacedRun;
  enum class Verdict : std::uint8_t { ordered, compatible, race };

  // Bytes that another work-item wrote, and that are about to be overwritten. That is legal if
  // their value stays the same.
  struct Overwritten {
    const std::byte* place;
    std::size_t size;
    std::array<std::byte, 4> value;
  };

  Target target_of(const abi::Region& region, std::uint64_t address) const;
  Stamp stamp_for(Stamps& stamps, std::uint32_t site, bool is_repeat = false);
  void pass_time();
  std::size_t flag_of_cluster(std::uint32_t phase) const;
  void keep_within_budget();

  // The fast paths. They are specialised so that each is short, and needs few registers.
  template <bool changes_bytes, bool is_word>
  void check_as(const abi::Region& region, std::uint32_t site, Stamp item, std::uint64_t address,
                std::size_t bytes);
  template <bool changes_bytes, bool is_word>
  bool check_if_plain(const abi::Region& region, std::uint32_t number, Stamp item,
                      std::uint64_t address, std::size_t bytes);
  void check_in_full(const abi::Region& region, std::uint32_t site, Stamp item,
                     std::uint64_t address, std::size_t bytes);
  void hand_over(const Access& access);
  void check_read(Access& access, ShadowPage& page, core::ByteRange cells);
  void check_change(Access& access, ShadowPage& page, core::ByteRange cells, std::size_t start);
  Verdict judge(const Access& access, Stamp stamp) const;
  Fault fault_of(const Access& access, Fault::Kind kind) const;
  Fault race_of(const Access& access, Stamp rival) const;
  void report(Access& access, Stamp rival);
  void judge_overwrite();

  UndefinedSource* find_source(const abi::Region& region, const Target& target);
  void note_undefined_read(const Access& access, std::size_t offset);
  void log_write(Track& track, core::ByteRange range);

  bool can_take(PlacedRun& run);
  void take(const PlacedRun& run);

  Worker& worker_;
  bool is_on_ = false;
  const Plan* plan_ = nullptr;  // the cheap variant's
  const Plan* code_ = nullptr;  // the running variant's, which numbers its sites separately
  std::size_t local_bytes_ = 0;
  Group* group_ = nullptr;
  Stamps global_;
  Stamps local_;
  ItemOrder order_;
  std::size_t logged_bytes_ = 0;

  std::vector<Overwritten> overwritten_;
  Fault overwrite_;  // the race to report if those bytes change
};

}  // namespace gpumock::engine
