#include "core/process/sweep_progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "core/support/terminal.hpp"

namespace gpumock::core {

SweepProgress::SweepProgress(std::chrono::seconds quiet_time)
    : shown_from_(std::chrono::steady_clock::now() + quiet_time),
      is_terminal_(isatty(STDERR_FILENO) != 0) {}

void SweepProgress::show(std::size_t done, std::size_t total) {
  if (total == 0 || std::chrono::steady_clock::now() < shown_from_) return;
  const std::size_t step = is_terminal_ ? done : done * 10 / total;
  if (std::exchange(last_step_, step) == step) return;
  write_highlighted(STDERR_FILENO,
                    fmt::format("{}gpumock: sweep: {} of {} runs done{}", is_terminal_ ? "\r" : "",
                                done, total, is_terminal_ ? "" : "\n"));
}

void SweepProgress::end() const {
  if (is_terminal_ && last_step_ != SIZE_MAX) write_highlighted(STDERR_FILENO, "\n");
}

}  // namespace gpumock::core
