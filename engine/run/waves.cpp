#include "engine/run/waves.hpp"

#include <barrier>

#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/os/threads.hpp"
#include "core/sim/driver_threads.hpp"

namespace gpumock::engine {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::size_t max_threads = 64;
constexpr Seconds first_wave_time = std::chrono::microseconds(500);
constexpr Seconds longest_wave_time = std::chrono::milliseconds(16);
constexpr std::size_t pieces_per_thread = 8;
constexpr int launches_after_setback = 16;

class Waves {
 public:
  Waves(Setting& setting, const Variant& code, std::size_t first, Seconds unit_time,
        Touched& touched, std::size_t threads)
      : setting_(setting),
        code_(code),
        unit_time_(unit_time),
        total_(touched),
        first_(first),
        touched_(threads),
        between_waves_(static_cast<std::ptrdiff_t>(threads), Judge{this}) {
    for (std::size_t thread = 0; thread < threads; ++thread)
      workers_.push_back(Worker::hire_to_speculate(setting, undo_));
  }

  std::size_t run(Worker& own) {
    if (own.shadows.is_on()) total_.take_from(own);
    const std::size_t start = first_;
    plan_wave();
    core::run_side_by_side(workers_.size(), [this](std::size_t thread) {
      while (first_ < end_) {
        take_part(*workers_[thread], touched_[thread]);
        between_waves_.arrive_and_wait();
      }
    });
    if (own.shadows.is_on() && first_ != start && first_ != setting_.units) {
      for (const auto& worker : workers_) own.shadows.adopt(*worker, first_);
    }
    return first_;
  }

 private:
  struct Judge {
    Waves* waves;
    void operator()() const noexcept {
      core::or_die([this] { waves->judge_wave(); });
    }
  };

  void plan_wave() {
    const std::size_t threads = workers_.size();
    piece_ = std::max<std::size_t>(
        1, static_cast<std::size_t>(wave_time_ / unit_time_) / pieces_per_thread);
    // Threads that share no page of work-items share few pages of memory.
    if (!code_.plan.needs_groups && piece_ > 1024) piece_ = core::round_up(piece_, 1024);
    end_ = first_ + std::min(setting_.units - first_, piece_ * pieces_per_thread * threads);
    next_ = first_;
    start_ = Clock::now();
    const auto patience = std::chrono::seconds(1) + std::chrono::duration_cast<Clock::duration>(
                                                        unit_time_ * 10 * (end_ - first_));
    for (const auto& worker : workers_) worker->deadline = start_ + patience;
  }

  void take_part(Worker& worker, Touched& touched) {
    core::or_die([&] {
      for (std::size_t first = 0;
           worker.ending == Worker::Ending::none && (first = next_.fetch_add(piece_)) < end_;)
        worker.run_units(first, std::min(piece_, end_ - first), code_);
      touched.take_from(worker);
    });
  }

  void judge_wave() {
    bool is_sound = std::ranges::all_of(
        workers_, [](const auto& worker) { return worker->ending == Worker::Ending::none; });
    Touched wave;
    for (Touched& one : touched_) {
      is_sound = is_sound && !wave.is_in_conflict_with(one);
      wave.take_from(one);
    }
    // Each thread has stamps of its own, so only the footprints show a race with an earlier wave.
    const bool checks_races = code_.plan.has_shadow;
    if (!is_sound || (checks_races && wave.is_in_conflict_with(total_))) {
      take_back(wave);
      return give_up();
    }
    total_.take_from(wave);
    for (const auto& worker : workers_) worker->shadows.end_stretch();
    const Clock::time_point now = Clock::now();
    // The first waves pay for starting the threads.
    const bool has_gained =
        now - start_ < unit_time_ * (end_ - first_) || wave_time_ <= 2 * first_wave_time;
    first_ = end_;
    if (!has_gained && ++fruitless_waves_ == 2) return give_up();
    if (setting_.watch.is_interrupted(now)) return;
    const double load = undo_.load();
    wave_time_ = load > 0.5   ? wave_time_ / 2
                 : load > 0.2 ? wave_time_
                              : std::min(2 * wave_time_, longest_wave_time);
    undo_.clear();
    plan_wave();
  }

  void take_back(const Touched& wave) {
    for (const Touched::Entry& entry : wave.entries()) {
      for (const core::AccessKind kind : {core::AccessKind::atomic, core::AccessKind::write})
        undo_.pages_of(*entry.storage).restore(entry.bytes[static_cast<int>(kind)]);
    }
  }

  void give_up() {
    end_ = first_;
    setting_.kernel.serial_launches = launches_after_setback;
  }

  Setting& setting_;
  const Variant& code_;
  Seconds unit_time_;
  Touched& total_;
  UndoLog undo_;

  std::size_t first_;
  std::size_t end_ = 0;
  std::size_t piece_ = 0;
  std::atomic<std::size_t> next_ = 0;
  Seconds wave_time_ = first_wave_time;
  Clock::time_point start_;
  int fruitless_waves_ = 0;

  std::vector<Worker::Lease> workers_;
  std::vector<Touched> touched_;
  std::barrier<Judge> between_waves_;
};

}  // namespace

std::size_t run_in_waves(Setting& setting, Worker& own, const Variant& code, std::size_t first,
                         Seconds unit_time, Touched& touched) {
  const std::size_t worth_starting = static_cast<std::size_t>(
      std::min<double>(max_threads, unit_time * (setting.units - first) / first_wave_time));
  const std::size_t threads =
      std::min({core::usable_processors(), worth_starting, setting.units - first});
  if (threads < 2 || !core::with_lock(core::may_start_threads) ||
      setting.kernel.serial_launches-- > 0)
    return first;
  setting.kernel.serial_launches = 0;
  return Waves(setting, code, first, unit_time, touched, threads).run(own);
}

}  // namespace gpumock::engine
