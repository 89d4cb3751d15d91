#include "cli/signal_witness.hpp"

#include <chrono>
#include <csignal>
#include <map>

namespace gpumock::cli {
namespace {

// `timeout` signals its child and then its group, which is meant as one signal.
constexpr std::chrono::milliseconds same_signal_time{50};

int was_received_just_now(int signal) {
  using Clock = std::chrono::steady_clock;
  static std::map<int, Clock::time_point> last_seen;
  const bool is_recent = Clock::now() - last_seen[signal] < same_signal_time;
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, signal);
  const timespec patience{0, is_recent ? 0 : std::chrono::nanoseconds(same_signal_time).count()};
  if (sigtimedwait(&wanted, nullptr, &patience) != signal) return is_recent ? 1 : 0;
  last_seen[signal] = Clock::now();
  return 1;
}

}  // namespace

SignalWitness::SignalWitness() : process_("signal-witness", was_received_just_now, [] {}) {}

}  // namespace gpumock::cli
