#include "engine/run/memory.hpp"

#include <cstring>

#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"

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

abi::Region Memory::region_of(const core::Place& place, std::uint64_t origin,
                              const std::string* name, const char* role) {
  const auto first = tracks().first(std::min(used_tracks_, searched_tracks));
  auto index = static_cast<std::size_t>(std::ranges::find(first, place.storage, &Track::storage) -
                                        first.begin());
  if (index == searched_tracks)
    index = later_tracks_.try_emplace(place.storage, used_tracks_).first->second;
  if (index == used_tracks_) {
    if (used_tracks_++ == tracks_.size()) tracks_.push_back(std::make_unique<Track>());
    Track& fresh = *tracks_[index];
    fresh.owner = place.owner.get();
    fresh.storage = place.storage;
    fresh.undo = undo_ ? &undo_->pages_of(*place.storage) : nullptr;
    for (Marks& marks : fresh.marks) marks.cover(place.storage->size());
  }
  Track& track = *tracks_[index];
  return {origin,
          place.storage->size(),
          to_number(place.storage->bytes()) - origin,
          origin,
          {track.marks[0].directory(), track.marks[1].directory(), track.marks[2].directory()},
          &details_.emplace_back(RegionDetails{place.owner.get(), &track, name, role})};
}

abi::Region Memory::untracked_region(const std::string& name, const char* role, std::size_t size) {
  std::uint64_t** waste = waste_directory_.data();
  return {.size = size,
          .pages = {waste, waste, waste},
          .details = &details_.emplace_back(RegionDetails{.name = &name, .role = role})};
}

void Memory::begin(const Plan& plan, const core::Launch& launch, bool is_cuda,
                   std::vector<core::Ref<core::Object>>& released, UndoLog* undo) {
  plan_ = nullptr;
  launch_ = &launch;
  blocks_by_begin_.clear();
  shared_by_begin_.clear();
  local_ = nullptr;
  released_ = &released;
  task_ = launch.running_task;
  undo_ = undo;
  used_tracks_ = 0;
  later_tracks_.clear();
  found_.clear();
  found_by_begin_.clear();
  details_.clear();
  local_offsets_.clear();
  waste_directory_.resize(
      std::max(local_bytes_of(plan, launch), plan.frame_bytes) / Marks::page_bytes + 1,
      waste_page_.data());
  regions_.assign(plan.objects.size(), {.details = &details_.emplace_back()});

  std::uint32_t number = 1;
  std::size_t next_local = core::round_up(plan.local_bytes, local_alignment);
  for (const core::Argument& argument : launch.arguments) {
    abi::Region& region = regions_[number];
    const std::string& name = plan.objects[number].name;
    if (argument.local_size != 0) {
      region = untracked_region(name, "local argument", argument.local_size);
      local_offsets_.emplace_back(
          number, std::exchange(next_local, next_local + with_gap(argument.local_size)));
    } else if (argument.is_handle) {
      region = region_of(argument.memory, to_number(argument.memory.storage->bytes()), &name,
                         "argument");
      region.begin = address_in(argument);
      region.size = argument.memory_size;
    } else if (argument.memory.owner && address_in(argument) - start_of(argument.memory) <=
                                            argument.memory.storage->size()) {
      region = region_of(argument.memory, start_of(argument.memory), &name, "argument");
    }
    if (const auto reach = region.begin != 0 ? core::reach_of(launch, argument) : std::nullopt)
      region = reach->block ? narrowed(region, *reach) : nowhere();
    ++number;
  }
  for (const core::Argument& variable : launch.variables)
    regions_[number++] = region_of(variable.memory, start_of(variable.memory), nullptr, "variable");
  for (; number < regions_.size(); ++number) {
    const auto& [name, offset, size] = plan.objects[number];
    regions_[number] =
        size == 0 ? untracked_region(name, "dynamic shared memory", launch.shared_bytes)
                  : untracked_region(name, is_cuda ? "shared variable" : "local variable", size);
    local_offsets_.emplace_back(number, offset);
  }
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
  const abi::Region*& known = found_by_begin_[allocation->start()];
  if (known) return *known;
  if (allocation->is_retired()) {
    released_->emplace_back(allocation);
    known = &found_.emplace_back(abi::Region{.begin = allocation->start(),
                                             .size = allocation->size(),
                                             .details = &details_.emplace_back(RegionDetails{
                                                 .owner = allocation, .is_released = true})});
  } else {
    if (task_) core::add_late_use(*task_, *allocation);
    // No command has declared what the kernel may write here.
    core::host_buffers().forget(allocation->address(), allocation->size());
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
  whole.begin = whole.origin + reach.begin;
  whole.size = reach.end - reach.begin;
  whole.details = &details;
  return whole;
}

// For an allocation that a pool may have cut up.
const abi::Region& Memory::block_in(const abi::Region& allocation, std::uint64_t address) {
  if (!launch_->pools || !details_of(allocation).track) return allocation;
  if (const auto next = blocks_by_begin_.upper_bound(address);
      next != blocks_by_begin_.begin() && holds(std::prev(next)->second, address, 1))
    return std::prev(next)->second;
  const core::MachineLock lock;
  const auto reach = core::reach_at(*launch_, *details_of(allocation).owner,
                                    address - allocation.origin, *released_);
  if (!reach) return allocation;
  const auto [block, is_new] = blocks_by_begin_.try_emplace(allocation.origin + reach->begin);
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
  found_by_begin_[region.begin] = &found_.emplace_back(
      abi::Region{.begin = region.begin,
                  .size = region.size,
                  .details = &details_.emplace_back(
                      RegionDetails{.owner = details_of(region).owner, .is_released = true})});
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
