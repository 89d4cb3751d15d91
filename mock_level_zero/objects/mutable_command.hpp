// A launch in a regular list that can be changed after the list is closed.
#pragma once

#include "core/streams/graph.hpp"
#include "mock_level_zero/objects/event.hpp"
#include "mock_level_zero/objects/kernel.hpp"

namespace gpumock::level_zero {

inline constexpr uint32_t all_mutations = ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION * 2 - 1;

struct MutableCommand {
  uint32_t allowed = 0;
  std::vector<Ref<Kernel>> candidates;  // that may replace its kernel

  Ref<Kernel> kernel;
  LaunchSettings settings;
  ze_group_count_t groups{};
  bool is_cooperative = false;
  std::vector<Ref<Event>> waits;  // null for one that an update has taken away
  Ref<Event> signal;

  // In the list's recording; null until the launch is appended. The two may be the same.
  core::Node* node = nullptr;
  core::Node* waiting_node = nullptr;
  bool is_updated = false;  // since the nodes were made
};

}  // namespace gpumock::level_zero
