#include "core/order/access_history.hpp"

#include <algorithm>

namespace gpumock::core {
namespace {

// Every later access is compared with each of these.
constexpr std::size_t max_vague_accesses = 64;
constexpr std::size_t max_scattered_accesses = 16;

bool is_in_conflict(const PastAccess& earlier, AccessKind kind, const Clock& clock) {
  return (earlier.kind != kind || kind == AccessKind::write) && !clock.includes(earlier.by->stamp);
}

bool covers(const ByteRange& outer, const ByteRange& inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

}  // namespace

std::optional<PastAccess> AccessHistory::conflict_in(const Segments::value_type& entry,
                                                     AccessKind kind, const Clock& clock) {
  const Segment& segment = entry.second;
  const ByteRange bytes{entry.first, segment.end};
  if (segment.writer && !clock.includes(segment.writer->stamp)) {
    return PastAccess{segment.writer, bytes, AccessKind::write};
  }
  for (const AccessKind other : {AccessKind::read, AccessKind::atomic}) {
    if (other == kind) continue;
    for (const Ref<Activity>& sharer : segment.sharers[static_cast<int>(other)].all()) {
      if (!clock.includes(sharer->stamp)) return PastAccess{sharer, bytes, other};
    }
  }
  return std::nullopt;
}

// Returns the first segment that begins at the address or later.
AccessHistory::Segments::iterator AccessHistory::split_at(std::uintptr_t address) {
  const auto next = segments_.lower_bound(address);
  if (next == segments_.begin()) return next;
  Segment& before = std::prev(next)->second;
  if (before.end <= address) return next;
  const auto second_half = segments_.emplace_hint(next, address, before);
  before.end = address;
  return second_half;
}

void AccessHistory::drop_settled_segments() {
  if (segments_.size() < 2 * segments_after_dropping_ + 16) return;
  const auto is_settled = [](const Ref<Activity>& by) { return !by || by->stamp.is_settled(); };
  std::erase_if(segments_, [&](const Segments::value_type& entry) {
    const auto& [end, writer, sharers] = entry.second;
    return is_settled(writer) && std::ranges::all_of(sharers[0].all(), is_settled) &&
           std::ranges::all_of(sharers[1].all(), is_settled);
  });
  segments_after_dropping_ = segments_.size();
}

std::optional<PastAccess> AccessHistory::add_across_segments(const PastAccess& access,
                                                             const Clock& clock) {
  drop_settled_segments();
  const auto [begin, end] = access.bytes;
  std::optional<PastAccess> conflict;
  split_at(end);
  auto at = split_at(begin);
  for (std::uintptr_t next = begin; next < end; next = (at++)->second.end) {
    if (at == segments_.end() || at->first > next) {
      const std::uintptr_t gap_end = at == segments_.end() ? end : std::min(end, at->first);
      at = segments_.emplace_hint(at, next, Segment{.end = gap_end});
    }
    if (const auto found = conflict_in(*at, access.kind, clock); found && !conflict) {
      conflict = found;
    } else if (found && found->by.get() == conflict->by.get() && conflict->bytes.end == next) {
      conflict->bytes.end = found->bytes.end;
    }
    if (access.kind != AccessKind::write)
      at->second.sharers[static_cast<int>(access.kind)].add(access.by);
  }
  if (access.kind == AccessKind::write) {
    const auto first = segments_.find(begin);
    segments_.erase(std::next(first), at);
    first->second = {.end = end, .writer = access.by};
  }
  return conflict;
}

std::optional<PastAccess> AccessHistory::add(const PastAccess& access, const Clock& clock) {
  const auto at = segments_.find(access.bytes.begin);
  const bool has_own_segment = at != segments_.end() && at->second.end == access.bytes.end;
  std::optional<PastAccess> conflict =
      has_own_segment ? conflict_in(*at, access.kind, clock) : add_across_segments(access, clock);
  if (has_own_segment && access.kind == AccessKind::write) {
    at->second.writer = access.by;
    for (Activities& sharers : at->second.sharers) sharers.clear();
  } else if (has_own_segment) {
    at->second.sharers[static_cast<int>(access.kind)].add(access.by);
  }

  for (const PastAccess& vague : vague_) {
    if (!conflict && covers(access.bytes, vague.bytes) && is_in_conflict(vague, access.kind, clock))
      conflict = {vague.by, vague.bytes, vague.kind};
  }
  return conflict || scattered_.empty() ? conflict : conflict_with_scattered(access, clock);
}

std::optional<PastAccess> AccessHistory::conflict_with_scattered(const PastAccess& access,
                                                                 const Clock& clock) const {
  for (const auto& [earlier, bytes] : scattered_) {
    if (!is_in_conflict(earlier, access.kind, clock)) continue;
    if (const auto shared = bytes->first_run_in(access.bytes))
      return PastAccess{earlier.by, *shared, earlier.kind};
  }
  return std::nullopt;
}

std::optional<PastAccess> AccessHistory::add_scattered(const PastAccess& access,
                                                       std::shared_ptr<ByteSet> bytes,
                                                       const Clock& clock) {
  std::optional<PastAccess> conflict;
  const ByteRange span = bytes->span();
  for (auto at = split_at(span.begin); !conflict && at != segments_.end() && at->first < span.end;
       ++at) {
    const auto other = conflict_in(*at, access.kind, clock);
    if (const auto shared = other ? bytes->first_run_in(other->bytes) : std::nullopt)
      conflict = {other->by, *shared, other->kind};
  }
  std::erase_if(scattered_, [](const Scattered& old) { return old.access.by->stamp.is_settled(); });
  for (const auto& [earlier, its_bytes] : scattered_) {
    if (is_in_conflict(earlier, access.kind, clock)) {
      if (const auto shared = conflict ? std::nullopt : bytes->first_run_shared_with(*its_bytes))
        conflict = {earlier.by, *shared, earlier.kind};
    } else if (earlier.kind == access.kind && clock.includes(earlier.by->stamp)) {
      // Whatever races with the earlier access to these bytes races with the new one too.
      its_bytes->remove(*bytes);
    }
  }
  std::erase_if(scattered_, [](const Scattered& old) { return old.bytes->empty(); });
  if (scattered_.size() == max_scattered_accesses) scattered_.erase(scattered_.begin());
  scattered_.push_back({access, std::move(bytes)});
  return conflict;
}

std::optional<PastAccess> AccessHistory::add_vague(const PastAccess& access, const Clock& clock) {
  std::erase_if(vague_, [](const PastAccess& old) { return old.by->stamp.is_settled(); });
  if (vague_.size() == max_vague_accesses) vague_.erase(vague_.begin());
  std::optional<PastAccess> likely;
  for (const PastAccess& old : vague_) {
    if (access.is_likely_whole && old.is_likely_whole && covers(access.bytes, old.bytes) &&
        covers(old.bytes, access.bytes) && is_in_conflict(old, access.kind, clock))
      likely = old;
  }
  vague_.push_back(access);

  std::optional<PastAccess> conflict;
  auto at = split_at(access.bytes.begin);
  for (auto next = access.bytes.begin; next < access.bytes.end; next = (at++)->second.end) {
    if (at == segments_.end() || at->first > next) return likely;
    conflict = conflict_in(*at, access.kind, clock);
    if (!conflict) return likely;
  }
  if (conflict) conflict->bytes = access.bytes;
  return conflict;
}

}  // namespace gpumock::core
