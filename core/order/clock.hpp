// Happens-before, as vector clocks. A lane is a chain of tasks, each ordered after the one before.
// A task continues any lane whose end it comes after, so there are only as many lanes as there are
// tasks that nothing orders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/support/ref.hpp"

namespace gpumock::core {

// Positions count the tasks of the whole process, in the order that they started.
struct Lane : RefCounted {
  std::uint64_t id = 0;
  std::uint64_t end = 0;
  std::uint64_t known = 0;    // the host knows that it has got this far
  std::uint64_t settled = 0;  // and knew it before any unfinished task was submitted
};

struct Stamp {
  Ref<Lane> lane;
  std::uint64_t position = 0;

  bool is_known() const { return is_settled() || position <= lane->known; }
  // It comes before every task that will ever start, so nothing need remember it.
  bool is_settled() const;
};

using Stamps = BlockVector<Stamp>;

// The latest stamp of each of some lanes. Many clocks share one.
class Frontier : public RefCounted {
 public:
  // Null if all of them are settled.
  static Ref<Frontier> of(Stamps stamps);

  const Stamps& stamps() const { return stamps_; }
  bool includes(const Stamp& stamp) const;
  // A lane that still ends here; null if there is none.
  Lane* find_open_lane();

  bool is_known = false;

 private:
  Stamps stamps_;  // by lane id
  std::size_t closed_lanes_ = 0;
};

// What the host knew at some moment. A later version includes every earlier one.
struct HostView {
  Ref<Frontier> frontier;
  std::uint64_t version = 0;
};

// What comes before a task, and the task itself.
class Clock {
 public:
  // Starts a task after all of these. It continues `preferred` if it can.
  void start(std::span<Clock* const> earlier, const HostView& host, Lane* preferred);
  // For what the task learns while it runs.
  void add(const HostView& host);

  bool has_started() const { return own_.position != 0; }
  const Stamp& own() const { return own_; }
  Frontier* others() const { return others_.get(); }
  bool includes(const Stamp& stamp) const;

 private:
  const Ref<Frontier>& whole();
  void merge(std::span<Clock* const> earlier, const HostView& host);

  Stamp own_;
  Ref<Frontier> others_;
  Ref<Frontier> whole_;  // both together, made once for all the tasks that fork from this one
  std::uint64_t host_version_ = 0;
};

// Between tests, and after a fork: whatever has started is in the past.
void settle_all_stamps();

}  // namespace gpumock::core
