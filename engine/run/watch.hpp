// Keeps a long kernel from looking like a hang: says what is running, and lets Ctrl-C end it.
#pragma once

#include <chrono>
#include <string>

namespace gpumock::engine {

using Clock = std::chrono::steady_clock;

class Watch {
 public:
  explicit Watch(const std::string& kernel) : kernel_(kernel) {}

  // Gives the application its handler back. It must not be called under the machine's lock.
  void stop();
  Clock::time_point start() const { return start_; }
  // Call this periodically, from one thread at a time.
  bool is_interrupted(Clock::time_point now) { return now - start_ >= unwatched_time && look(now); }

 private:
  static constexpr std::chrono::milliseconds unwatched_time{200};

  bool look(Clock::time_point now);

  const std::string& kernel_;
  Clock::time_point start_ = Clock::now();
  Clock::duration next_note_{};
  bool is_listening_ = false;
  unsigned earlier_interruptions_ = 0;
};

}  // namespace gpumock::engine
