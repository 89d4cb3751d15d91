#include "core/order/footprint.hpp"

#include "core/order/access_history.hpp"

namespace gpumock::core {

void TrackedBytes::Deleter::operator()(AccessHistory* history) const { delete history; }

AccessHistory& TrackedBytes::history() {
  if (!history_) history_.reset(new AccessHistory);
  return *history_;
}

std::vector<ByteRange> runs_of(const Access& access, std::size_t most) {
  std::vector<ByteRange> runs;
  if (access.scattered) {
    for (ByteRange rest = access.scattered->span(); rest.begin < rest.end && runs.size() < most;) {
      const auto run = access.scattered->first_run_in(rest);
      if (!run) break;
      runs.push_back(*run);
      rest.begin = run->end;
    }
  } else if (const Shape& shape = access.shape; shape.extent.bytes() == shape.span()) {
    if (!shape.extent.empty()) runs.push_back({access.offset, access.offset + shape.span()});
  } else {
    for (std::size_t row = 0; row < shape.extent.rows() && row < most; ++row) {
      const std::uintptr_t first = access.offset + shape.row_offset(row);
      runs.push_back({first, first + shape.extent.width});
    }
  }
  return runs;
}

}  // namespace gpumock::core
