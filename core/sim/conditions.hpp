// The values by which kernels steer the conditional nodes of one launch of a graph.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>

namespace gpumock::core {

using ConditionValue = std::atomic<std::uint32_t>;

// Kernels use it without the lock, so the map does not change once one has it.
struct Conditions {
  std::map<std::uint64_t, std::shared_ptr<ConditionValue>> by_handle;
  // Those that have run their own code, and so could have set one.
  std::atomic<std::uint64_t> kernels_run = 0;
};

}  // namespace gpumock::core
