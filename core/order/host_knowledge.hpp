// What the host knows to have finished. All its threads count as one, which avoids false races.
#pragma once

#include <cstdint>
#include <vector>

#include "core/order/clock.hpp"

namespace gpumock::core {

class HostKnowledge {
 public:
  void learn(const Stamp& own, Frontier* others);
  const HostView& view();

  // These let clocks forget what every task that is yet to start comes after anyway.
  void settle_all();
  void settle_before(std::uint64_t oldest_unfinished_task, std::uint64_t last_task);

 private:
  void learn(const Stamp& stamp);

  std::vector<Ref<Lane>> unsettled_lanes_;
  HostView view_;
  bool view_is_stale_ = false;
  // It can be settled once the tasks up to this one, which lack it, have finished.
  Ref<Frontier> candidate_;
  std::uint64_t last_task_without_candidate_ = 0;
};

}  // namespace gpumock::core
