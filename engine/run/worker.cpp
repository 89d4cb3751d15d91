#include "engine/run/worker.hpp"

#include <cstring>

#include "core/config/options.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/threads.hpp"
#include "engine/default_arithmetic.hpp"

namespace gpumock::engine {
namespace {

constexpr std::size_t runtime_stack_bytes = std::size_t{96} << 10;
constexpr std::chrono::milliseconds long_group_time{4};
constexpr std::int64_t fuel_between_ticks = 4096;
// Stamps are pooled between launches, since page faults on fresh memory cost more than the checks.
constexpr std::size_t kept_stamp_bytes = std::size_t{64} << 20;
// One mistake makes many pairs of lines race.
constexpr std::ptrdiff_t max_races = 8;

std::array<std::atomic<Worker*>, 64> idle_workers;

}  // namespace

void Worker::GiveBack::operator()(Worker* worker) const {
  for (const auto& track : worker->memory.tracks()) track->clear();
  worker->parked.clear();
  if (worker->group_) worker->group_->shadow.close(/*are_stamps_forgotten=*/true);
  worker->shadows.end(kept_stamp_bytes);
  if (worker->group_ && worker->group_->is_large()) worker->group_.reset();
  for (auto& decoys : worker->decoys_) decoys.clear();
  core::note_releasing_store(worker);
  for (std::atomic<Worker*>& slot : idle_workers) {
    if (Worker* none = nullptr; slot.compare_exchange_strong(none, worker)) return;
  }
  delete worker;
}

Worker::Lease Worker::hire(Setting& setting, Role role, Memory::Aids aids) {
  Lease worker;
  for (auto slot = idle_workers.begin(); !worker && slot != idle_workers.end(); ++slot)
    worker.reset(slot->exchange(nullptr));
  if (!worker) worker.reset(new Worker);
  core::note_acquiring_load(worker.get());
  worker->setting_ = &setting;
  worker->role_ = role;
  worker->overlay_ = aids.overlay;
  worker->steps.clear();
  worker->ticks = 0;
  worker->ending = Ending::none;
  worker->faults.clear();
  worker->output.clear();
  worker->fuel = fuel_between_ticks;
  if (setting.cheap.plan.has_shadow && role != Role::garbage)
    aids.stamps = &worker->shadows.global_stamps();
  worker->memory.begin(setting, aids);
  worker->shadows.begin(aids.stamps != nullptr);
  worker->regions = worker->memory.regions();
  worker->arguments = setting.arguments.data();
  worker->textures_.clear();
  worker->images_.clear();
  for (const core::Argument& argument : setting.launch.arguments) {
    std::optional<Image>& image = worker->images_.emplace_back();
    if (argument.image) image.emplace(*worker, argument, worker->regions[worker->images_.size()]);
  }
  const core::Geometry& geometry = setting.launch.geometry;
  worker->dimensions = geometry.dimensions;
  std::ranges::copy(geometry.global_size, worker->global_size);
  std::ranges::copy(geometry.global_offset, worker->global_offset);
  std::ranges::copy(geometry.local_size, worker->local_size);
  std::ranges::copy(setting.group_count, worker->group_count);
  if (setting.grid) worker->describe_grid(*setting.grid);
  return worker;
}

void Worker::describe_grid(const CudaGrid& grid) {
  std::ranges::copy(setting_->cluster_size, cluster_size);
  has_clusters = grid.cluster[0] != 0 ? 1 : 0;
  dynamic_local_bytes = setting_->launch.shared_bytes;
  local_bytes = grid.static_shared_bytes + dynamic_local_bytes;
  multiprocessors = grid.multiprocessors;
  grid_id = grid.id;
  grid_workspace = grid.is_cooperative ? memory.make_grid_workspace() : 0;
}

template <typename Body>
void Worker::run_guarded(const Variant& code, const Body& body) {
  core::run_with_stack(
      runtime_stack_bytes + std::max(code.plan.stack_bytes, setting_->cheap.plan.stack_bytes),
      [this, &body] {
        const DefaultArithmetic arithmetic;
        try {
          if (core::run_guarded(body) || ending != Ending::none) return;
          faults.push_back(
              {.kind = Fault::Kind::lost_memory, .item = {first_id[0], first_id[1], first_id[2]}});
          last_fault = Fault::Kind::lost_memory;
          ending = Ending::fault;
        } catch (const std::bad_alloc&) {
          ending = Ending::no_memory;
        }
      });
}

void Worker::enter(Group& group) {
  code_ = &group.code();
  running_ = &group;
  group.show_to(*this);
  memory.enter(code_->plan, local, frames, group.frame_count());
  recent = memory.recent();
  shadows.enter(group);
}

std::size_t Worker::index_of_peer(std::size_t rank) const {
  const std::size_t size = device_code::volume_of(setting_->cluster_size);
  return rank < size ? running_->index() / size * size + rank : SIZE_MAX;
}

const Group* Worker::peer(std::size_t rank) const {
  const std::size_t index = index_of_peer(rank);
  if (index == running_->index()) return running_;
  const auto found = std::ranges::find_if(
      parked, [&](const auto& group) { return group && group->index() == index; });
  return found == parked.end() ? nullptr : found->get();
}

// Runs the work-items in order, in tiles that are as large as the rows allow. The tiles of a long
// row are aligned, and so tend to touch whole pages.
void Worker::run_items(std::size_t first, std::size_t count, const Variant& code) {
  group_->prepare(*setting_, code, 0);
  enter(*group_);
  const std::size_t width = global_size[0];
  while (count > 0) {
    const std::size_t row = first / width;
    const device_code::Extents start{first % width, row % global_size[1], row / global_size[1]};
    tile[0] =
        std::min({width - start[0], count, abi::max_tile_items - start[0] % abi::max_tile_items});
    tile[1] = tile[0] < width ? 1
                              : std::min(std::min(count, abi::max_tile_items) / width,
                                         global_size[1] - start[1]);
    tile[2] = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) first_id[axis] = global_offset[axis] + start[axis];
    shadows.start_group(*group_, first);
    shadows.enter(*group_);
    code.entry(this, abi::start_point, 0, tile[0], 0, tile[1]);
    shadows.settle();
    first += tile[0] * tile[1];
    count -= tile[0] * tile[1];
    spend_fuel();
  }
}

std::size_t Worker::run_units(std::size_t first, std::size_t count, const Variant& code) {
  std::size_t started = 0;
  run_guarded(code, [&] {
    if (!group_) group_ = std::make_unique<Group>();
    if (!code.plan.needs_groups) {
      started = count;
      return run_items(first, count, code);
    }
    while (started < count) {
      group_->prepare(*setting_, code, first + started++);
      shadows.start_group(*group_, group_->index());
      if (overlay_) overlay_->disturb_local_memory(group_->local_memory());
      started_groups_ = first + started;
      last_tick_ = {};
      unbilled_time_ = {};
      if (group_->take_turn(*this)) continue;
      if (role_ == Role::speculative) end(Ending::wave_called_off);
      return parked.push_back(std::move(group_));
    }
  });
  note_step({&code, first, started});
  return started;
}

void Worker::note_step(const Step& step) {
  if (role_ != Role::own || !shadows.is_on()) return;
  if (!step.code && !steps.empty() && !steps.back().code) {
    steps.back().count += step.count;
  } else {
    steps.push_back(step);
  }
}

void Worker::resume_parked() {
  const Variant* deepest = &setting_->cheap;
  for (const auto& group : parked) {
    if (group->code().plan.stack_bytes > deepest->plan.stack_bytes) deepest = &group->code();
  }
  run_guarded(*deepest, [&] {
    for (auto& group : parked) {
      if (group->take_turn(*this)) group.reset();
    }
  });
  std::erase(parked, nullptr);
  note_step({nullptr, 0, 1});
}

void Worker::report_parked_as_stuck() {
  enter(*parked.front());
  const auto [location, item] = parked.front()->first_waiting();
  note({Fault::Kind::endless_wait}, location, item);
  ending = Ending::fault;
}

void Worker::spend_fuel() {
  if (--fuel <= 0) fuel = tick();
}

const Variant* Worker::code_for_long_group() {
  if (unbilled_time_ < long_group_time) return nullptr;
  return setting_->kernel.optimise_if_due({}, std::exchange(unbilled_time_, {}), {});
}

std::int64_t Worker::tick() {
  const Clock::time_point now = Clock::now();
  if (last_tick_ != Clock::time_point()) unbilled_time_ += now - last_tick_;
  last_tick_ = now;
  // A value that it read in a race may keep a speculative worker in a loop for ever.
  if (role_ == Role::speculative && now > deadline) end(Ending::wave_called_off);
  if (++ticks > most_ticks && role_ == Role::garbage) end(Ending::fault);
  if (role_ == Role::own && setting_->watch.is_interrupted(now)) end(Ending::interruption);
  return fuel_between_ticks;
}

void Worker::note(Fault fault, std::uint32_t location, std::size_t item) {
  fault.location = &plan().locations[location];
  fault.item = {first_id[0] + item % tile[0], first_id[1] + item / tile[0] % tile[1],
                first_id[2] + item / tile[0] / tile[1]};
  note(fault);
}

void Worker::note(const Fault& placed) {
  if (role_ == Role::speculative) end(Ending::wave_called_off);
  last_fault = placed.kind;
  for (Fault& earlier : faults) {
    if (!placed.repeats(earlier)) continue;
    ++earlier.count;
    return;
  }
  if (placed.kind == Fault::Kind::race &&
      std::ranges::count(faults, Fault::Kind::race, &Fault::kind) >= max_races)
    return;
  faults.push_back(placed);
  if (role_ == Role::own) raise_now_if_stopping(faults.back());
}

// A debugger should see memory as the work-item does, and not as the launch leaves it.
void Worker::raise_now_if_stopping(Fault& fault) const {
  const core::Launch& launch = setting_->launch;
  if (!launch.running_task) return;
  const core::MachineLock lock;
  if (core::options().stops.empty()) return;
  core::raise(describe(fault, launch, setting_->grid != nullptr), "launched at",
              launch.running_task->activity()->origin);
  fault.count = 0;
}

void Worker::end(Ending why) {
  ending = why;
  core::leave_guarded_body();
  std::abort();
}

}  // namespace gpumock::engine
