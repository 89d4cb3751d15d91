#include "mock_level_zero/objects/fence.hpp"

#include "mock_level_zero/objects/waiting.hpp"

namespace gpumock::level_zero {

Fence::Fence(CommandQueue& queue, bool is_signalled) : Object(kind), queue_(queue) {
  add_parent(queue);
  if (is_signalled) signal_.emplace();
}

void Fence::signal_after_queue() {
  signal_ = queue_.ends();
  if (!host_gate_) return;
  signal_ = core::Tasks{queue_.join(*signal_)};
  core::executor().open_gate_after(*std::exchange(host_gate_, {}), *signal_->front());
}

Result<> Fence::synchronize(uint64_t timeout) {
  if (!signal_ && timeout == 0) return Failure{ZE_RESULT_NOT_READY};
  if (!signal_ && !host_gate_) host_gate_ = core::Executor::make_gate(this);
  return await(signal_.value_or(core::Tasks{host_gate_}), timeout);
}

}  // namespace gpumock::level_zero
