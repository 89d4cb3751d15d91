#include "engine/run/memory.hpp"

#include <cstring>

#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/host_sides.hpp"

namespace gpumock::engine {
namespace {

constexpr std::size_t local_alignment = 128;

// An overrun lands in the gap after an array, and not in the next one.
std::size_t with_gap(std::size_t size) {
  return core::round_up(core::saturating_add(size, abi::variable_gap_bytes), local_alignment);
}

std::uint64_t to_number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::uint64_t start_of(const core::Place& place) {
  return static_cast<const core::Region&>(*place.owner).start();
}

// What a pool's offsets count from.
std::uint64_t start_of_chunk(const abi::Region& region) {
  const core::Allocation* range = details_of(region).range;
  return range ? range->start() : region.origin;
}

Uses uses_of_image(const device_code::Parameter& image) {
  const bool reads = image.access != device_code::Access::write_only;
  return {.loads = reads,
          .reads_plainly = reads,
          .writes_plainly = image.access != device_code::Access::read_only};
}

}  // namespace

std::uint64_t address_in(const core::Argument& argument) {
  if (argument.is_handle) return to_number(argument.memory.bytes());
  std::uint64_t address = 0;
  std::memcpy(&address, argument.bytes.data(), std::min(sizeof address, argument.bytes.size()));
  return address;
}

std::size_t local_bytes_of(const Plan& plan, const core::Launch& launch) {
  std::size_t total = core::round_up(plan.local_bytes + launch.shared_bytes, local_alignment);
  for (const core::Argument& argument : launch.arguments) {
    if (argument.local_size != 0)
      total = core::saturating_add(total, with_gap(argument.local_size));
  }
  return total;
}

Track& Memory::track_of(const core::Object* owner, core::Storage& storage) {
  const auto first = tracks().first(std::min(used_tracks_, searched_tracks));
  auto index =
      static_cast<std::size_t>(std::ranges::find(first, &storage, &Track::storage) - first.begin());
  if (index == searched_tracks)
    index = later_tracks_.try_emplace(&storage, used_tracks_).first->second;
  if (index != used_tracks_) return *tracks_[index];
  if (used_tracks_++ == tracks_.size()) tracks_.push_back(std::make_unique<Track>());
  Track& fresh = *tracks_[index];
  fresh.owner = owner;
  fresh.storage = &storage;
  fresh.number = index;
  fresh.undo = aids_.undo ? &aids_.undo->pages_of(storage) : nullptr;
  fresh.overlay = aids_.overlay ? aids_.overlay->pages_of(storage) : nullptr;
  for (Marks& marks : fresh.marks) marks.cover(storage.size());
  fresh.uses = stray_uses_;
  choose_watch(fresh);
  return fresh;
}

void Memory::choose_watch(Track& track) const {
  const Uses& uses = track.uses;
  track.may_race = aids_.stamps && uses.may_race();
  track.is_watched =
      track.may_race ||
      (aids_.stamps && ((uses.changes() && keeps_old_values_) ||
                        ((uses.changes() || uses.loads) && track.storage->has_undefined())));
  if (!track.is_watched) return;
  track.shadow.cover(*aids_.stamps, track.storage->size(), uses.loads ? track.storage : nullptr);
}

abi::Region Memory::region_of(const core::Place& place, std::uint64_t origin,
                              const std::string* name, const char* role) {
  Track& track = track_of(place.owner.get(), *place.storage);
  return {origin,
          place.storage->size(),
          to_number(track.overlay ? track.overlay->bytes() : place.storage->bytes()) - origin,
          origin,
          {track.marks[0].directory(), track.marks[1].directory(), track.marks[2].directory()},
          &details_.emplace_back(RegionDetails{place.owner.get(), &track, name, role}),
          track.is_watched};
}

// It needs the machine's lock.
abi::Region Memory::piece_region(core::Allocation& range, std::uint64_t address) {
  const core::AddressMap& map = *range.address_map();
  const core::AddressMap::Piece& piece = map.piece_at(address - range.start());
  const core::Launch& launch = setting_->launch;
  const std::uint64_t begin = range.start() + piece.bytes.begin;
  RegionDetails details{.owner = &range,
                        .range = &range,
                        .obstacle = map.obstacle_in(piece, launch.context, /*writes=*/false),
                        .obstacle_to_changes = map.obstacle_in(piece, launch.context, true)};
  if (piece.mapping) details.owner = piece.mapping.get();
  details.lead = static_cast<const core::Region*>(details.owner)->start() - begin;
  abi::Region region;
  if (details.obstacle) {
    setting_->kept.emplace_back(piece.mapping.get());
  } else {
    const core::Place place = piece.mapping->physical_place(piece.bytes.begin);
    if (aids_.overlay && !aids_.overlay->pages_of(*place.storage)) return nowhere();
    if (launch.running_task && !aids_.overlay)
      core::add_late_use(*launch.running_task, *piece.mapping);
    region = region_of(place, begin - place.offset, nullptr, nullptr);
    details.track = details_of(region).track;
  }
  region.begin = begin;
  region.size = piece.bytes.end - piece.bytes.begin;
  region.details = &details_.emplace_back(details);
  return region;
}

abi::Region Memory::untracked_region(const std::string& name, const char* role, std::size_t size) {
  std::uint64_t** waste = waste_directory_.data();
  return {.size = size,
          .pages = {waste, waste, waste},
          .details = &details_.emplace_back(RegionDetails{.name = &name, .role = role})};
}

abi::Region Memory::local_region(const std::string& name, const char* role, std::size_t size) {
  abi::Region region = untracked_region(name, role, size);
  region.is_watched = aids_.stamps != nullptr;
  return region;
}

// With no region, each access through it is looked up by its address.
abi::Region Memory::argument_region(const core::Argument& argument, const std::string& name) {
  const core::Place& place = argument.memory;
  if (argument.is_handle) {
    abi::Region region = region_of(place, to_number(place.storage->bytes()), &name, "argument");
    region.begin = address_in(argument);
    region.size = argument.memory_size;
    return region;
  }
  if (!place.owner || address_in(argument) - start_of(place) > place.storage->size())
    return nowhere();
  // The other APIs refuse such an argument when they are given it.
  auto& allocation = static_cast<core::Allocation&>(*place.owner);
  if (allocation.address_map()) {
    if (setting_->launch.pools) return nowhere();
    const core::MachineLock lock;
    const abi::Region piece = piece_region(allocation, address_in(argument));
    // Generated code does not look at rights.
    return details_of(piece).obstacle_to_changes ? nowhere() : piece;
  }
  const core::Object* context = setting_->grid ? setting_->launch.context : nullptr;
  if (context && !allocation.belongs_to(*context) &&
      !core::with_lock([&] { return allocation.is_reachable_from(*context); }))
    return nowhere();
  return region_of(place, start_of(place), &name, "argument");
}

void Memory::gather_uses() {
  const Plan& plan = setting_->cheap.plan;
  const auto& arguments = setting_->launch.arguments;
  for (std::size_t number = 1; number < regions_.size(); ++number) {
    const core::Argument* argument = number <= arguments.size() ? &arguments[number - 1] : nullptr;
    if (Track* track = details_of(regions_[number]).track) {
      track->uses.add(argument && argument->image
                          ? uses_of_image(setting_->kernel.signature().parameters[number - 1])
                          : plan.objects[number].uses);
      if (details_of(regions_[number]).range) stray_uses_.add(plan.objects[number].uses);
    } else if (argument && argument->local_size == 0 && address_in(*argument) != 0) {
      stray_uses_.add(plan.objects[number].uses);
    }
  }
  keeps_old_values_ = !aids_.undo && (setting_->local_bytes != 0 || stray_uses_.loads ||
                                      std::ranges::any_of(tracks(), [](const auto& track) {
                                        return track->uses.loads && track->storage->has_undefined();
                                      }));
  for (const auto& track : tracks()) {
    track->uses.add(stray_uses_);
    choose_watch(*track);
  }
  for (abi::Region& region : regions_) {
    if (const Track* track = details_of(region).track) region.is_watched = track->is_watched;
  }
}

void Memory::begin(Setting& setting, const Aids& aids) {
  const Plan& plan = setting.cheap.plan;
  const core::Launch& launch = setting.launch;
  setting_ = &setting;
  aids_ = aids;
  stray_uses_ = plan.stray_uses;
  keeps_old_values_ = false;
  plan_ = nullptr;
  blocks_by_begin_.clear();
  shared_by_begin_.clear();
  local_ = nullptr;
  used_tracks_ = 0;
  later_tracks_.clear();
  found_.clear();
  found_by_begin_.clear();
  details_.clear();
  local_offsets_.clear();
  waste_directory_.resize(std::max(setting.local_bytes, plan.frame_bytes) / Marks::page_bytes + 1,
                          waste_page_.data());
  regions_.assign(plan.objects.size(), {.details = &details_.emplace_back()});

  std::uint32_t number = 1;
  std::size_t next_local = core::round_up(plan.local_bytes, local_alignment);
  for (const core::Argument& argument : launch.arguments) {
    const std::string& name = plan.objects[number].name;
    if (argument.local_size != 0) {
      regions_[number] = local_region(name, "local argument", argument.local_size);
      local_offsets_.emplace_back(
          number, std::exchange(next_local, next_local + with_gap(argument.local_size)));
    } else {
      regions_[number] = argument_region(argument, name);
    }
    if (const auto reach =
            regions_[number].begin != 0 ? core::reach_of(launch, argument) : std::nullopt)
      regions_[number] = reach->block ? narrowed(regions_[number], *reach) : nowhere();
    ++number;
  }
  for (const core::Argument& variable : launch.variables) {
    abi::Region& region = regions_[number] =
        region_of(variable.memory, start_of(variable.memory), nullptr, "variable");
    if (plan.objects[number++].uses.is_constant && aids.overlay)
      details_of(region).track->overlay->fill({0, region.size});
  }
  for (; number < regions_.size(); ++number) {
    const MemoryObject& variable = plan.objects[number];
    regions_[number] =
        variable.size == 0
            ? local_region(variable.name, "dynamic shared memory", launch.shared_bytes)
            : local_region(variable.name, setting.grid ? "shared variable" : "local variable",
                           variable.size);
    local_offsets_.emplace_back(number, variable.offset);
  }
  for (const core::Ref<core::Object>& freed : launch.freed_memory) {
    const abi::Region* region = barred_region(*freed, /*is_released=*/true);
    found_by_begin_[region->begin] = region;
  }
  if (aids.stamps) gather_uses();
}

const abi::Region* Memory::barred_region(const core::Object& allocation, bool is_released) {
  const auto& region = static_cast<const core::Region&>(allocation);
  return &found_.emplace_back(abi::Region{
      .begin = region.start(),
      .size = region.size(),
      .details = &details_.emplace_back(RegionDetails{
          .owner = &allocation, .is_released = is_released, .is_foreign = !is_released})});
}

void Memory::enter(const Plan& plan, std::byte* local, std::byte* frames, std::size_t frame_count) {
  if (&plan == plan_ && local == local_ && frames == frames_ && frame_count == frame_count_ &&
      !plan.uses_cluster)
    return;
  if (std::exchange(plan_, &plan) != &plan) {
    private_regions_.clear();
    for (const MemoryObject& variable : plan.private_variables)
      private_regions_.push_back(untracked_region(variable.name, "private variable", 0));
  }
  local_ = local;
  frames_ = frames;
  frame_count_ = frame_count;
  recent_.assign(plan.has_stray_pointers ? plan.sites.size() : 0, &nowhere());
  for (const auto& [number, offset] : local_offsets_)
    regions_[number].begin = regions_[number].origin = to_number(local + offset);
}

const abi::Region& Memory::find_private(std::uint64_t address) {
  const std::size_t offset = (address - to_number(frames_)) % plan_->frame_bytes;
  const auto& variables = plan_->private_variables;
  const auto next = std::ranges::upper_bound(variables, offset, {}, &MemoryObject::offset);
  if (next == variables.begin()) return nowhere();
  abi::Region& region = private_regions_[next - variables.begin() - 1];
  region.begin = region.origin = address - offset + std::prev(next)->offset;
  region.size = std::prev(next)->size;
  return region;
}

const abi::Region& Memory::find_allocation(std::uint64_t address) {
  if (const auto next = found_by_begin_.upper_bound(address);
      next != found_by_begin_.begin() && holds(*std::prev(next)->second, address, 1))
    return *std::prev(next)->second;
  const core::MachineLock lock;
  core::Allocation* allocation = core::find_allocation(reinterpret_cast<const void*>(address));
  if (!allocation) return nowhere();
  const core::Launch& launch = setting_->launch;
  if (allocation->address_map()) {
    if (address - allocation->start() >= allocation->size()) return nowhere();
    setting_->kept.emplace_back(allocation);
    const abi::Region& piece = found_.emplace_back(piece_region(*allocation, address));
    if (piece.begin != 0) found_by_begin_[piece.begin] = &piece;
    return piece;
  }
  // Garbage may lead anywhere.
  if (aids_.overlay &&
      (allocation->is_retired() ||
       !aids_.overlay->pages_of(*allocation->place_of(allocation->address()).storage)))
    return nowhere();
  const abi::Region*& known = found_by_begin_[allocation->start()];
  if (known) return *known;
  if (allocation->is_retired() ||
      (launch.context && !allocation->is_reachable_from(*launch.context))) {
    setting_->kept.emplace_back(allocation);
    known = barred_region(*allocation, allocation->is_retired());
  } else {
    if (launch.running_task && !aids_.overlay)
      core::add_late_use(*launch.running_task, *allocation);
    // No command has declared what the kernel may write here.
    core::hand_to_running_command(*allocation);
    known = &found_.emplace_back(region_of(allocation->place_of(allocation->address()),
                                           allocation->start(), nullptr, nullptr));
  }
  return *known;
}

abi::Region Memory::narrowed(abi::Region whole, const core::BlockReach& reach) {
  RegionDetails& details = details_.emplace_back(details_of(whole));
  if (reach.block) details.owner = reach.block;
  details.is_released = reach.is_taken_back;
  details.lead = reach.lead;
  std::uint64_t begin = start_of_chunk(whole) + reach.begin;
  std::uint64_t end = begin + (reach.end - reach.begin);
  // A block may lie in several pieces.
  if (details.range) {
    const std::uint64_t piece_end = whole.begin + whole.size;
    details.lead += begin - std::clamp(begin, whole.begin, piece_end);
    begin = std::clamp(begin, whole.begin, piece_end);
    end = std::clamp(end, whole.begin, piece_end);
  }
  whole.begin = begin;
  whole.size = end - begin;
  whole.details = &details;
  return whole;
}

// For an allocation that a pool may have cut up.
const abi::Region& Memory::block_in(const abi::Region& allocation, std::uint64_t address) {
  if (!setting_->launch.pools || !details_of(allocation).track) return allocation;
  if (const auto next = blocks_by_begin_.upper_bound(address);
      next != blocks_by_begin_.begin() && holds(std::prev(next)->second, address, 1))
    return std::prev(next)->second;
  const core::MachineLock lock;
  const RegionDetails& details = details_of(allocation);
  const auto reach =
      core::reach_at(setting_->launch, details.range ? *details.range : *details.owner,
                     address - start_of_chunk(allocation), setting_->kept);
  if (!reach) return allocation;
  const std::uint64_t begin = std::max(start_of_chunk(allocation) + reach->begin, allocation.begin);
  const auto [block, is_new] = blocks_by_begin_.try_emplace(begin);
  if (is_new || block->second.size != reach->end - reach->begin)
    block->second = narrowed(allocation, *reach);
  return block->second;
}

const abi::Region& Memory::find_shared(std::uint64_t address, const std::byte* local) {
  const std::uint64_t window =
      (address >> abi::shared_rank_shift << abi::shared_rank_shift) + abi::first_shared_address;
  for (const auto& [number, offset] : local_offsets_) {
    const std::uint64_t begin = window + offset;
    if (address - begin >= regions_[number].size + abi::variable_gap_bytes) continue;
    abi::Region& region = shared_by_begin_[begin] = regions_[number];
    region.begin = region.origin = begin;
    region.to_host = to_number(local) - window;
    return region;
  }
  return nowhere();
}

void Memory::note_release(const abi::Region& region) {
  std::ranges::replace(recent_, &region, &nowhere());
  found_by_begin_[region.begin] = barred_region(*details_of(region).owner, /*is_released=*/true);
}

std::uint64_t Memory::make_grid_workspace() {
  static const std::string& name = *new std::string;
  grid_workspace_ = {};
  abi::Region& region =
      found_.emplace_back(untracked_region(name, "grid's barrier", sizeof grid_workspace_));
  region.begin = region.origin = to_number(&grid_workspace_);
  found_by_begin_[region.begin] = &region;
  return region.begin;
}

[[gnu::noinline]] const abi::Region& Memory::find(std::uint64_t address) {
  if (address - to_number(frames_) < frame_count_ * plan_->frame_bytes)
    return find_private(address);
  const abi::Region* missed = nullptr;
  for (const abi::Region& region : regions_) {
    if (holds(region, address, 1)) return region;
    if (region.begin != 0 && address - region.begin < region.size + abi::variable_gap_bytes)
      missed = &region;
  }
  const abi::Region& allocation = find_allocation(address);
  if (holds(allocation, address, 1)) return block_in(allocation, address);
  if (missed) return *missed;
  const bool is_just_past = allocation.begin != 0 &&
                            address - allocation.begin < allocation.size + abi::variable_gap_bytes;
  const abi::Region& next =
      is_just_past ? allocation : find_allocation(address + abi::variable_gap_bytes);
  return next.begin > address ? next : allocation;
}

}  // namespace gpumock::engine
