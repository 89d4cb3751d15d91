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

std::string describe_bytes(const Place& place, const ByteRange& bytes) {
  if (!place.owner) {
    return fmt::format("{} bytes of host memory at {:#x}", bytes.end - bytes.begin, bytes.begin);
  }
  // The offsets are the storage's, which a sub-buffer shares with its parent.
  const Object* whole = place.owner.get();
  for (const Object* parent : whole->parents()) {
    if (parent->identity().kind == whole->identity().kind) whole = parent;
  }
  return fmt::format("bytes {} to {} of {}", bytes.begin, bytes.end - 1, whole->describe());
}

std::string describe_missing_edge(const Activity& first, const Activity& second) {
  if (first.queue.get() != second.queue.get()) {
    return fmt::format("{} waits for no event of {}, and the host did not wait in between",
                       second.queue->identity.describe(), first.queue->identity.describe());
  }
  return first.was_recorded() && second.was_recorded()
             ? "no edge, event or barrier leads from one to the other"
             : "the queue is not in order, and no event or barrier is between them";
}

[[gnu::cold]] void report_race(const Place& place, Access first, Access second,
                               const ByteRange& bytes) {
  // By submission, so that the report is the same under every schedule.
  if (first.by->sequence > second.by->sequence) std::swap(first, second);
  const auto verb = [](const Access& access) { return access.writes ? "writes" : "reads"; };
  std::vector<Evidence> evidence;
  second.by->add_to(evidence);
  first.by->add_to(evidence, "earlier");
  if (place.owner) evidence.push_back({"created at", place.owner->identity().created});
  raise(Rule::race,
        fmt::format("{} {} {}, which {} {}; {}", second.by->describe(), verb(second),
                    describe_bytes(place, bytes), first.by->describe(), verb(first),
                    describe_missing_edge(*first.by, *second.by)),
        evidence);
}

class RaceCheck {
 public:
  RaceCheck(const Ref<Activity>& activity, const Clock& clock)
      : activity_(activity), clock_(clock) {}

  void check(const Place& place, Extent extent, bool writes, bool is_exact = true) {
    if (place.is_private || extent.empty()) return;
    AccessHistory& history =
        place.storage ? place.storage->access_history() : immortal<HostAccessHistory>();
    if (extent.is_one_row()) return check_row(history, place, 0, extent.width, writes, is_exact);
    if (extent.height == 1 || place.row_pitch == extent.width) {
      extent.width *= std::exchange(extent.height, 1);
      if (place.slice_pitch == extent.width) extent.width *= std::exchange(extent.depth, 1);
    }
    for (std::size_t row = 0; row < std::min(extent.height * extent.depth, max_checked_rows);
         ++row) {
      check_row(history, place, place.row_offset(extent, row), extent.width, writes, is_exact);
    }
  }

 private:
  void check_row(AccessHistory& history, const Place& place, std::size_t offset, std::size_t width,
                 bool writes, bool is_exact) {
    const std::uintptr_t begin = place.offset + offset;
    const Access access{activity_, {begin, begin + width}, writes};
    const auto other = is_exact ? history.add(access, clock_) : history.add_vague(access, clock_);
    if (other && !std::exchange(has_reported_, true)) {
      report_race(place, *other, access, other->bytes);
    }
  }

  const Ref<Activity>& activity_;
  const Clock& clock_;
  bool has_reported_ = false;
};

}  // namespace

void check_races(const Command& command, const Ref<Activity>& activity, const Clock& clock) {
  RaceCheck races(activity, clock);
  if (const auto* copy = std::get_if<Copy>(&command.action)) {
    if (!command.staging) races.check(copy->source, copy->extent, false);
    races.check(copy->destination, copy->extent, true);
  } else if (const auto* fill = std::get_if<Fill>(&command.action)) {
    races.check(fill->destination, fill->extent, true);
  } else if (const auto* launch = std::get_if<Launch>(&command.action)) {
    for (const Touch& touch : launch->touches) {
      races.check(launch->arguments[touch.argument].memory.advanced(touch.offset), {touch.size},
                  touch.writes, touch.is_exact);
    }
  }
}

}  // namespace gpumock::core
