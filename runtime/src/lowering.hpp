// What several back ends need to turn commands into native calls.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "command.hpp"

namespace gpumock::rt::detail {

range range_of(unsigned dimensions, const std::array<std::size_t, 3>& sizes);
// A work-group size of at most `max_items` that divides `global`.
range choose_local_range(const range& global, std::size_t max_items);
// Throws errc::nd_range if a count does not fit.
std::array<std::uint32_t, 3> count_groups(const range& global, const range& local);

// For APIs in which arguments are state of the kernel until the call that uses them. The lock goes
// by the handle, because make_kernel can put one handle into several objects.
std::mutex& argument_mutex(const kernel& function);

// For native graphs that are ordered by barriers: whether each node needs one before it.
std::vector<bool> place_barriers(std::span<const graph_node> nodes);

// Fills with a pattern that may be wider than the driver's `widest`: sets one pattern piece by
// piece, and then doubles what is filled. Offsets count from the start of the destination.
//   set(offset, byte_size, pattern);  copy_from_start(offset, byte_size), after all earlier steps
void fill_in_steps(const fill_command& work, std::size_t widest, auto set, auto copy_from_start) {
  const std::size_t size = work.destination.byte_size();
  std::span<const std::byte> pattern = work.pattern;
  for (std::size_t half = pattern.size() / 2; half >= widest; half /= 2) {
    if (!std::ranges::equal(pattern.first(half), pattern.last(half))) break;
    pattern = pattern.first(half);
  }
  if (pattern.size() <= widest) return set(0, size, pattern);
  for (std::size_t at = 0; at < pattern.size(); at += widest) {
    set(at, widest, pattern.subspan(at, widest));
  }
  for (std::size_t filled = pattern.size(); filled < size; filled *= 2) {
    copy_from_start(filled, std::min(filled, size - filled));
  }
}

}  // namespace gpumock::rt::detail
