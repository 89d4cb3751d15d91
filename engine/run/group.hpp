// A work-group under way: its memory, and the order in which its work-items run.
#pragma once

#include "engine/run/item_order.hpp"
#include "engine/run/setting.hpp"
#include "engine/run/shadow.hpp"

namespace gpumock::engine {

class Worker;

// Performs the collective function at `point` for those work-items from `first` to `end` that wait
// there.
void exchange_values(const abi::State& state, const Plan& plan, std::uint16_t point,
                     std::size_t first, std::size_t end);

class Group {
 public:
  // Resets this object to the start of the launch's group with that index.
  void prepare(const Setting& setting, const Variant& code, std::size_t index);
  // Runs the group for a bounded number of rounds, and returns whether it has ended. If not, it is
  // polling memory, or is just long.
  bool take_turn(Worker& worker);

  std::size_t index() const { return index_; }
  std::byte* local_memory() const { return part(local); }
  const Variant& code() const { return *code_; }
  void show_to(abi::State& state) const;
  std::size_t frame_count() const { return code_->plan.has_suspensions() ? items_ : 1; }
  std::span<const std::byte> contents() const { return {start_, offsets_.back()}; }
  bool is_large() const { return capacity_ > (std::size_t{16} << 20); }
  // The location of a work-item that has not ended, and its index.
  std::pair<std::uint32_t, std::size_t> first_waiting() const;

  GroupOrder order;
  Shadow shadow;                     // of its local memory
  std::uint64_t defined_arrays = 0;  // as in abi::State

 private:
  enum Part : std::uint8_t {
    local,
    frames,
    saved,
    uniform_in,
    uniform_out,
    exchanges,
    points,
    arrivals,  // counts for each named barrier, then for each work-item at the cluster barrier
    part_count
  };

  std::byte* part(Part which) const { return start_ + offsets_[which]; }
  std::span<std::uint16_t> item_points() const {
    return {reinterpret_cast<std::uint16_t*>(part(points)), items_};
  }
  std::uint32_t* arrival_counts() const { return reinterpret_cast<std::uint32_t*>(part(arrivals)); }
  void lay_out(const Setting& setting);

  void run_ready_items(Worker& worker);
  void run_row(Worker& worker, std::uint16_t point, std::size_t row, std::size_t first,
               std::size_t end);
  // Each returns whether any work-item has yielded.
  bool release_together(Worker& worker, std::uint16_t point);
  bool release_apart(Worker& worker, bool may_split);
  void release(Worker& worker, std::uint16_t point, std::size_t first, std::size_t end);
  bool release_if_gathered(Worker& worker, bool is_sub_group, std::size_t first, std::size_t end);
  void release_from_different_barriers(Worker& worker);

  // CUDA's rules for the same, in warps.cpp.
  class Warps;
  bool release_warps(Worker& worker);

  static constexpr std::size_t named_barriers = 16;

  const Variant* code_ = nullptr;
  std::size_t index_ = 0;
  Setting::GroupPlace place_{};
  std::size_t items_ = 0;

  std::unique_ptr<std::byte[], Free> memory_;
  std::size_t capacity_ = 0;
  std::byte* start_ = nullptr;
  std::array<std::size_t, part_count + 1> offsets_{};

  std::optional<std::uint16_t> common_point_;  // set if all work-items resume at one point
  std::vector<std::uint8_t> is_ready_;         // otherwise, which work-items may resume
};

}  // namespace gpumock::engine
