// Graphs that are regular command lists.
#pragma once

#include "level_zero/queue.hpp"

namespace gpumock::rt::detail::zero {

struct zero_executable : executable_impl {
  using executable_impl::executable_impl;

  // As zero_queue::append. `used` holds this graph.
  virtual signal replay(zero_queue& target, keep_alive used,
                        const std::vector<signal>& awaited) = 0;
};

executable_graph build_list_graph(const graph_info& where, std::span<const graph_node> nodes,
                                  keep_alive& kept);

}  // namespace gpumock::rt::detail::zero
