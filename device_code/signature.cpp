#include "device_code/signature.hpp"

#include <algorithm>

#include "core/support/checked_math.hpp"

namespace gpumock::device_code {

std::size_t volume_of(const Extents& extents) {
  return core::saturating_multiply(core::saturating_multiply(extents[0], extents[1]), extents[2]);
}

Extents choose_group_size(const KernelSignature& kernel, const Extents& range,
                          const Extents& max_extents, std::size_t max_items) {
  if (kernel.requires_group_size()) return kernel.required_group_size;
  Extents group{1, 1, 1};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    const std::size_t items = std::max<std::size_t>(range[axis], 1);
    std::size_t size = std::min({items, max_extents[axis], max_items / volume_of(group)});
    while (items % size != 0) --size;
    group[axis] = size;
  }
  return group;
}

}  // namespace gpumock::device_code
