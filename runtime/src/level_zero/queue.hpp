// Queues: an immediate command list, or a command queue of the application's.
//
// Barriers keep the commands in order, which works on every version and on lists that others made.
// Level Zero counts no references, so the queue holds what its commands use until they have ended.
#pragma once

#include <deque>
#include <functional>

#include "level_zero/signal.hpp"

namespace gpumock::rt::detail::zero {

class zero_queue final : public queue_impl, public std::enable_shared_from_this<zero_queue> {
 public:
  using list_writer = std::function<void(ze_command_list_handle_t)>;

  // Exactly one of the handles is not null.
  zero_queue(owned<ze_command_list_handle_t> immediate, owned<ze_command_queue_handle_t> executor,
             const context& owner, const queue_group& engines);
  // Waits, since nothing may be destroyed while work needs it.
  ~zero_queue() override;

  event submit(const command& work, std::span<const event> after) override;
  std::optional<range> suggest_local_range(const launch_command& launch) override;
  // Work reaches the driver as it is submitted.
  void flush() override {}
  void wait() override;
  void expose() override;

  // Null for a command queue.
  ze_command_list_handle_t immediate_list() const { return immediate_.get(); }
  native_site site() const;

  // Runs what `write` appends, after all earlier work and `awaited`. Gives the event of its end.
  // Needs the mutex.
  signal append(keep_alive used, const std::vector<signal>& awaited, const list_writer& write = {});
  // Lets go of the work that has ended, unless another thread is using the queue.
  void retire_if_free();

  const queue_group group;

 private:
  struct batch {
    keep_alive used;
    signal end;  // null if appending it failed; then a later batch's covers it
    // For a command queue.
    owned<ze_command_list_handle_t> list;
    owned<ze_fence_handle_t> fence;
  };

  signal run_native(const native_command& work, const std::vector<signal>& awaited);
  void execute(batch& closed);
  // An event that covers everything so far. Null if there is nothing to wait for.
  signal mark_end();
  void retire();
  void retire_through(const signal& reached);

  owned<ze_command_list_handle_t> immediate_;
  owned<ze_command_queue_handle_t> executor_;
  signal_source signals_;
  std::deque<batch> pending_;
  // The application has the handle, and may have appended work of its own.
  bool is_exposed_ = false;
};

}  // namespace gpumock::rt::detail::zero
