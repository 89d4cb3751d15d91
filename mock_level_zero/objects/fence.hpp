#pragma once

#include <optional>

#include "mock_level_zero/objects/command_queue.hpp"

namespace gpumock::level_zero {

class Fence : public core::Object {
 public:
  KNOWN_BY(ze_fence_handle_t, "destroyed", "hFence");

  Fence(CommandQueue& queue, bool is_signalled);

  CommandQueue& queue() const { return queue_; }
  // It stands for all that its queue has been given so far.
  void signal_after_queue();
  void reset() { signal_.reset(); }
  // Releases the lock meanwhile.
  Result<> synchronize(uint64_t timeout);

 private:
  CommandQueue& queue_;
  std::optional<core::Tasks> signal_;
};

}  // namespace gpumock::level_zero
