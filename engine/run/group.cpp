#include "engine/run/group.hpp"

#include <cstring>

#include "engine/run/worker.hpp"

namespace gpumock::engine {
namespace {

constexpr std::size_t part_alignment = 128;
constexpr std::size_t max_group_bytes = std::size_t{4} << 30;
// A turn is counted and not timed, so that groups take their turns in the same order in every run.
constexpr unsigned rounds_in_turn = 1 << 16;
constexpr unsigned yields_in_turn = 16;
// Work-items at a non-uniform sub-group function wait up to this many rounds for others that are
// polling.
constexpr unsigned rounds_of_grace = 8;
// Optimised code can take over only between two slices.
constexpr std::size_t items_in_cheap_slice = 16;

bool is_live(std::uint16_t point) { return point != abi::end_point; }

}  // namespace

void Group::lay_out(const Setting& setting) {
  const Plan& plan = code_->plan;
  const std::size_t sizes[] = {
      setting.local_bytes,
      core::saturating_multiply(plan.frame_bytes, frame_count()),
      plan.saved_bytes * items_,
      plan.uniform_bytes,
      plan.uniform_bytes,
      plan.exchange_bytes * items_,
      plan.has_suspensions() ? sizeof(std::uint16_t) * items_ : 0,
      setting.grid && plan.has_suspensions()
          ? sizeof(std::uint32_t) * (named_barriers + (plan.uses_cluster ? items_ : 0))
          : 0};
  for (std::size_t which = 0; which < part_count; ++which)
    offsets_[which + 1] =
        core::round_up(core::saturating_add(offsets_[which], sizes[which]), part_alignment);
  if (offsets_.back() > max_group_bytes) throw std::bad_alloc();
  if (offsets_.back() <= capacity_) return;
  memory_ = make_zeros<std::byte>(offsets_.back() + part_alignment);
  capacity_ = offsets_.back();
  start_ = reinterpret_cast<std::byte*>(
      core::round_up(reinterpret_cast<std::uintptr_t>(memory_.get()), part_alignment));
}

void Group::prepare(const Setting& setting, const Variant& code, std::size_t index) {
  index_ = index;
  place_ = setting.place_of_group(index);
  items_ = device_code::volume_of(place_.size);
  // The last group of a range that it does not divide is smaller.
  code_ = code.is_optimised && (code.tile[0] == 0 || code.tile == place_.size)
              ? &code
              : setting.kernel.optimised_variant({});
  if (!code_) code_ = &setting.cheap;
  lay_out(setting);
  if (setting.grid && code_->plan.has_suspensions())
    std::memset(part(arrivals), 0, offsets_[arrivals + 1] - offsets_[arrivals]);
  // Otherwise its contents would be an earlier group's, and so depend on the number of threads.
  if (setting.local_bytes != 0) std::memset(part(local), 0, setting.local_bytes);
  common_point_ = abi::start_point;
}

void Group::show_to(abi::State& state) const {
  std::ranges::copy(place_.id, state.group_id);
  std::ranges::copy(place_.first_id, state.first_id);
  std::ranges::copy(place_.size, state.tile);
  state.local = part(local);
  state.frames = part(frames);
  state.saved = part(saved);
  state.uniform_in = part(uniform_in);
  state.uniform_out = part(uniform_out);
  state.exchanges = part(exchanges);
  state.points = item_points().data();
}

void Group::run_row(Worker& worker, std::uint16_t point, std::size_t row, std::size_t first,
                    std::size_t end) {
  while (first < end) {
    const std::size_t next =
        code_->is_optimised ? end : std::min(end, first + items_in_cheap_slice);
    code_->entry(&worker, point, std::exchange(first, next), next, row, row + 1);
    if (const Variant* better = code_->is_optimised ? nullptr : worker.code_for_long_group()) {
      code_ = better;
      worker.enter(*this);
    }
  }
}

void Group::run_ready_items(Worker& worker) {
  const std::size_t width = place_.size[0];
  const std::size_t rows = place_.size[1] * place_.size[2];
  if (common_point_ && code_->is_optimised)
    return code_->entry(&worker, *common_point_, 0, width, 0, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (common_point_) {
      run_row(worker, *common_point_, row, 0, width);
      continue;
    }
    const std::uint16_t* at = &item_points()[row * width];
    const std::uint8_t* is_ready = &is_ready_[row * width];
    for (std::size_t first = 0, end = 1; first < width; first = end++) {
      if (is_ready[first] == 0) continue;
      while (end < width && is_ready[end] != 0 && at[end] == at[first]) ++end;
      run_row(worker, at[first], row, first, end);
    }
  }
}

bool Group::release_together(Worker& worker, std::uint16_t point) {
  common_point_ = point;
  const Point& place = code_->plan.points[point];
  if (place.kind == Point::Kind::yield) return true;
  place.is_for_sub_group ? worker.shadows.meet(0, items_) : worker.shadows.pass_barrier();
  if (place.kind == Point::Kind::barrier) return false;
  const std::size_t step =
      place.is_for_sub_group ? worker.setting().kernel.sub_group_size() : items_;
  for (std::size_t first = 0; first < items_; first += step)
    exchange_values(worker, code_->plan, point, first, std::min(items_, first + step));
  return false;
}

void Group::release(Worker& worker, std::uint16_t point, std::size_t first, std::size_t end) {
  exchange_values(worker, code_->plan, point, first, end);
  code_->plan.points[point].is_for_sub_group ? worker.shadows.meet(first, end)
                                             : worker.shadows.pass_barrier();
  for (std::size_t item = first; item < end; ++item)
    is_ready_[item] |= item_points()[item] == point ? 1 : 0;
}

// As on a GPU, work-items that have ended hold up no others.
bool Group::release_if_gathered(Worker& worker, bool is_sub_group, std::size_t first,
                                std::size_t end) {
  const auto all = item_points().subspan(first, end - first);
  const auto live = std::ranges::find_if(all, is_live);
  if (live == all.end() || std::ranges::any_of(all, [&](std::uint16_t point) {
        return is_live(point) && point != *live;
      }))
    return false;
  const Point& place = code_->plan.points[*live];
  if (place.kind == Point::Kind::yield || place.is_for_sub_group != is_sub_group) return false;
  if (const auto ended = std::ranges::find(all, abi::end_point);
      ended != all.end() && place.needs_all)
    worker.note({Fault::Kind::missed_barrier}, place.location, first + (ended - all.begin()));
  release(worker, *live, first, end);
  return true;
}

bool Group::release_apart(Worker& worker, bool may_split) {
  common_point_.reset();
  is_ready_.assign(items_, 0);
  const Plan& plan = code_->plan;
  const std::size_t step = worker.setting().kernel.sub_group_size();
  bool has_yielded = false;
  bool has_released = false;
  for (std::size_t first = 0; first < items_; first += step) {
    const std::size_t end = std::min(items_, first + step);
    bool is_polling = false;
    std::uint16_t first_optional = abi::end_point;
    for (std::size_t item = first; item < end; ++item) {
      const std::uint16_t point = item_points()[item];
      if (!is_live(point)) continue;
      if (plan.points[point].kind == Point::Kind::yield) is_polling = (is_ready_[item] = 1);
      if (plan.points[point].is_for_sub_group && !plan.points[point].needs_all)
        first_optional = std::min(first_optional, point);
    }
    has_yielded = has_yielded || is_polling;
    if (!is_polling && release_if_gathered(worker, true, first, end)) {
      has_released = true;
    } else if (is_live(first_optional) && (!is_polling || may_split)) {
      release(worker, first_optional, first, end);
      has_released = true;
    }
  }
  if (!has_yielded && !has_released && !release_if_gathered(worker, false, 0, items_))
    release_from_different_barriers(worker);
  return has_yielded;
}

// A GPU only counts arrivals, whichever barrier in the source they are at. So these work-items are
// reported, and then released.
void Group::release_from_different_barriers(Worker& worker) {
  const auto all = item_points();
  const Plan& plan = code_->plan;
  // In HIP each wave may come to a barrier of its own.
  const std::size_t step =
      worker.setting().grid ? worker.setting().kernel.sub_group_size() : items_;
  for (std::size_t start = 0; start < items_; start += step) {
    const auto together = all.subspan(start, std::min(step, items_ - start));
    const auto first = std::ranges::find_if(together, is_live);
    const auto other = std::find_if(first, together.end(), [&](std::uint16_t point) {
      return is_live(point) && point != *first;
    });
    if (other != together.end())
      worker.note({.kind = Fault::Kind::other_barrier,
                   .other_location = &plan.locations[plan.points[*first].location]},
                  plan.points[*other].location, start + (other - together.begin()));
  }
  for (std::size_t item = 0; item < items_; ++item) {
    if (!is_live(all[item])) continue;
    const Point& place = plan.points[all[item]];
    if (place.kind != Point::Kind::barrier || place.is_for_sub_group)
      worker.end(Worker::Ending::fault);
    is_ready_[item] = 1;
  }
  worker.shadows.pass_barrier();
}

bool Group::take_turn(Worker& worker) {
  worker.enter(*this);
  const Plan& plan = code_->plan;
  const bool has_warps = worker.setting().grid && !worker.setting().grid->is_hip;
  for (unsigned round = 1, yields = 0; round <= rounds_in_turn && yields < yields_in_turn;
       ++round) {
    run_ready_items(worker);
    worker.shadows.settle();
    worker.spend_fuel();
    if (!plan.has_suspensions()) return true;
    std::memcpy(part(uniform_in), part(uniform_out), plan.uniform_bytes);
    const std::uint16_t* at = item_points().data();
    const bool are_together = std::memcmp(at, at + 1, (items_ - 1) * sizeof *at) == 0;
    if (are_together && !is_live(*at)) return true;
    const bool is_plain =
        are_together && plan.points[*at].kind <= Point::Kind::barrier && !plan.points[*at].has_mask;
    const bool has_yielded = has_warps && !is_plain ? release_warps(worker)
                             : are_together         ? release_together(worker, *at)
                                            : release_apart(worker, round % rounds_of_grace == 0);
    if (has_yielded) ++yields;
  }
  return false;
}

std::pair<std::uint32_t, std::size_t> Group::first_waiting() const {
  const auto all = item_points();
  auto found = std::ranges::find_if(all, [&](std::uint16_t point) {
    return is_live(point) && code_->plan.points[point].kind == Point::Kind::yield;
  });
  if (found == all.end()) found = std::ranges::find_if(all, is_live);
  return {code_->plan.points[*found].location, found - all.begin()};
}

}  // namespace gpumock::engine
