#include "core/sim/place.hpp"

#include "core/support/checked_math.hpp"

namespace gpumock::core {
namespace {

// Walks a region's rows in the order of their addresses.
struct RowCursor {
  const Place& place;
  const Extent& extent;
  std::size_t row = 0;

  bool done() const { return row == extent.height * extent.depth; }
  std::size_t start() const { return place.offset + place.shape(extent).row_offset(row); }
};

}  // namespace

bool regions_overlap(const Place& first, const Place& second, const Extent& extent) {
  if (extent.empty() || first.storage != second.storage ||
      !ranges_overlap(first.offset, first.span_of(extent), second.offset, second.span_of(extent))) {
    return false;
  }
  RowCursor a{first, extent};
  RowCursor b{second, extent};
  while (!a.done() && !b.done()) {
    if (ranges_overlap(a.start(), extent.width, b.start(), extent.width)) return true;
    ++(a.start() < b.start() ? a : b).row;
  }
  return false;
}

}  // namespace gpumock::core
