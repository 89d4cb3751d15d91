#include "engine/run/shadow_checks.hpp"

#include "core/order/page_bits.hpp"
#include "engine/run/worker.hpp"

namespace gpumock::engine {
namespace {

// Stamps take twice the memory that they cover, or more if that is accessed byte by byte. This is
// the allowance for the excess.
constexpr std::size_t spare_stamp_bytes = std::size_t{32} << 20;
constexpr std::size_t max_logged_bytes = std::size_t{64} << 20;
constexpr std::size_t max_undefined_sources = 64;
constexpr std::size_t flags_between_buffers = 1021;

// Whether an atomic would replace the stamp of a plain write.
bool hides_write(const Site& site, const Stamps& stamps, Stamp changer) {
  return site.sharing == Sharing::atomic_change && changer >= stamps.horizon().first &&
         stamps.occasion_of(changer).sharing == Sharing::write;
}

}  // namespace

struct ShadowChecks::Access {
  const abi::Region& region;
  const Site& site;
  std::uint32_t number;
  Stamp item;
  std::uint64_t address;
  std::size_t bytes;
  Target target;
  Stamp stamp = 0;
  bool has_raced = false;
  bool is_logged = true;  // since the stretch has changed these bytes before
};

void ShadowChecks::begin(bool is_on) {
  overwritten_.clear();
  is_on_ = is_on;
  worker_.defined_arrays = is_on ? 0 : UINT64_MAX;
  if (!is_on) return;
  const Setting& setting = worker_.setting();
  plan_ = &setting.cheap.plan;
  code_ = nullptr;
  local_bytes_ = setting.local_bytes;
  const std::size_t items = plan_->needs_groups
                                ? device_code::volume_of(setting.launch.geometry.local_size)
                                : abi::max_tile_items;
  global_.begin(items);
  if (setting.local_bytes != 0) local_.begin(items);
  order_.begin(*plan_, items, setting.kernel.sub_group_size());
  logged_bytes_ = 0;
  can_take_back = worker_.memory.keeps_old_values();
}

void ShadowChecks::end(std::size_t kept_bytes) {
  sources.clear();
  global_.keep_at_most(kept_bytes);
  local_.keep_at_most(kept_bytes);
}

void ShadowChecks::keep_within_budget() {
  std::size_t pages = 0;
  for (const auto& track : worker_.memory.tracks()) pages += track->shadow.open_pages();
  if (global_.bytes_in_use() <= spare_stamp_bytes + 2 * pages * Marks::page_bytes) return;
  global_.forget();
  for (const auto& track : worker_.memory.tracks()) track->shadow.drop_stamps();
}

void ShadowChecks::start_group(Group& group, std::uint64_t unit) {
  if (!is_on_) return;
  order_.start_group(group.order, unit);
  if (global_.bytes_in_use() > spare_stamp_bytes) keep_within_budget();
  if (local_bytes_ == 0) return;
  group.defined_arrays = 0;
  group.shadow.cover_local_memory(local_, local_bytes_);
  if (worker_.parked.empty()) local_.forget();
}

void ShadowChecks::enter(Group& group) {
  if (!is_on_) return;
  group_ = &group;
  if (std::exchange(code_, &worker_.plan()) != &worker_.plan()) {
    global_.renumber_sites(code_->sites.size());
    local_.renumber_sites(code_->sites.size());
  }
  worker_.defined_arrays = group.defined_arrays;
  if (!order_.enter(group.order)) return;
  global_.enter_other_group();
  local_.enter_other_group();
}

void ShadowChecks::pass_time() {
  global_.pass_time();
  local_.pass_time();
}

void ShadowChecks::pass_barrier() {
  if (!is_on_) return;
  order_.pass_barrier();
  global_.pass_barrier();
  worker_.parked.empty() && !plan_->uses_cluster ? local_.forget() : local_.pass_barrier();
  for (const auto& [number, offset] : worker_.memory.local_offsets()) {
    const std::uint64_t bit = number < 64 ? std::uint64_t{1} << number : 0;
    if ((bit & ~group_->defined_arrays) != 0 &&
        group_->shadow.is_defined({offset, offset + worker_.regions[number].size}))
      worker_.defined_arrays = group_->defined_arrays |= bit;
  }
}

void ShadowChecks::meet(std::size_t first, std::size_t end) {
  if (!is_on_) return;
  order_.meet(first, end);
  pass_time();
}

void ShadowChecks::publish(std::size_t item, bool is_for_all_groups) {
  if (!is_on_) return;
  order_.publish(item, is_for_all_groups);
  pass_time();
}

// A group may reach the next cluster barrier before another has passed this one, but never the one
// after. So two flags for each cluster suffice.
std::size_t ShadowChecks::flag_of_cluster(std::uint32_t phase) const {
  return ~(order_.unit() / device_code::volume_of(worker_.setting().cluster_size) * 2 + phase % 2);
}

void ShadowChecks::arrive_in_cluster(std::size_t item, std::uint32_t phase) {
  publish(item, /*is_for_all_groups=*/true);
  if (is_on_) order_.signal(item, flag_of_cluster(phase));
}

void ShadowChecks::pass_cluster_barrier(std::size_t item, std::uint32_t phase) {
  if (is_on_) order_.acquire(item, flag_of_cluster(phase));
}

ShadowChecks::Target ShadowChecks::target_of(const abi::Region& region,
                                             std::uint64_t address) const {
  if (Track* track = details_of(region).track)
    return {track->is_watched ? &track->shadow : nullptr, track, address - region.origin};
  const auto offset_in = [&](const Group& group) {
    return address + region.to_host - reinterpret_cast<std::uintptr_t>(group.local_memory());
  };
  if (offset_in(*group_) < local_bytes_) return {&group_->shadow, nullptr, offset_in(*group_)};
  for (std::size_t index = 0; plan_->uses_cluster && index < worker_.parked.size(); ++index) {
    if (Group* peer = worker_.parked[index].get(); peer && offset_in(*peer) < local_bytes_)
      return {&peer->shadow, nullptr, offset_in(*peer)};
  }
  return {};
}

Stamp ShadowChecks::stamp_for(Stamps& stamps, std::uint32_t site, bool is_repeat) {
  return stamps.stamp_for(
      {order_.unit(), order_.now(), code_, site, code_->sites[site].sharing, is_repeat});
}

// A flag is identified by its buffer and offset, not by its address, so that the same flags collide
// in every run.
void ShadowChecks::hand_over(const Access& access) {
  const Target& target = access.target;
  const std::size_t first =
      target.offset + (target.track ? flags_between_buffers * 4 * target.track->number : 0);
  for (std::size_t flag = first / 4; flag * 4 < first + access.bytes; ++flag) {
    if (access.site.acquires) order_.acquire(access.item, flag);
    if (access.site.signals) order_.signal(access.item, flag);
  }
}

ShadowChecks::Verdict ShadowChecks::judge(const Access& access, Stamp stamp) const {
  const Stamps& stamps = access.target.shadow->stamps();
  const Occasion& occasion = stamps.occasion_of(stamp);
  const Stamp other = stamp & stamps.horizon().item_mask;
  const bool is_own_group = occasion.unit == order_.unit();
  if (!is_own_group && access.target.shadow->is_local()) {
    // The stamp is stale: an earlier group left it in this reused local memory.
    const std::size_t cluster = device_code::volume_of(worker_.setting().cluster_size);
    if (!plan_->uses_cluster || occasion.unit / cluster != order_.unit() / cluster)
      return Verdict::ordered;
  }
  if (!conflict(occasion.sharing, access.site.sharing)) return Verdict::compatible;
  if (order_.is_before(occasion, other, access.item)) return Verdict::ordered;
  if (is_own_group && access.site.is_in_step && occasion.code->sites[occasion.site].is_in_step &&
      order_.are_in_one_warp(other, access.item))
    return Verdict::ordered;
  // Only the last writer of a repeated value has a stamp. A reader that ran before that writer may
  // have written the value too, and so be reading its own write.
  const bool may_have_repeated =
      occasion.is_repeat && !is_change(access.site.sharing) &&
      std::pair(order_.unit(), access.item) < std::pair(occasion.unit, other);
  return may_have_repeated ? Verdict::ordered : Verdict::race;
}

Fault ShadowChecks::fault_of(const Access& access, Fault::Kind kind) const {
  return fault_in(access.region, kind, kind_of(access.site.sharing), access.address, access.bytes);
}

Fault ShadowChecks::race_of(const Access& access, Stamp rival) const {
  const Stamps& stamps = access.target.shadow->stamps();
  const Occasion& occasion = stamps.occasion_of(rival);
  const Setting& setting = worker_.setting();
  Fault race = fault_of(access, Fault::Kind::race);
  race.location = &code_->locations[access.site.location];
  race.item = setting.global_id_of(order_.unit(), access.item);
  race.other_location = &occasion.code->locations[occasion.code->sites[occasion.site].location];
  race.other_item = setting.global_id_of(occasion.unit, rival & stamps.horizon().item_mask);
  race.other_access = kind_of(occasion.sharing);
  return race;
}

[[gnu::noinline]] void ShadowChecks::report(Access& access, Stamp rival) {
  if (!std::exchange(access.has_raced, true)) worker_.note(race_of(access, rival));
}

[[gnu::noinline]] void ShadowChecks::judge_overwrite() {
  const bool is_same = std::ranges::all_of(overwritten_, [](const Overwritten& old) {
    return std::memcmp(old.place, old.value.data(), old.size) == 0;
  });
  overwritten_.clear();
  if (!is_same) worker_.note(overwrite_);
}

void ShadowChecks::check_read(Access& access, ShadowPage& page, core::ByteRange cells) {
  Shadow& shadow = *access.target.shadow;
  const Horizon horizon = shadow.stamps().horizon();
  Stamp* readers = shadow.plane_to_stamp(page, first_reader);
  for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
    if (const Stamp writer = page.planes[changer][cell];
        !horizon.is_clear(writer, access.item) && judge(access, writer) == Verdict::race)
      report(access, writer);
    if (horizon.is_clear(readers[cell], access.item)) {
      readers[cell] = access.stamp;
    } else if (plan_->has_fine_order) {
      shadow.plane_to_stamp(page, last_reader)[cell] = access.stamp;
    }
  }
}

void ShadowChecks::check_change(Access& access, ShadowPage& page, core::ByteRange cells,
                                std::size_t start) {
  Stamps& stamps = access.target.shadow->stamps();
  Stamp* changers = access.target.shadow->plane_to_stamp(page, changer);
  const auto verdict_on = [&](Stamp stamp) {
    return stamps.horizon().is_clear(stamp, access.item) ? Verdict::ordered : judge(access, stamp);
  };
  for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
    const Stamp writer = changers[cell];
    const Verdict verdict = verdict_on(writer);
    access.is_logged = access.is_logged && writer >= stamps.stretch_from();
    Stamp rival = verdict == Verdict::race ? writer : 0;
    for (const Plane readers : {first_reader, last_reader}) {
      if (rival == 0 && verdict_on(page.planes[readers][cell]) == Verdict::race)
        rival = page.planes[readers][cell];
    }
    // The launch's own worker may yet need the stamp of an earlier wave.
    if (rival != 0 && worker_.role() == Worker::Role::speculative &&
        stamps.occasion_of(rival).unit != order_.unit())
      worker_.end(Worker::Ending::wave_called_off);
    // Other atomics do not race with this one, but may with the write that it replaces. They look
    // among the readers too.
    if (verdict == Verdict::ordered && rival == 0 && hides_write(access.site, stamps, writer))
      access.target.shadow->plane_to_stamp(page, first_reader)[cell] = writer;
    if (verdict != Verdict::compatible) changers[cell] = access.stamp;
    if (rival == 0) continue;
    if (rival != writer &&
        (writer < stamps.horizon().first || !stamps.occasion_of(writer).is_repeat)) {
      report(access, rival);
      continue;
    }
    if (overwritten_.empty()) overwrite_ = race_of(access, rival);
    const std::uint64_t address =
        access.address + (start + (cell << page.shift) - access.target.offset);
    Overwritten& old = overwritten_.emplace_back(Overwritten{
        reinterpret_cast<const std::byte*>(address + access.region.to_host), 1U << page.shift});
    std::memcpy(old.value.data(), old.place, old.size);
    changers[cell] = stamp_for(stamps, access.number, /*is_repeat=*/true) + access.item;
    access.stamp = stamp_for(stamps, access.number) + access.item;
  }
}

UndefinedSource* ShadowChecks::find_source(const abi::Region& region, const Target& target) {
  if (worker_.role() == Worker::Role::speculative) worker_.end(Worker::Ending::wave_called_off);
  const std::size_t local_begin =
      target.track ? 0
                   : region.begin + region.to_host -
                         reinterpret_cast<std::uintptr_t>(group_->local_memory());
  for (UndefinedSource& source : sources) {
    if (source.track == target.track && source.in_local_memory.begin == local_begin) return &source;
  }
  return sources.size() == max_undefined_sources ? &sources.back() : nullptr;
}

[[gnu::noinline]] void ShadowChecks::note_undefined_read(const Access& access, std::size_t offset) {
  if (UndefinedSource* known = find_source(access.region, access.target)) {
    known->is_read_in_stretch = true;
    return;
  }
  const abi::Region& region = access.region;
  const std::size_t begin = access.target.offset - (access.address - region.begin);
  UndefinedSource& source =
      sources.emplace_back(UndefinedSource{.track = access.target.track,
                                           .first_read = fault_of(access, Fault::Kind::unwritten),
                                           .offset = offset});
  const auto* values = reinterpret_cast<const std::byte*>(access.address + region.to_host);
  source.was_zero = values[offset - access.target.offset] == std::byte{};
  if (!source.track) source.in_local_memory = {begin, begin + region.size};
  source.first_read.location = &code_->locations[access.site.location];
  source.first_read.item = worker_.setting().global_id_of(order_.unit(), access.item);
}

[[gnu::noinline]] void ShadowChecks::log_write(Track& track, core::ByteRange range) {
  if (can_take_back && (logged_bytes_ += range.end - range.begin + sizeof range) > max_logged_bytes)
    can_take_back = false;
  if (can_take_back) return track.log.add(range, track.storage->bytes());
  if (!track.storage->has_undefined()) return;
  // Flush the log, so that a long stretch cannot grow it without bound.
  if (track.log.capacity() > max_logged_bytes && worker_.role() != Worker::Role::speculative)
    track.define_logged();
  track.log.add(range, nullptr);
}

[[gnu::noinline]] void ShadowChecks::check_in_full(const abi::Region& region, std::uint32_t site,
                                                   Stamp item, std::uint64_t address,
                                                   std::size_t bytes) {
  settle();
  Access access{region, code_->sites[site], site, item, address, bytes, target_of(region, address)};
  if (access.site.acquires || access.site.signals) hand_over(access);
  const auto& [shadow, track, offset] = access.target;
  if (!shadow) return;
  const bool changes_bytes = is_change(access.site.sharing);
  const bool may_race = track ? track->may_race : access.site.may_race;
  if (may_race) access.stamp = stamp_for(shadow->stamps(), site) + access.item;
  core::for_each_page({offset, offset + bytes}, [&](std::size_t index, core::ByteRange part) {
    ShadowPage& page = access.target.shadow->page(index);
    const std::size_t start = index * Marks::page_bytes;
    if (page.undefined && core::has_any_bit(*page.undefined, part)) {
      if (access.site.loads)
        note_undefined_read(access, start + core::find_bit(*page.undefined, part, true));
      if (changes_bytes) core::set_bits(*page.undefined, part, false);
    }
    if (!may_race) return;
    access.target.shadow->refine(page, part.begin | part.end);
    const core::ByteRange cells{part.begin >> page.shift, part.end >> page.shift};
    changes_bytes ? check_change(access, page, cells, start) : check_read(access, page, cells);
  });
  if (track && changes_bytes && !(may_race && access.is_logged))
    log_write(*track, {offset, offset + bytes});
}

// Nearly every access is short, has an open page and a site with current stamps, and finds only
// harmless stamps. For any other, this returns false and changes nothing.
template <bool changes_bytes, bool is_word>
bool ShadowChecks::check_if_plain(const abi::Region& region, std::uint32_t number, Stamp item,
                                  std::uint64_t address, std::size_t bytes) {
  if (is_word) bytes = std::size_t{1} << word_shift;
  const Site& site = code_->sites[number];
  Track* track = details_of(region).track;
  const std::size_t offset =
      track ? address - region.origin
            : address + region.to_host - reinterpret_cast<std::uintptr_t>(worker_.local);
  if (!region.is_watched || site.acquires || site.signals || !overwritten_.empty() ||
      (!track && offset >= local_bytes_) || offset % 64 + bytes > 64)
    return false;
  const Shadow& shadow = track ? track->shadow : group_->shadow;
  const ShadowPage& page = shadow.page_as_it_is(offset / Marks::page_bytes);
  if (!page.planes[changer] || page.has_lines()) return false;
  const std::size_t in_page = offset % Marks::page_bytes;
  std::uint64_t* undefined = page.undefined ? &(*page.undefined)[in_page / 64] : nullptr;
  const std::uint64_t bits = UINT64_MAX >> (64 - bytes) << offset % 64;
  if (undefined && site.loads && (*undefined & bits) != 0) return false;

  bool is_logged = false;
  if (track ? track->may_race : site.may_race) {
    const Stamps& stamps = shadow.stamps();
    const Horizon& horizon = stamps.horizon();
    const unsigned shift = is_word ? word_shift : page.shift;
    const Stamp block = stamps.known_stamp_for(number);
    if (block == 0 || page.shift != shift || ((offset | bytes) & ((1U << shift) - 1)) != 0 ||
        Shadow::is_blank(page, changes_bytes ? changer : first_reader))
      return false;
    const std::size_t first = in_page >> shift;
    const std::size_t end = first + (bytes >> shift);
    Stamp* const changers = page.planes[changer];
    Stamp* const readers = page.planes[first_reader];
    is_logged = true;
    for (std::size_t cell = first; cell < end; ++cell) {
      const bool are_readers_harmless =
          changes_bytes ? horizon.is_clear(readers[cell], item) &&
                              horizon.is_clear(page.planes[last_reader][cell], item)
                        : !plan_->has_fine_order || !Shadow::is_blank(page, last_reader) ||
                              horizon.is_clear(readers[cell], item);
      if (!are_readers_harmless || !horizon.is_clear(changers[cell], item) ||
          (changes_bytes && hides_write(site, stamps, changers[cell])))
        return false;
      is_logged = is_logged && changers[cell] >= stamps.stretch_from();
    }
    for (std::size_t cell = first; cell < end; ++cell) {
      if (changes_bytes) {
        changers[cell] = block + item;
      } else if (horizon.is_clear(readers[cell], item)) {
        readers[cell] = block + item;
      } else if (plan_->has_fine_order) {
        page.planes[last_reader][cell] = block + item;
      }
    }
  }
  if (!changes_bytes) return true;
  if (undefined) *undefined &= ~bits;
  if (track && !is_logged) log_write(*track, {offset, offset + bytes});
  return true;
}

template <bool changes_bytes, bool is_word>
[[gnu::noinline, gnu::flatten]] void ShadowChecks::check_as(const abi::Region& region,
                                                            std::uint32_t site, Stamp item,
                                                            std::uint64_t address,
                                                            std::size_t bytes) {
  if (check_if_plain<changes_bytes, is_word>(region, site, item, address, bytes)) return;
  // The page may have finer stamps.
  is_word ? check_as<changes_bytes, false>(region, site, item, address, bytes)
          : check_in_full(region, site, item, address, bytes);
}

void ShadowChecks::check(const abi::Region& region, std::uint32_t site, std::size_t item,
                         std::uint64_t address, std::size_t bytes) {
  const auto own = static_cast<Stamp>(item);
  const bool is_word = bytes == std::size_t{1} << word_shift;
  if (is_change(code_->sites[site].sharing))
    return is_word ? check_as<true, true>(region, site, own, address, bytes)
                   : check_as<true, false>(region, site, own, address, bytes);
  is_word ? check_as<false, true>(region, site, own, address, bytes)
          : check_as<false, false>(region, site, own, address, bytes);
}

void ShadowChecks::end_stretch() {
  for (const auto& track : worker_.memory.tracks()) track->define_logged();
  for (UndefinedSource& source : sources) source.is_read_in_stretch = false;
  logged_bytes_ = 0;
  can_take_back = worker_.memory.keeps_old_values();
  global_.start_stretch();
}

void ShadowChecks::adopt(const Worker& other, std::uint64_t end) {
  const std::optional<Stamp> distance = global_.adopt(other.shadows.global_);
  for (const auto& track : other.memory.tracks()) {
    if (distance && track->may_race)
      worker_.memory.track_of(track->owner, *track->storage)
          .shadow.adopt(track->shadow, *distance, end);
  }
}

}  // namespace gpumock::engine
