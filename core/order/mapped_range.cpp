#include "core/order/mapped_range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/order/races.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct OpenMappedRanges
    : std::map<std::pair<const TrackedBytes*, std::uint64_t>, Ref<MappedRange>> {
  std::uint64_t last_number = 0;
};

ByteRange row_of(const Access& access, std::size_t row) {
  const std::uintptr_t begin = access.offset + access.shape.row_offset(row);
  return {begin, begin + access.shape.extent.width};
}

}  // namespace

std::size_t MappedRange::open_count_ = 0;

void MappedRange::open(SiteId mapped_at) {
  if (is_closed_) return;
  auto& ranges = immortal<OpenMappedRanges>();
  mapped_at_ = mapped_at;
  number_ = ++ranges.last_number;
  ranges.emplace(std::pair(bytes_.bytes, number_), this);
  open_count_ = ranges.size();
}

void MappedRange::close() {
  auto& ranges = immortal<OpenMappedRanges>();
  is_closed_ = true;
  ranges.erase({bytes_.bytes, number_});
  open_count_ = ranges.size();
}

void MappedRange::forget_all() {
  immortal<OpenMappedRanges>().clear();
  open_count_ = 0;
}

// The rows of each are in the order of their addresses.
std::optional<ByteRange> MappedRange::overlap_with(const Access& access) const {
  for (std::size_t own_row = 0, row = 0; own_row < bytes_.shape.extent.rows();) {
    const ByteRange own = row_of(bytes_, own_row);
    if (access.scattered) {
      if (const auto shared = access.scattered->first_run_in(own)) return shared;
      ++own_row;
      continue;
    }
    if (row == access.shape.extent.rows()) break;
    const ByteRange other = row_of(access, row);
    const ByteRange shared{std::max(own.begin, other.begin), std::min(own.end, other.end)};
    if (shared.begin < shared.end &&
        (access.is_exact || shared.end - shared.begin == access.shape.extent.width))
      return shared;
    ++(own.end < other.end ? own_row : row);
  }
  return std::nullopt;
}

void MappedRange::check_against_open(const Footprint& footprint, const Task& task) {
  const auto& ranges = immortal<OpenMappedRanges>();
  for (const Access& access : footprint) {
    for (auto at = ranges.lower_bound({access.bytes, 0});
         at != ranges.end() && at->first.first == access.bytes; ++at) {
      const MappedRange& range = *at->second;
      const auto shared = range.overlap_with(access);
      if (!shared) continue;
      std::vector<Evidence> evidence;
      task.activity()->add_to(evidence);
      evidence.push_back({"mapped at", range.mapped_at_});
      evidence.push_back({"created at", range.owner_->identity().created});
      return raise(
          Rule::race,
          fmt::format("{} {} {}, which the host has mapped for writing; the unmap must come first",
                      task.activity()->describe(), verb_of(access.kind),
                      describe_bytes(range.owner_.get(), *shared)),
          evidence);
    }
  }
}

}  // namespace gpumock::core
