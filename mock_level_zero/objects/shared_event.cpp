#include "mock_level_zero/objects/shared_event.hpp"

#include "core/sim/executor.hpp"
#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {
namespace {

// Where the waits for other processes go, so that they hold up no command.
class PeerQueue : public core::Queue {
 public:
  static constexpr core::Kind kind{"wait for another process"};

  PeerQueue() : Queue(kind, /*in_order=*/false) { make_permanent(); }
};

}  // namespace

std::optional<bool> SharedEvent::value() const {
  if (state_->pending_changes > 0) return std::nullopt;
  return state_->flags.is_set(state_->index);
}

void SharedEvent::set_after(core::Task& task, bool value) const {
  ++state_->pending_changes;
  core::tell_peers_after(task, [state = state_, value, &task] {
    state->flags.set(state->index, value, task.timestamps());
    --state->pending_changes;
  });
}

void SharedEvent::watch(std::function<void()> on_set) {
  if (is_watched_) return;
  is_watched_ = std::make_shared<bool>(true);
  static PeerQueue& queue = create<PeerQueue>();
  const auto look = [state = state_, is_watched = is_watched_] {
    if (!*is_watched) return core::PeerWait::over;
    return state->pending_changes > 0 ? core::PeerWait::pending
                                      : state->flags.look_at(state->index);
  };
  const Ref<core::Task> wait =
      core::executor().submit(queue, core::wait_for_peer(look), {}, {.detached = true});
  core::executor().flush(queue);
  core::executor().watch(*wait, core::Progress::finished,
                         [task = wait.get(), is_watched = is_watched_, on_set = std::move(on_set)] {
                           if (*is_watched && task->error() == core::TaskError::none) on_set();
                         });
}

void SharedEvent::stop_watching() {
  if (is_watched_) *std::exchange(is_watched_, nullptr) = false;
}

}  // namespace gpumock::level_zero
