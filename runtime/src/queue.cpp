#include <algorithm>
#include <iterator>

#include "graph_impl.hpp"

namespace gpumock::rt {
namespace {

detail::queue_impl& queue_of(const queue& self) {
  return detail::impl_as<detail::queue_impl>(self);
}

detail::command_target target_of(const detail::queue_impl& impl) {
  return {impl.info.owner, impl.info.target, "queue"};
}

queue create_checked_queue(const context& owner, const device& target,
                           const queue_options& options) {
  detail::require_member(owner, target);
  return driver_of(owner).create_queue(owner, target, options);
}

// Takes a checked command.
[[gnu::noinline]] event submit_after(const queue& self, const detail::command& work,
                                     std::span<const event> given) {
  detail::queue_impl& impl = queue_of(self);
  std::vector<event> after;
  std::remove_copy_if(given.begin(), given.end(), std::back_inserter(after), detail::is_empty);
  for (const event& dependency : after) {
    target_of(impl).require_own(detail::info(dependency).owner, "a dependency");
  }
  const std::lock_guard lock(impl.mutex);
  if (impl.recorder) return impl.recorder->record(self, work, after);
  for (const event& dependency : after) {
    if (!detail::info(dependency).recorded_as) continue;
    throw exception(errc::invalid,
                    "a dependency was recorded into a graph, but the queue is not recording");
  }
  return impl.submit(work, after);
}

// Every command comes through here.
event submit(const queue& self, const detail::command& given, std::span<const event> after) {
  detail::queue_impl& impl = queue_of(self);
  const detail::command& work = detail::check_command(target_of(impl), given);
  if (!after.empty()) return submit_after(self, work, after);
  const std::lock_guard lock(impl.mutex);
  return impl.recorder ? impl.recorder->record(self, work, {}) : impl.submit(work, {});
}

}  // namespace

queue::queue(const device& target, const queue_options& options)
    : queue(detail::default_context(target), target, options) {}

queue::queue(const context& owner, const device& target, const queue_options& options)
    : queue(create_checked_queue(owner, target, options)) {}

context queue::get_context() const { return detail::info(*this).owner; }
device queue::get_device() const { return detail::info(*this).target; }
bool queue::is_in_order() const { return detail::info(*this).in_order; }
void queue::flush() const { queue_of(*this).flush(); }

bool queue::is_recording() const {
  detail::queue_impl& impl = queue_of(*this);
  const std::lock_guard lock(impl.mutex);
  return impl.recorder != nullptr;
}

void queue::wait() const {
  if (is_recording()) throw exception(errc::invalid, "a queue that is recording cannot be awaited");
  queue_of(*this).wait();
}

event queue::copy(const buffer_slice& source, const buffer_slice& destination,
                  list_view<event> after) const {
  return submit(*this, detail::copy_command{source, destination}, after);
}

event queue::copy_from_host(std::span<const std::byte> source, const buffer_slice& destination,
                            list_view<event> after) const {
  return submit(*this, detail::write_command{source, destination}, after);
}

event queue::copy_to_host(const buffer_slice& source, std::span<std::byte> destination,
                          list_view<event> after) const {
  return submit(*this, detail::read_command{source, destination}, after);
}

event queue::fill_bytes(const buffer_slice& destination, std::span<const std::byte> pattern,
                        list_view<event> after) const {
  return submit(*this, detail::fill_command{destination, pattern}, after);
}

event queue::launch(const kernel& function, const nd_range& size, list_view<kernel_arg> arguments,
                    list_view<event> after) const {
  return submit(*this, detail::launch_command{function, size, arguments}, after);
}

event queue::enqueue_native_command(const native_callable& body, list_view<event> after) const {
  return submit(*this, detail::native_command{body}, after);
}

event queue::replay(const executable_graph& graph, list_view<event> after) const {
  return submit(*this, detail::replay_command{graph}, after);
}

std::optional<range> queue::suggest_local_range(const kernel& function, const range& global,
                                                list_view<kernel_arg> arguments) const {
  const nd_range size(global);
  const detail::command given = detail::launch_command{function, size, arguments};
  const auto* work = std::get_if<detail::launch_command>(
      &detail::check_command(target_of(queue_of(*this)), given));
  return work ? queue_of(*this).suggest_local_range(*work) : std::nullopt;
}

}  // namespace gpumock::rt
