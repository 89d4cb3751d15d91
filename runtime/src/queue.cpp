#include <algorithm>
#include <bit>
#include <iterator>

#include "access.hpp"

namespace gpumock::rt {
namespace {

constexpr std::size_t max_pattern_size = 128;

detail::queue_impl& queue_of(const queue& self) {
  return detail::impl_as<detail::queue_impl>(self);
}

queue create_checked_queue(const context& owner, const device& target,
                           const queue_options& options) {
  require_backend(target, owner.get_backend());
  const std::vector<device>& members = detail::info(owner).devices;
  if (std::find(members.begin(), members.end(), target) == members.end()) {
    throw exception(errc::invalid, "the device \"" + target.name() + "\" is not in the context");
  }
  return driver_of(owner).create_queue(owner, target, options);
}

template <typename Object>
void require_same_context(const queue& self, const Object& used, const char* role) {
  require_backend(used, self.get_backend());
  if (detail::info(used).owner != detail::info(self).owner) {
    throw exception(errc::invalid, std::string(role) + " and the queue have different contexts");
  }
}

void require_room(std::size_t source_size, std::size_t destination_size) {
  if (source_size <= destination_size) return;
  throw exception(errc::invalid, "the source has " + std::to_string(source_size) +
                                     " bytes, but the destination only " +
                                     std::to_string(destination_size));
}

void require_no_overlap(const buffer_slice& source, const buffer_slice& destination) {
  const std::size_t from = source.byte_offset();
  const std::size_t to = destination.byte_offset();
  const std::size_t distance = std::max(from, to) - std::min(from, to);
  if (source.get_buffer() != destination.get_buffer() || distance >= source.byte_size()) return;
  throw exception(errc::invalid, "a copy of " + std::to_string(source.byte_size()) +
                                     " bytes from offset " + std::to_string(from) + " to offset " +
                                     std::to_string(to) + " overlaps itself");
}

void require_whole_patterns(const buffer_slice& destination, std::size_t pattern_size) {
  if (!std::has_single_bit(pattern_size) || pattern_size > max_pattern_size) {
    throw exception(errc::invalid, "a pattern's size must be a power of two up to " +
                                       std::to_string(max_pattern_size) + ", not " +
                                       std::to_string(pattern_size));
  }
  if (destination.byte_offset() % pattern_size == 0 &&
      destination.byte_size() % pattern_size == 0) {
    return;
  }
  throw exception(errc::invalid, "a pattern of " + std::to_string(pattern_size) +
                                     " bytes does not tile " +
                                     std::to_string(destination.byte_size()) + " bytes at offset " +
                                     std::to_string(destination.byte_offset()));
}

void require_whole_groups(const range& global, const range& local) {
  if (local.dimensions() != global.dimensions()) {
    throw exception(errc::nd_range, "the global range has " + std::to_string(global.dimensions()) +
                                        " dimensions, but the local range " +
                                        std::to_string(local.dimensions()));
  }
  for (unsigned dimension = 0; dimension < global.dimensions(); ++dimension) {
    if (local[dimension] != 0 && global[dimension] % local[dimension] == 0) continue;
    throw exception(errc::nd_range, "in dimension " + std::to_string(dimension) +
                                        ", the local size " + std::to_string(local[dimension]) +
                                        " does not divide the global size " +
                                        std::to_string(global[dimension]));
  }
}

void check_launch(const queue& self, const detail::launch_command& launch) {
  require_same_context(self, launch.function, "the kernel");
  const detail::kernel_info& facts = detail::info(launch.function);
  if (launch.arguments.size() != facts.parameter_count) {
    throw exception(errc::kernel_argument,
                    "kernel \"" + facts.name + "\" takes " + std::to_string(facts.parameter_count) +
                        " arguments, not " + std::to_string(launch.arguments.size()));
  }
  for (const kernel_arg& argument : launch.arguments) {
    if (const auto* memory = std::get_if<buffer>(&detail::access::value(argument))) {
      require_same_context(self, *memory, "a buffer argument");
    }
  }
  if (const auto& local = launch.size.get_local_range()) {
    require_whole_groups(launch.size.get_global_range(), *local);
  }
}

bool has_work_items(const range& global) {
  return global[0] != 0 && global[1] != 0 && global[2] != 0;
}

// Every command comes through here.
event submit(const queue& self, bool has_work, const detail::command& work,
             std::span<const event> after) {
  std::vector<event> with_commands;
  if (std::any_of(after.begin(), after.end(), detail::is_empty)) {
    std::remove_copy_if(after.begin(), after.end(), std::back_inserter(with_commands),
                        detail::is_empty);
    after = with_commands;
  }
  for (const event& dependency : after) require_same_context(self, dependency, "a dependency");
  return queue_of(self).submit(has_work ? work : detail::empty_command{}, after);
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
void queue::wait() const { queue_of(*this).wait(); }

event queue::copy(const buffer_slice& source, const buffer_slice& destination,
                  list_view<event> after) const {
  require_same_context(*this, source.get_buffer(), "the source");
  require_same_context(*this, destination.get_buffer(), "the destination");
  require_room(source.byte_size(), destination.byte_size());
  require_no_overlap(source, destination);
  return submit(*this, source.byte_size() != 0, detail::copy_command{source, destination}, after);
}

event queue::copy_from_host(std::span<const std::byte> source, const buffer_slice& destination,
                            list_view<event> after) const {
  require_same_context(*this, destination.get_buffer(), "the destination");
  require_room(source.size(), destination.byte_size());
  return submit(*this, !source.empty(), detail::write_command{source, destination}, after);
}

event queue::copy_to_host(const buffer_slice& source, std::span<std::byte> destination,
                          list_view<event> after) const {
  require_same_context(*this, source.get_buffer(), "the source");
  require_room(source.byte_size(), destination.size());
  return submit(*this, source.byte_size() != 0, detail::read_command{source, destination.data()},
                after);
}

event queue::fill_bytes(const buffer_slice& destination, std::span<const std::byte> pattern,
                        list_view<event> after) const {
  require_same_context(*this, destination.get_buffer(), "the destination");
  require_whole_patterns(destination, pattern.size());
  return submit(*this, destination.byte_size() != 0, detail::fill_command{destination, pattern},
                after);
}

event queue::launch(const kernel& function, const nd_range& size, list_view<kernel_arg> arguments,
                    list_view<event> after) const {
  const detail::launch_command work{function, size, arguments};
  check_launch(*this, work);
  return submit(*this, has_work_items(size.get_global_range()), work, after);
}

std::optional<range> queue::suggest_local_range(const kernel& function, const range& global,
                                                list_view<kernel_arg> arguments) const {
  const nd_range size(global);
  const detail::launch_command work{function, size, arguments};
  check_launch(*this, work);
  if (!has_work_items(global)) return std::nullopt;
  return queue_of(*this).suggest_local_range(work);
}

}  // namespace gpumock::rt
