#include "core/sim/ipc_events.hpp"

#include <atomic>
#include <thread>

#include "core/os/lock.hpp"
#include "core/report/findings.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::microseconds peer_poll_interval{200};

thread_local bool has_peer_wait_failed = false;

// Records are numbered from 1. They may end in any order, so each of the recent ones has a slot.
struct RecordLog {
  static constexpr int member_bits = 24;

  std::atomic<std::uint64_t> records;
  std::atomic<std::uint64_t> latest;  // its number, and in the low bits its process's
  std::array<std::atomic<std::uint64_t>, 4096> ended;

  std::atomic<std::uint64_t>& slot_of(std::uint64_t record) { return ended[record % ended.size()]; }
};

RecordLog& log_in(const SharedPages& pages) { return *reinterpret_cast<RecordLog*>(pages.bytes()); }

void raise_to(std::atomic<std::uint64_t>& counter, std::uint64_t value) {
  for (std::uint64_t old = counter; old < value && !counter.compare_exchange_weak(old, value);) {
  }
}

}  // namespace

Command wait_for_peer(std::function<PeerWait()> look) {
  const auto poll = [look = std::move(look), site = current_site()] {
    PeerWait state{};
    while ((state = with_lock(look)) == PeerWait::pending)
      std::this_thread::sleep_for(peer_poll_interval);
    has_peer_wait_failed = state == PeerWait::hopeless;
    if (!has_peer_wait_failed) return;
    const MachineLock lock;
    raise(Rule::deadlock,
          "a wait for an event fails, since the process that was to complete the event has ended",
          {{"waited at", site}}, 1, Severity::warning);
  };
  return {HostCall{poll, /*only_polls=*/true}};
}

bool take_failure_of_peer_wait() { return std::exchange(has_peer_wait_failed, false); }

void tell_peers_after(Task& task, std::function<void()> publish) {
  executor().watch(task, Progress::finished, [&task, publish = std::move(publish)] {
    Timeline::learn(task);
    publish();
  });
}

std::shared_ptr<SharedPages> SharedRecords::create_pages() {
  return SharedPages::create_for_export(sizeof(RecordLog));
}

void SharedRecords::record(Task& task) {
  RecordLog& log = log_in(*pages_);
  known_record_ = ++log.records;
  is_own_record_ = true;
  raise_to(log.latest, known_record_ << RecordLog::member_bits | pages_->member());
  tell_peers_after(task, [pages = pages_, record = known_record_] {
    raise_to(log_in(*pages).slot_of(record), record);
  });
}

std::function<PeerWait()> SharedRecords::look_at(std::uint64_t latest) const {
  const std::uint64_t record = latest >> RecordLog::member_bits;
  const auto member = static_cast<std::uint32_t>(latest - (record << RecordLog::member_bits));
  return [pages = pages_, record, member] {
    // Read this first, since the other process may finish the record just before it exits.
    const bool is_there = pages->is_open_in(member);
    if (log_in(*pages).slot_of(record) >= record) return PeerWait::over;
    return is_there ? PeerWait::pending : PeerWait::hopeless;
  };
}

PeerWait SharedRecords::look_at_peer() const {
  const std::uint64_t latest = log_in(*pages_).latest;
  const bool is_own = is_own_record_ && latest >> RecordLog::member_bits == known_record_;
  return is_own ? PeerWait::over : look_at(latest)();
}

void SharedRecords::catch_up(Ref<Task>& task) {
  const std::uint64_t latest = log_in(*pages_).latest;
  const std::uint64_t record = latest >> RecordLog::member_bits;
  const bool is_new = std::exchange(known_record_, record) != record;
  is_own_record_ = is_own_record_ && !is_new;
  if (is_own_record_) return;
  const auto look = look_at(latest);
  if (look() == PeerWait::over) {
    task = nullptr;
  } else if (is_new) {
    task = executor().submit(*queue_, wait_for_peer(look), {},
                             {.detached = true, .inherits_failure = false});
    executor().flush(*queue_);
  }
}

SharedFlags SharedFlags::create(std::size_t count) {
  return SharedFlags(SharedPages::create_for_export(count * sizeof(Slot)));
}

void SharedFlags::set(std::size_t index, bool value, const Timestamps& times) const {
  if (value) slot(index).times = times;
  slot(index).is_set = value;
}

PeerWait SharedFlags::look_at(std::size_t index) const {
  const bool is_hopeless = !pages_->is_open_elsewhere() && pages_->has_lost_member();
  if (is_set(index)) return PeerWait::over;
  return is_hopeless ? PeerWait::hopeless : PeerWait::pending;
}

}  // namespace gpumock::core
