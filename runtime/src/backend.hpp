// What a back end implements: a driver that makes objects, and the objects themselves.
//
// The code above has checked every argument that it can, so a back end only translates. Its
// functions may be called from any thread. Its destructors give back native references, and never
// throw. An object holds its owner, so that it is destroyed first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gpumock/runtime.hpp>

#include "command.hpp"

namespace gpumock::rt::detail {

// Tells a native object from every other live one of its type.
struct identity {
  backend api;
  std::uintptr_t handle;

  friend bool operator==(const identity&, const identity&) = default;
};

struct object_impl {
  explicit object_impl(identity native_id) : id(native_id) {}
  object_impl(const object_impl&) = delete;
  object_impl& operator=(const object_impl&) = delete;
  virtual ~object_impl() = default;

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
  std::size_t parameter_count;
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

struct queue_impl : described<queue_info> {
  using described::described;

  // What the command uses on the device must stay valid until it ends, even if the caller drops
  // it. No event in `after` is empty.
  virtual event submit(const command& work, std::span<const event> after) = 0;
  virtual std::optional<range> suggest_local_range(const launch_command& launch) = 0;
  virtual void flush() = 0;
  virtual void wait() = 0;
};

class driver {
 public:
  // Why the driver's library cannot be used. Empty if it can.
  virtual std::string load_failure() const = 0;
  virtual std::vector<platform> platforms() const = 0;
  virtual std::vector<device> devices(const platform& owner) const = 0;
  virtual std::vector<device> partition(const device& whole, std::uint32_t units_each) const = 0;

  virtual context create_context(std::span<const device> members) const = 0;
  virtual queue create_queue(const context& owner, const device& target,
                             const queue_options& options) const = 0;
  virtual buffer create_buffer(const context& owner, std::size_t byte_size) const = 0;
  virtual program create_program(const context& owner, code_format format, std::string_view code,
                                 const std::string& build_options) const = 0;
  virtual kernel create_kernel(const program& source, const std::string& name) const = 0;

 protected:
  // Trivial, so that a driver outlasts the application's static destructors.
  ~driver() = default;
};

const driver& opencl_driver();

std::vector<backend> all_backends();
const driver& driver_for(backend which);

}  // namespace gpumock::rt::detail
