// The values by which kernels steer the conditional nodes of one launch of a graph.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>

namespace gpumock::core {

using ConditionValue = std::atomic<std::uint32_t>;

// Kernels read this without the lock, so the map must not change once a launch has it.
struct Conditions {
  std::map<std::uint64_t, std::shared_ptr<ConditionValue>> by_handle;
  // Counts the kernels that really ran, and so could have set a condition.
  std::atomic<std::uint64_t> kernels_run = 0;
};

}  // namespace gpumock::core
