#include "lowering.hpp"

#include <limits>

#include "access.hpp"

namespace gpumock::rt::detail {

range range_of(unsigned dimensions, const std::array<std::size_t, 3>& sizes) {
  if (dimensions == 1) return range(sizes[0]);
  if (dimensions == 2) return range(sizes[0], sizes[1]);
  return range(sizes[0], sizes[1], sizes[2]);
}

range choose_local_range(const range& global, std::size_t max_items) {
  // Enough to fill a GPU's units, and within what each allows in that dimension.
  constexpr std::array<std::size_t, 3> preferred{256, 256, 64};
  std::size_t room = std::clamp<std::size_t>(max_items, 1, preferred[0]);
  std::array<std::size_t, 3> local{1, 1, 1};
  for (unsigned dimension = 0; dimension < global.dimensions(); ++dimension) {
    std::size_t size = std::min({room, preferred[dimension], global[dimension]});
    while (global[dimension] % size != 0) --size;
    local[dimension] = size;
    room /= size;
  }
  return range_of(global.dimensions(), local);
}

std::array<std::uint32_t, 3> count_groups(const range& global, const range& local) {
  constexpr std::size_t limit = std::numeric_limits<std::uint32_t>::max();
  std::array<std::uint32_t, 3> counts{1, 1, 1};
  for (unsigned dimension = 0; dimension < global.dimensions(); ++dimension) {
    const std::size_t count = global[dimension] / local[dimension];
    if (count > limit) {
      throw exception(errc::nd_range, "dimension " + std::to_string(dimension) + " has " +
                                          std::to_string(count) + " work-groups, more than " +
                                          std::to_string(limit));
    }
    counts[dimension] = static_cast<std::uint32_t>(count);
  }
  return counts;
}

std::mutex& argument_mutex(const kernel& function) {
  using mutexes = std::array<std::mutex, 61>;  // a prime, since handles are aligned
  static mutexes& all = *new mutexes;
  return all[impl_of(function).id.handle % all.size()];
}

std::vector<bool> place_barriers(std::span<const graph_node> nodes) {
  const auto is_native = [&](std::size_t index) {
    return std::holds_alternative<native_command>(nodes[index].work);
  };
  std::vector<bool> barriers(nodes.size());
  std::size_t first_since_barrier = 0;
  for (std::size_t index = 1; index < nodes.size(); ++index) {
    const std::vector<std::size_t>& after = nodes[index].after;
    barriers[index] = is_native(index) || is_native(index - 1) ||
                      (!after.empty() && after.back() >= first_since_barrier);
    if (barriers[index]) first_since_barrier = index;
  }
  return barriers;
}

}  // namespace gpumock::rt::detail
