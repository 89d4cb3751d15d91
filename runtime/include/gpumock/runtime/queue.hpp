// Queues and their commands.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <gpumock/runtime/buffer.hpp>
#include <gpumock/runtime/event.hpp>
#include <gpumock/runtime/launch.hpp>
#include <gpumock/runtime/native_command.hpp>
#include <gpumock/runtime/program.hpp>

namespace gpumock::rt {

// Contiguous host memory: a container, an array or a span. A temporary container is refused,
// since it would be gone before the copy runs.
template <typename Host>
concept host_memory =
    device_copyable<typename decltype(std::span{std::declval<Host>()})::value_type>;

struct queue_options {
  // If false, only their events order the commands.
  bool in_order = true;
};

// Each command starts once the events in `after` are complete. The last copy of a queue lets its
// pending commands run. While the queue records into a graph, its commands become nodes instead.
class queue : public detail::object {
 public:
  // Uses the device's default context, which all queues made this way share.
  explicit queue(const device& target, const queue_options& options = {});
  queue(const context& owner, const device& target, const queue_options& options = {});

  context get_context() const;
  device get_device() const;
  // Also true if the device cannot reorder commands, whatever was asked for.
  bool is_in_order() const;

  // Each copies the whole source to the start of the destination. Host memory must be left alone
  // until the event is complete.
  event copy(const buffer_slice& source, const buffer_slice& destination,
             list_view<event> after = {}) const;
  template <host_memory Host>
  event copy(Host&& source, const buffer_slice& destination, list_view<event> after = {}) const {
    return copy_from_host(std::as_bytes(std::span{source}), destination, after);
  }
  template <host_memory Host>
  event copy(const buffer_slice& source, Host&& destination, list_view<event> after = {}) const {
    return copy_to_host(source, std::as_writable_bytes(std::span{destination}), after);
  }

  // The pattern's size is a power of two up to 128, and divides the slice's offset and size.
  template <device_copyable Pattern>
  event fill(const buffer_slice& destination, const Pattern& pattern,
             list_view<event> after = {}) const {
    return fill_bytes(destination, detail::bytes_of(pattern), after);
  }

  // queue.launch(scale, count, {values, 2.0f}, {uploaded});
  event launch(const kernel& function, const nd_range& size, list_view<kernel_arg> arguments = {},
               list_view<event> after = {}) const;
  // The work-group size that the driver recommends for such a launch, if it can say.
  std::optional<range> suggest_local_range(const kernel& function, const range& global,
                                           list_view<kernel_arg> arguments = {}) const;

  // Calls `body` once, now, to put native work on the queue. That work starts after `after`, and
  // the result covers it. What `body` throws reaches the caller.
  event enqueue_native_command(const native_callable& body, list_view<event> after = {}) const;
  // Runs a graph of this context and device. Replays of one graph never overlap.
  event replay(const executable_graph& graph, list_view<event> after = {}) const;

  bool is_recording() const;
  // Hands the commands so far to the device, without waiting for them.
  void flush() const;
  void wait() const;

 private:
  friend detail::access;
  explicit queue(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}

  event copy_from_host(std::span<const std::byte> source, const buffer_slice& destination,
                       list_view<event> after) const;
  event copy_to_host(const buffer_slice& source, std::span<std::byte> destination,
                     list_view<event> after) const;
  event fill_bytes(const buffer_slice& destination, std::span<const std::byte> pattern,
                   list_view<event> after) const;
};

}  // namespace gpumock::rt
