#include "engine/run/launch.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <thread>

#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/sim/conditions.hpp"
#include "core/sim/definedness.hpp"
#include "core/sim/untouched_pages.hpp"
#include "core/support/terminal.hpp"
#include "engine/run/garbage_run.hpp"
#include "engine/run/waves.hpp"

namespace gpumock::engine {
namespace {

using namespace std::chrono_literals;

// The time to run between two readings of the clock. None of these times changes a value or a
// finding.
constexpr Duration chunk_time = 250us;
constexpr Duration least_time_for_waves = 1ms;
// If no group ends for this long, a polling group may be waiting for the calling thread.
constexpr Duration callers_patience = 200ms;
constexpr Duration resumed_turn_time = 10ms;

// A GPU holds only so many, and a kernel that needs more at once hangs there too.
constexpr std::size_t max_resident_groups = 8192;
constexpr std::size_t freely_resident_bytes = std::size_t{16} << 20;
constexpr std::size_t turns_before_more_groups = 256;
constexpr std::size_t remembered_states = 32;

class Run final : public core::UnfinishedRun {
 public:
  Run(const Kernel& kernel, const Variant& cheap, const core::Launch& launch, const CudaGrid* grid)
      : setting_(kernel, cheap, launch, grid),
        worker_(Worker::hire(setting_)),
        tile_(cheap.plan.needs_groups ? launch.geometry.local_size : device_code::Extents{}),
        code_(kernel.optimised_variant(tile_)),
        chunk_(cheap.plan.needs_groups ? 1 : 16),
        now_(setting_.watch.start()),
        last_progress_(now_) {
    if (!code_) code_ = &cheap;
  }

  // Returns whether it has finished.
  bool run_until_waiting(Duration patience) try {
    while (!is_over()) {
      if (worker_->parked.empty()) {
        run_chunk();
      } else {
        run_parked_groups();
        if (is_stuck_ && !may_wait()) return true;
        if (!is_over() && may_wait() && (is_stuck() || now_ - last_progress_ > patience))
          return false;
      }
      if (worker_->parked.empty()) follow_undefined_bytes();
      if (setting_.watch.is_interrupted(now_) && !is_over())
        worker_->ending = Worker::Ending::interruption;
    }
    return true;
  } catch (const std::bad_alloc&) {
    worker_->ending = Worker::Ending::no_memory;
    return true;
  }

  bool is_stuck() const override { return is_stuck_ && !can_start_more(); }

  bool resume() override {
    flush_output(worker_->output);
    if (is_stuck_) std::this_thread::sleep_for(std::max<Duration>(500us, 4 * digest_time_));
    last_progress_ = now_ = Clock::now();
    return run_until_waiting(resumed_turn_time);
  }

  core::RunResult conclude() override {
    setting_.watch.stop();
    flush_output(worker_->output);
    if (!is_over()) worker_->report_parked_as_stuck();
    core::RunResult result{.has_failed = worker_->ending != Worker::Ending::none,
                           .has_polled_host = has_polled_host(),
                           .may_signal_host = setting_.cheap.plan.may_signal_host,
                           .atomics_all_change = setting_.cheap.plan.atomics_all_change};
    result.has_followed_undefined_bytes = worker_->shadows.is_on() && !result.has_failed;
    // A loop's accesses are recorded in advance, so the footprint of a failed launch may be too
    // large.
    if (!result.has_failed) result.footprint = touched_.into_footprint(*worker_);
    if (!worker_->faults.empty() || !setting_.kept.empty()) {
      const core::MachineLock lock;
      for (const Fault& fault : worker_->faults) {
        if (fault.count != 0)
          result.mishaps.push_back(describe(fault, setting_.launch, setting_.grid != nullptr));
      }
      setting_.kept.clear();
    }
    leave_results_to_host(result);
    if (setting_.grid && worker_->ending == Worker::Ending::fault)
      setting_.grid->on_failure(failure_of(worker_->last_fault));
    const std::string& name = setting_.launch.readable_name();
    if (worker_->ending == Worker::Ending::interruption)
      core::print_error(fmt::format("kernel \"{}\" was interrupted, and its command fails", name));
    if (worker_->ending == Worker::Ending::no_memory)
      result.mishaps.push_back(out_of_memory(setting_.launch));
    return result;
  }

  static core::RunResult::Mishap out_of_memory(const core::Launch& launch) {
    return {core::Rule::kernel_not_run,
            fmt::format("the host has too little memory to run kernel \"{}\"{}; smaller "
                        "work-groups or private arrays need less",
                        launch.readable_name(), core::describe_memory_limits())};
  }

 private:
  bool may_wait() const { return setting_.cheap.plan.may_wait; }
  bool can_start_more() const {
    return may_wait() && next_unit_ < setting_.units &&
           worker_->parked.size() < max_resident_groups;
  }
  bool is_over() const {
    return worker_->ending != Worker::Ending::none ||
           (next_unit_ == setting_.units && worker_->parked.empty());
  }

  bool has_polled_host() const {
    return may_wait() && std::ranges::any_of(worker_->memory.tracks(), [](const auto& track) {
             return track->storage->is_host_visible();
           });
  }

  void follow_undefined_bytes() {
    if (!worker_->shadows.is_on()) return;
    end_stretch(*worker_, setting_);
    if (!worker_->shadows.sources.empty()) now_ = Clock::now();
  }

  void leave_results_to_host(core::RunResult& result) const {
    for (const auto& track : worker_->memory.tracks()) {
      if (!track->storage->is_host_visible() || !track->storage->has_undefined()) continue;
      const core::MachineLock lock;
      if (auto mishap = core::hand_to_host(*track->storage, *track->owner))
        result.mishaps.push_back(std::move(*mishap));
    }
  }

  void run_chunk() {
    const std::size_t started =
        worker_->run_units(next_unit_, std::min(chunk_, setting_.units - next_unit_), *code_);
    next_unit_ += started;
    const Clock::time_point before = std::exchange(now_, Clock::now());
    const Duration spent = now_ - before;
    last_progress_ = now_;
    if (started == 0) return;
    const std::chrono::duration<double> unit_time = std::chrono::duration<double>(spent) / started;
    // A short chunk is mostly the cost of starting one.
    const bool is_measured = spent > chunk_time / 4;
    const auto expected = std::chrono::duration_cast<Duration>(
        std::min<std::chrono::duration<double>>(unit_time * (setting_.units - next_unit_), 1h));
    if (spent < chunk_time) chunk_ = std::min(chunk_ * (is_measured ? 2 : 4), setting_.units);
    if (!code_->is_optimised) {
      if (const Variant* better =
              setting_.kernel.optimise_if_due(tile_, spent, is_measured ? expected : 0s)) {
        code_ = better;
        now_ = Clock::now();
        return;
      }
    }
    if (++chunks_ > 2 && is_measured && expected > least_time_for_waves &&
        code_->plan.is_order_free && worker_->parked.empty() && !is_over() &&
        (code_->is_optimised || expected < 20 * least_time_for_waves) &&
        !std::exchange(has_tried_waves_, true)) {
      follow_undefined_bytes();
      next_unit_ = run_in_waves(setting_, *worker_, *code_, next_unit_, unit_time, touched_);
      now_ = Clock::now();
    }
  }

  // The parked groups may be waiting for a group that has not started, or may just be long. So the
  // more memory they take, the more turns they get before further groups start.
  bool should_start_more() {
    if (!can_start_more()) return false;
    const std::size_t bytes = worker_->parked.size() * worker_->parked.front()->contents().size();
    if (!is_stuck_ && ++fruitless_turns_ < bytes / freely_resident_bytes * turns_before_more_groups)
      return false;
    fruitless_turns_ = 0;
    return true;
  }

  void run_parked_groups() {
    const std::size_t resident = worker_->parked.size();
    worker_->resume_parked();
    bool has_advanced = worker_->parked.size() < resident;
    const std::size_t wanted =
        !has_advanced && should_start_more() ? std::min(2 * resident, max_resident_groups) : 0;
    while (worker_->parked.size() < wanted && next_unit_ < setting_.units &&
           worker_->ending == Worker::Ending::none) {
      next_unit_ += worker_->run_units(next_unit_, 1, *code_);
      has_advanced = true;
    }
    now_ = Clock::now();
    if (has_advanced) {
      last_progress_ = now_;
      states_.clear();
      is_stuck_ = false;
    } else if (!is_over() && (is_stuck_ || now_ - last_digest_ > 4 * digest_time_)) {
      look_for_circle();
    }
  }

  // Hashes all that the launch has written, and the state of its parked work-items.
  XXH64_hash_t digest() {
    XXH64_hash_t hash = 0;
    const auto add = [&](const std::byte* bytes, std::size_t size) {
      hash = XXH3_64bits_withSeed(bytes, size, hash);
    };
    for (const auto& group : worker_->parked)
      add(group->contents().data(), group->contents().size());
    touched_.take_from(*worker_);
    for (const Touched::Entry& entry : touched_.entries()) {
      for (const core::AccessKind kind : {core::AccessKind::atomic, core::AccessKind::write}) {
        const core::ByteSet& bytes = entry.bytes[static_cast<int>(kind)];
        for (auto run = bytes.first_run_in({0, SIZE_MAX}); run;
             run = bytes.first_run_in({run->end, SIZE_MAX}))
          add(entry.storage->bytes() + run->begin, run->end - run->begin);
      }
    }
    return hash;
  }

  void look_for_circle() {
    const XXH64_hash_t state = digest();
    is_stuck_ = std::ranges::count(states_, state) != 0;
    if (states_.size() == remembered_states) states_.erase(states_.begin());
    if (!is_stuck_) states_.push_back(state);
    last_digest_ = Clock::now();
    digest_time_ = last_digest_ - now_;
  }

  Setting setting_;
  Worker::Lease worker_;
  Touched touched_;
  device_code::Extents tile_;
  const Variant* code_;

  std::size_t next_unit_ = 0;
  std::size_t chunk_;
  std::size_t chunks_ = 0;
  std::size_t fruitless_turns_ = 0;
  bool has_tried_waves_ = false;
  Clock::time_point now_;
  Clock::time_point last_progress_;

  std::vector<XXH64_hash_t> states_;
  Clock::time_point last_digest_;
  Duration digest_time_{};
  bool is_stuck_ = false;
};

}  // namespace

core::RunResult run_launch(const Kernel& kernel, const Variant& cheap, const core::Launch& launch,
                           const CudaGrid* grid) try {
  // The host may write the word that the kernel polls, so untouched pages cannot count as
  // unwritten.
  if (cheap.plan.may_wait) core::with_lock([] { core::untouched_pages().define(); });
  if (launch.conditions) ++launch.conditions->kernels_run;
  auto run = std::make_unique<Run>(kernel, cheap, launch, grid);
  if (run->run_until_waiting(callers_patience)) return run->conclude();
  return {.rest = std::move(run)};
} catch (const std::bad_alloc&) {
  return {.mishaps = {Run::out_of_memory(launch)}, .has_failed = true};
}

}  // namespace gpumock::engine
