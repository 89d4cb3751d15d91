// How far a sweep has got: one line that is rewritten on a terminal, and a line for each tenth
// elsewhere.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace gpumock::core {

class SweepProgress {
 public:
  // A sweep that ends within `quiet_time` shows nothing.
  explicit SweepProgress(std::chrono::seconds quiet_time);

  void show(std::size_t done, std::size_t total);
  void end() const;

 private:
  std::chrono::steady_clock::time_point shown_from_;
  bool is_terminal_;
  std::size_t last_step_ = SIZE_MAX;
};

}  // namespace gpumock::core
