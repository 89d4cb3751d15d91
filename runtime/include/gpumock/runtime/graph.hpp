// Commands that are described once and replayed many times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <gpumock/runtime/queue.hpp>

namespace gpumock::rt {

// A command in a graph, to name as a dependency of later ones.
class node {
 public:
  friend bool operator==(const node&, const node&) = default;

 private:
  friend detail::access;
  node(std::uint64_t graph, std::size_t index) : graph_(graph), index_(index) {}

  std::uint64_t graph_;
  std::size_t index_;
};

// A finalized graph, for queue::replay. It keeps its buffers, kernels and callables alive. Host
// memory that it copies is borrowed, and is read or written by each replay.
class executable_graph : public detail::object {
 public:
  context get_context() const;
  device get_device() const;

 private:
  friend detail::access;
  explicit executable_graph(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

struct graph_options {
  // The driver does the recording, and so also sees work that reaches the native queue directly.
  // Such a graph records once, from one queue, and takes no explicit nodes.
  bool native_recording = false;
};

class command_graph : public detail::object {
 public:
  // Throws errc::feature_not_supported, with the reason, if the device has no such graphs.
  command_graph(const context& owner, const device& target, const graph_options& options = {});
  // For the queue's context and device.
  explicit command_graph(const queue& like, const graph_options& options = {});

  context get_context() const;
  device get_device() const;
  // Unique in the process, and larger than that of every graph made before. For a native recording
  // on Level Zero it is the driver's own id, and errc::feature_not_supported on a driver with none.
  std::uint64_t id() const;

  // Until end_recording(), or the end of the graph, the queue's commands become nodes and do not
  // run. Their events serve only as dependencies of other commands recorded into this graph.
  void begin_recording(const queue& source) const;
  // For all its queues. They run their commands again afterwards, even if this throws.
  void end_recording() const;

  // Each is the queue's command of that name. Only `after` orders these nodes.
  node add_copy(const buffer_slice& source, const buffer_slice& destination,
                list_view<node> after = {}) const;
  template <host_memory Host>
  node add_copy(Host&& source, const buffer_slice& destination, list_view<node> after = {}) const {
    return add_copy_from_host(std::as_bytes(std::span{source}), destination, after);
  }
  template <host_memory Host>
  node add_copy(const buffer_slice& source, Host&& destination, list_view<node> after = {}) const {
    return add_copy_to_host(source, std::as_writable_bytes(std::span{destination}), after);
  }
  template <device_copyable Pattern>
  node add_fill(const buffer_slice& destination, const Pattern& pattern,
                list_view<node> after = {}) const {
    return add_fill_bytes(destination, detail::bytes_of(pattern), after);
  }
  node add_launch(const kernel& function, const nd_range& size,
                  list_view<kernel_arg> arguments = {}, list_view<node> after = {}) const;
  // Each finalize() calls `body` once. A replay never does.
  node add_native_command(const native_callable& body, list_view<node> after = {}) const;
  node add_empty(list_view<node> after = {}) const;

  // The node of a command that was recorded into this graph.
  node get_node(const event& recorded) const;
  std::size_t node_count() const;

  // Builds the native graph from the nodes so far. Later nodes do not change the result.
  executable_graph finalize() const;

 private:
  friend detail::access;
  explicit command_graph(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}

  node add_copy_from_host(std::span<const std::byte> source, const buffer_slice& destination,
                          list_view<node> after) const;
  node add_copy_to_host(const buffer_slice& source, std::span<std::byte> destination,
                        list_view<node> after) const;
  node add_fill_bytes(const buffer_slice& destination, std::span<const std::byte> pattern,
                      list_view<node> after) const;
};

}  // namespace gpumock::rt
