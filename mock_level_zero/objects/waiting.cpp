#include "mock_level_zero/objects/waiting.hpp"

#include "core/sim/executor.hpp"

namespace gpumock::level_zero {
namespace {

// The specification counts a time-out that is too long to measure as none. This is 36 years.
constexpr uint64_t longest_timeout_ns = uint64_t{1} << 60;

}  // namespace

Result<> await(const core::Tasks& tasks, uint64_t timeout_ns) {
  if (timeout_ns > longest_timeout_ns) {
    if (!core::executor().wait(tasks)) return Failure{ZE_RESULT_ERROR_DEVICE_LOST};
  } else if (!core::executor().wait_for(tasks, std::chrono::nanoseconds(timeout_ns))) {
    return Failure{ZE_RESULT_NOT_READY};
  }
  for (const Ref<core::Task>& task : tasks) {
    if (task->error() != core::TaskError::none) return Failure{ZE_RESULT_ERROR_DEVICE_LOST};
  }
  return {};
}

}  // namespace gpumock::level_zero
