#include "core/order/races.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/order/access_history.hpp"
#include "core/report/findings.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Each row of a pitched region costs a segment of history. Those past this go unchecked.
constexpr std::size_t max_checked_rows = 65'536;

struct HostAccessHistory : AccessHistory {};

std::string describe_missing_edge(const Activity& first, const Activity& second) {
  if (first.queue.get() != second.queue.get()) {
    return fmt::format("{} waits for no event of {}, and the host did not wait in between",
                       second.queue->identity.describe(), first.queue->identity.describe());
  }
  return first.was_recorded() && second.was_recorded()
             ? "no edge, event or barrier leads from one to the other"
             : "the queue is not in order, and no event or barrier is between them";
}

[[gnu::cold]] void report_race(const Object* owner, PastAccess first, PastAccess second,
                               const ByteRange& bytes) {
  const bool is_guess = first.is_likely_whole;
  // By submission, so that the report is the same under every schedule.
  if (first.by->sequence > second.by->sequence) std::swap(first, second);
  std::vector<Evidence> evidence;
  second.by->add_to(evidence);
  first.by->add_to(evidence, "earlier");
  if (owner) evidence.push_back({"created at", owner->identity().created});
  raise(Rule::race,
        fmt::format(
            "{} {} {}, which {} {}; {}{}", second.by->describe(), verb_of(second.kind),
            describe_bytes(owner, bytes), first.by->describe(), verb_of(first.kind),
            describe_missing_edge(*first.by, *second.by),
            is_guess ? "; the bytes are a guess, since neither stand-in names its parts" : ""),
        evidence, 1, is_guess ? Severity::warning : Severity::error);
}

// Rows with no gap between them count as one.
Shape with_fewest_rows(Shape shape) {
  Extent& extent = shape.extent;
  if (extent.height == 1 || shape.row_pitch == extent.width) {
    extent.width *= std::exchange(extent.height, 1);
    if (shape.slice_pitch == extent.width) extent.width *= std::exchange(extent.depth, 1);
  }
  return shape;
}

}  // namespace

std::string describe_bytes(const Object* owner, const ByteRange& bytes) {
  if (!owner) {
    return fmt::format("{} bytes of host memory at {:#x}", bytes.end - bytes.begin, bytes.begin);
  }
  // The offsets are the storage's, which a sub-buffer shares with its parent.
  const Object* whole = owner;
  for (const Object* parent : whole->parents()) {
    if (parent->identity().kind == whole->identity().kind) whole = parent;
  }
  return fmt::format("bytes {} to {} of {}", bytes.begin, bytes.end - 1, whole->describe());
}

const char* verb_of(AccessKind kind) {
  constexpr const char* verbs[] = {"reads", "atomically accesses", "writes"};
  return verbs[static_cast<int>(kind)];
}

void check_races(const Footprint& footprint, const Task& task) {
  bool has_reported = false;
  for (const Access& access : footprint) {
    if (access.shape.extent.empty() && !access.scattered) continue;
    AccessHistory& history = access.bytes ? access.bytes->history() : immortal<HostAccessHistory>();
    PastAccess own{task.activity(), {}, access.kind, access.is_likely_whole};
    const auto report = [&](const std::optional<PastAccess>& other) {
      if (other && !std::exchange(has_reported, true))
        report_race(access.owner, *other, own, other->bytes);
    };
    if (access.scattered) {
      report(history.add_scattered(own, access.scattered, task.clock()));
      continue;
    }
    const Shape shape = with_fewest_rows(access.shape);
    for (std::size_t row = 0; row < std::min(shape.extent.rows(), max_checked_rows); ++row) {
      const std::uintptr_t begin = access.offset + shape.row_offset(row);
      own.bytes = {begin, begin + shape.extent.width};
      report(access.is_exact ? history.add(own, task.clock())
                             : history.add_vague(own, task.clock()));
    }
  }
}

}  // namespace gpumock::core
