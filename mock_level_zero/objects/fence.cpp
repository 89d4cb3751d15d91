#include "mock_level_zero/objects/fence.hpp"

#include "mock_level_zero/objects/waiting.hpp"

namespace gpumock::level_zero {

Fence::Fence(CommandQueue& queue, bool is_signalled) : Object(kind), queue_(queue) {
  add_parent(queue);
  if (is_signalled) signal_.emplace();
}

void Fence::signal_after_queue() { signal_ = queue_.ends(); }

// Intel's driver does not wait for another thread to submit it.
Result<> Fence::synchronize(uint64_t timeout) {
  if (signal_) return await(core::Tasks(*signal_), timeout);
  REQUIRE(timeout != forever, ZE_RESULT_NOT_READY,
          "{} has not been submitted since it was created or reset, so the wait ends at once",
          describe());
  return Failure{ZE_RESULT_NOT_READY};
}

}  // namespace gpumock::level_zero
