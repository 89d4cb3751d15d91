// The shadow's checks for a run of a loop's iterations at once. Whatever is out of the ordinary is
// left to the loop itself, so both give the same findings.
#include <bit>

#include "core/order/page_bits.hpp"
#include "engine/run/worker.hpp"

namespace gpumock::engine {
namespace {

constexpr unsigned one_item = 30;  // as a shift: no page has so many cells

// A part of one page that a run touches.
struct Segment {
  core::ByteRange part;
  Stamp item;
  std::size_t bytes_before;  // that `item` has touched before the part
  unsigned item_shift;       // the next work-item takes over after `1 << item_shift` bytes
};

// The cells of a segment, with the work-item of each.
class Cells {
 public:
  Cells(const Segment& segment, unsigned shift)
      : first(segment.part.begin >> shift),
        count(static_cast<int>((segment.part.end - segment.part.begin) >> shift)),
        item_(segment.item),
        before_(static_cast<int>(segment.bytes_before >> shift)),
        shift_(segment.item_shift - shift) {}

  bool are_clear(const Stamp* plane, const Horizon horizon) const {
    int all = 1;
    for (int cell = 0; cell < count; ++cell)
      all &= horizon.is_clear(plane[first + cell], item_of(cell)) ? 1 : 0;
    return all != 0;
  }

  bool are_all_from(const Stamp* plane, Stamp least) const {
    int all = 1;
    for (int cell = 0; cell < count; ++cell) all &= plane[first + cell] >= least ? 1 : 0;
    return all != 0;
  }

  void stamp(Stamp* plane, Stamp block) const {
    const Cells cells = *this;
    for (int cell = 0; cell < cells.count; ++cell)
      plane[cells.first + cell] = block + cells.item_of(cell);
  }

  // Returns whether all were.
  bool stamp_clear_ones(Stamp* plane, Stamp block, const Horizon horizon) const {
    const Cells cells = *this;
    int all = 1;
    for (int cell = 0; cell < cells.count; ++cell) {
      Stamp& stamp = plane[cells.first + cell];
      const Stamp old = stamp;
      const int is_clear = horizon.is_clear(old, cells.item_of(cell)) ? 1 : 0;
      stamp = is_clear != 0 ? block + cells.item_of(cell) : old;
      all &= is_clear;
    }
    return all != 0;
  }

  std::size_t first;
  int count;

 private:
  Stamp item_of(int cell) const { return item_ + ((before_ + cell) >> shift_); }

  Stamp item_;
  int before_;
  unsigned shift_;
};

// Returns whether the segment's stamps can be kept as a line.
bool draw_line(ShadowPage& page, Plane plane, const Segment& segment, Stamp block,
               unsigned generation) {
  if (segment.part.end - segment.part.begin != Marks::page_bytes ||
      !Shadow::is_blank(page, plane) || page.lines[plane].first != 0 ||
      segment.bytes_before % (std::size_t{1} << segment.item_shift) != 0)
    return false;
  if (std::exchange(page.generation, generation) != generation)
    std::ranges::fill(page.lines, ShadowPage::Line{});
  page.lines[plane] = {
      block + segment.item + static_cast<Stamp>(segment.bytes_before >> segment.item_shift),
      segment.item_shift};
  return true;
}

}  // namespace

struct ShadowChecks::PlacedRun {
  const abi::Run* run;
  const Site* site;
  Target target;
  std::size_t count;
  Stamp first_item;
  bool is_of_many_items;
  bool may_race;
  bool is_logged;  // since the stretch has changed these bytes before

  std::size_t pitch() const { return std::abs(run->step); }
  core::ByteRange extent() const {
    const std::size_t reach = pitch() * (count - 1);
    const std::size_t begin = target.offset - (run->step < 0 ? reach : 0);
    return {begin, begin + reach + run->bytes};
  }

  // Whether no byte is touched by one work-item in this run and by another in that.
  bool keeps_apart_from(const PlacedRun& other) const {
    const core::ByteRange own = extent();
    const core::ByteRange its = other.extent();
    if (own.end <= its.begin || its.end <= own.begin) return true;
    if (run->step != other.run->step || run->step == 0) return false;
    const std::size_t low = std::min(target.offset, other.target.offset);
    if (std::max(target.offset + run->bytes, other.target.offset + other.run->bytes) - low <=
        pitch())
      return true;
    const std::size_t phase = (its.begin % pitch() + pitch() - own.begin % pitch()) % pitch();
    return phase >= run->bytes && phase + other.run->bytes <= pitch();
  }

  // The ranges that it touches, each with its first work-item and its Segment::item_shift.
  template <typename Visit>
  void for_each_range(Visit visit) const {
    const std::size_t bytes = run->bytes;
    if (pitch() <= bytes && !(is_of_many_items && may_race))
      return visit(extent(), first_item, one_item);
    if (run->step == 0) {
      visit(extent(), first_item, one_item);
      return visit(extent(), first_item + static_cast<Stamp>(count) - 1, one_item);
    }
    if (run->step == run->bytes && std::has_single_bit(bytes))
      return visit(extent(), first_item, std::countr_zero(bytes));
    for (std::size_t index = 0, at = target.offset; index < count; ++index, at += run->step)
      visit(core::ByteRange{at, at + bytes},
            first_item + (is_of_many_items ? static_cast<Stamp>(index) : 0), one_item);
  }

  template <typename Visit>
  void for_each_segment(Visit visit) const {
    for_each_range([&](core::ByteRange range, Stamp item, unsigned item_shift) {
      core::for_each_page(range, [&](std::size_t index, core::ByteRange part) {
        const std::size_t before = index * Marks::page_bytes + part.begin - range.begin;
        visit(index, Segment{part, item, item_shift == one_item ? 0 : before, item_shift});
      });
    });
  }
};

bool ShadowChecks::can_take(PlacedRun& run) {
  Shadow& shadow = *run.target.shadow;
  const bool changes_bytes = is_change(run.site->sharing);
  const Horizon horizon = shadow.stamps().horizon();
  bool is_sound = true;
  bool reads_undefined = false;
  run.for_each_segment([&](std::size_t index, const Segment& segment) {
    ShadowPage& page = shadow.page(index);
    if (run.site->loads && page.undefined && core::has_any_bit(*page.undefined, segment.part))
      reads_undefined = true;
    if (!run.may_race || !is_sound) return;
    shadow.refine(page, segment.part.begin | segment.part.end | segment.bytes_before |
                            std::size_t{1} << segment.item_shift);
    const Cells cells(segment, page.shift);
    for (const Plane which : {changer, first_reader, last_reader}) {
      if ((changes_bytes || which == changer) && !Shadow::is_blank(page, which))
        is_sound = is_sound && cells.are_clear(page.planes[which], horizon);
    }
    run.is_logged = run.is_logged && changes_bytes && run.target.track &&
                    !Shadow::is_blank(page, changer) &&
                    cells.are_all_from(page.planes[changer], shadow.stamps().stretch_from());
  });
  if (!reads_undefined) return is_sound;
  // The first such read is made alone, so that it is known.
  UndefinedSource* source = find_source(*run.run->region, run.target);
  if (source) source->is_read_in_stretch = true;
  return is_sound && source;
}

void ShadowChecks::take(const PlacedRun& run) {
  Shadow& shadow = *run.target.shadow;
  const bool changes_bytes = is_change(run.site->sharing);
  if (!changes_bytes && !run.may_race) return;
  const Stamp block = run.may_race ? stamp_for(shadow.stamps(), run.run->site) : 0;
  const Horizon horizon = shadow.stamps().horizon();
  const Plane plane = changes_bytes ? changer : first_reader;
  run.for_each_segment([&](std::size_t index, const Segment& segment) {
    ShadowPage& page = shadow.page_as_it_is(index);
    if (changes_bytes && page.undefined) core::set_bits(*page.undefined, segment.part, false);
    if (!run.may_race) return;
    if (run.target.track && draw_line(page, plane, segment, block, shadow.stamps().generation()))
      return;
    shadow.page(index);
    const Cells cells(segment, page.shift);
    if (changes_bytes) return cells.stamp(shadow.plane_to_stamp(page, changer), block);
    if (Shadow::is_blank(page, first_reader))
      return cells.stamp(shadow.plane_to_stamp(page, first_reader), block);
    if (!cells.stamp_clear_ones(page.planes[first_reader], block, horizon) && plan_->has_fine_order)
      cells.stamp(shadow.plane_to_stamp(page, last_reader), block);
  });
  if (!changes_bytes || run.is_logged || !run.target.track) return;
  run.for_each_range([&](core::ByteRange range, Stamp /*item*/, unsigned /*item_shift*/) {
    log_write(*run.target.track, range);
  });
}

[[gnu::flatten]] bool ShadowChecks::take_runs(std::span<const abi::Run> runs,
                                              std::size_t iterations, std::size_t first_item,
                                              std::size_t item_step) {
  settle();
  if (item_step > 1) return false;
  const bool is_of_many_items = item_step == 1 && iterations > 1;
  std::array<PlacedRun, abi::max_runs> room;
  std::size_t count = 0;
  for (const abi::Run& run : runs) {
    const Site& site = code_->sites[run.site];
    if (run.bytes == 0) continue;
    if (run.bytes == abi::unplanned_bytes) {
      // These follow all that they could meet. Such an access must not find the stamps of those
      // that are yet to be made.
      const Target target = run.region ? target_of(*run.region, run.region->begin) : Target{};
      const bool may_be_anywhere = !run.region || run.region->begin == 0;
      for (const PlacedRun& other : std::span(room).first(count)) {
        const bool may_meet =
            may_be_anywhere ? site.space != Space::local || !other.target.track
                            : other.target.shadow == target.shadow &&
                                  (target.track || other.run->region->begin == run.region->begin);
        if (may_meet && (is_change(site.sharing) || is_change(other.site->sharing))) return false;
      }
      continue;
    }
    const Target target = target_of(*run.region, run.first);
    if (!target.shadow) continue;
    const bool may_race = target.track ? target.track->may_race : site.may_race;
    room[count++] = {&run,
                     &site,
                     target,
                     iterations,
                     static_cast<Stamp>(first_item),
                     is_of_many_items,
                     may_race,
                     may_race && can_take_back};
  }
  const auto placed = std::span(room).first(count);
  for (PlacedRun& run : placed) {
    if (is_of_many_items && run.may_race && is_change(run.site->sharing) &&
        (run.pitch() < run.run->bytes || std::ranges::any_of(placed, [&](const PlacedRun& other) {
           return &other != &run && other.target.shadow == run.target.shadow &&
                  !run.keeps_apart_from(other);
         })))
      return false;
    if (!can_take(run)) return false;
  }
  for (const PlacedRun& run : placed) take(run);
  return true;
}

}  // namespace gpumock::engine
