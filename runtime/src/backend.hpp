// What a back end implements: a driver that makes objects, and the objects themselves.
//
// The code above has checked every argument that it can, so a back end only translates. Its
// functions may be called from any thread. Its destructors give back native objects, and never
// throw. An object holds its owner, so that it is destroyed first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gpumock/runtime.hpp>

#include "command.hpp"
#include "submit_mutex.hpp"

namespace gpumock::rt::detail {

// Tells a native object from every other live one of its type.
struct identity {
  backend api;
  native_handle handle;
  // For handles that mean something only there, such as a context's default stream.
  native_handle scope = 0;

  friend bool operator==(const identity&, const identity&) = default;
};

struct object_impl {
  explicit object_impl(identity native_id) : id(native_id) {}
  object_impl(const object_impl&) = delete;
  object_impl& operator=(const object_impl&) = delete;
  virtual ~object_impl() = default;

  // The application is about to be given the handle.
  virtual void expose() {}

  const identity id;
};

struct platform_info {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<std::string> extensions;
};

struct device_info {
  platform owner;
  std::string name;
  device_type type;
  std::uint32_t compute_units;
  std::uint64_t memory_size;
  std::size_t max_work_group_size;
  bool is_sub_device;
  bool can_partition;
  std::vector<std::string> extensions;
};

struct context_info {
  std::vector<device> devices;
};

struct queue_info {
  context owner;
  device target;
  bool in_order;
};

struct event_info {
  context owner;
  std::optional<node> recorded_as = std::nullopt;
};

struct buffer_info {
  context owner;
  std::size_t byte_size;
};

struct program_info {
  context owner;
};

struct kernel_info {
  context owner;
  std::string name;
  // Each as far as the driver or the code tells.
  std::optional<std::size_t> parameter_count;
  std::vector<std::size_t> parameter_sizes = {};
  std::optional<std::size_t> max_group_size = std::nullopt;
  bool local_memory_is_parameter = true;
};

struct graph_info {
  context owner;
  device target;
};

// An object with the facts that were fixed when it was made.
template <typename Info>
struct described : object_impl {
  described(identity native_id, Info facts) : object_impl(native_id), info(std::move(facts)) {}

  const Info info;
};

using platform_impl = described<platform_info>;
using device_impl = described<device_info>;
using context_impl = described<context_info>;
using buffer_impl = described<buffer_info>;
using program_impl = described<program_info>;
using kernel_impl = described<kernel_info>;

struct event_impl : described<event_info> {
  using described::described;

  virtual void wait() = 0;
  virtual bool is_complete() = 0;
};

class graph_impl;

struct queue_impl : described<queue_info> {
  using described::described;

  // Called under `mutex`. What the command uses on the device must stay valid until it ends, even
  // if the caller drops it. Each event in `after` is one of this back end's.
  virtual event submit(const command& work, std::span<const event> after) = 0;
  virtual std::optional<range> suggest_local_range(const launch_command& launch) = 0;
  virtual void flush() = 0;
  virtual void wait() = 0;

  // Recursive, since a native command's callable may use its queue.
  submit_mutex mutex;
  graph_impl* recorder = nullptr;
  std::optional<node> last_recorded;
};

struct executable_impl : described<graph_info> {
  using described::described;

  // Here, so that it outlasts the native graph.
  keep_alive kept;
};

// A graph that the driver records itself. begin, record and end are called under the queue's mutex.
struct native_recording {
  virtual ~native_recording() = default;

  // Why the graph can have no id. Empty if it can.
  virtual std::string id_obstacle() const { return {}; }
  // Called once, first. The result is larger than `last_id`.
  virtual std::uint64_t choose_id(std::uint64_t last_id) { return last_id + 1; }

  virtual void begin(const queue& source) = 0;
  virtual void record(const queue& source, const command& work, keep_alive& kept) = 0;
  // Even if it throws, the queue runs its commands afterwards.
  virtual void end(const queue& source) = 0;
  virtual executable_graph instantiate() = 0;
};

class driver {
 public:
  // Throws errc::platform, with the reason, if the driver is missing or does not start.
  virtual std::vector<platform> platforms() const = 0;
  virtual std::vector<device> devices(const platform& owner) const = 0;
  // Only for a back end whose devices can say that they can be partitioned.
  virtual std::vector<device> partition(const device& whole, std::uint32_t units_each) const;

  virtual context create_context(std::span<const device> members) const = 0;
  virtual queue create_queue(const context& owner, const device& target,
                             const queue_options& options) const = 0;
  virtual buffer create_buffer(const context& owner, std::size_t byte_size) const = 0;
  virtual program create_program(const context& owner, code_format format, std::string_view code,
                                 const std::string& build_options) const = 0;
  virtual kernel create_kernel(const program& source, const std::string& name) const = 0;

  // Why the device has no graphs of this kind. Empty if it has.
  virtual std::string graph_obstacle(const device& target, const graph_options& kind) const = 0;
  // Calls each native command's callable, and adds what those use to `kept`.
  virtual executable_graph build_graph(const graph_info& where, std::span<const graph_node> nodes,
                                       keep_alive& kept) const = 0;
  // Only for a back end whose devices can have no obstacle to it.
  virtual std::unique_ptr<native_recording> create_recording(const graph_info& where) const;

 protected:
  // Trivial, so that a driver outlasts the application's static destructors.
  ~driver() = default;
};

const driver& opencl_driver();
const driver& level_zero_driver();
const driver& cuda_driver();
const driver& hip_driver();

std::vector<backend> all_backends();
const driver& driver_for(backend which);

}  // namespace gpumock::rt::detail
