#include "core/sim/place.hpp"

#include "core/ledger/reject.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Walks a region's rows in the order of their addresses.
struct RowCursor {
  const Place& place;
  const Extent& extent;
  std::size_t row = 0;

  bool done() const { return row == extent.height * extent.depth; }
  std::size_t start() const { return place.offset + place.row_offset(extent, row); }
};

}  // namespace

std::size_t Place::span_of_rows(const Extent& extent) const {
  if (extent.empty()) return 0;
  return saturating_add(saturating_add(saturating_multiply(extent.depth - 1, slice_pitch),
                                       saturating_multiply(extent.height - 1, row_pitch)),
                        extent.width);
}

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

Result<> require_within(const Object& object, std::size_t object_size, std::size_t offset,
                        std::size_t size, Code code) {
  if (fits_within(offset, size, object_size)) return {};
  return reject(Rule::out_of_bounds, code,
                fmt::format("a range of {} at offset {} leaves {}", counted(size, "byte"), offset,
                            object.describe()),
                {&object});
}

}  // namespace gpumock::core
