#include <algorithm>
#include <bit>

#include "access.hpp"

namespace gpumock::rt::detail {
namespace {

constexpr std::size_t max_pattern_size = 128;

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

void require_group_to_fit(const kernel_info& facts, const range& local) {
  if (!facts.max_group_size) return;
  std::size_t room = *facts.max_group_size;
  for (const std::size_t size : local.sizes()) room /= size;
  if (room != 0) return;
  throw exception(errc::nd_range, "a work-group of kernel \"" + facts.name + "\" has at most " +
                                      std::to_string(*facts.max_group_size) + " items");
}

void require_parameter_size(const kernel_info& facts, std::size_t index, std::size_t size) {
  if (index >= facts.parameter_sizes.size() || facts.parameter_sizes[index] == size) return;
  throw exception(errc::kernel_argument, describe_argument(facts.name, index) + " has " +
                                             std::to_string(facts.parameter_sizes[index]) +
                                             " bytes, not " + std::to_string(size));
}

// Each returns whether the command has work to do.
struct checker {
  const command_target& target;

  bool operator()(const empty_command& /*work*/) const { return false; }

  bool operator()(const write_command& work) const {
    target.require_own(info(work.destination.get_buffer()).owner, "the destination");
    require_room(work.source.size(), work.destination.byte_size());
    return !work.source.empty();
  }

  bool operator()(const read_command& work) const {
    target.require_own(info(work.source.get_buffer()).owner, "the source");
    require_room(work.source.byte_size(), work.destination.size());
    return work.source.byte_size() != 0;
  }

  bool operator()(const copy_command& work) const {
    target.require_own(info(work.source.get_buffer()).owner, "the source");
    target.require_own(info(work.destination.get_buffer()).owner, "the destination");
    require_room(work.source.byte_size(), work.destination.byte_size());
    require_no_overlap(work.source, work.destination);
    return work.source.byte_size() != 0;
  }

  bool operator()(const fill_command& work) const {
    target.require_own(info(work.destination.get_buffer()).owner, "the destination");
    require_whole_patterns(work.destination, work.pattern.size());
    return work.destination.byte_size() != 0;
  }

  bool operator()(const launch_command& work) const {
    const kernel_info& facts = info(work.function);
    target.require_own(facts.owner, "the kernel");
    check_arguments(facts, work.arguments);
    const range& global = work.size.get_global_range();
    if (const auto& local = work.size.get_local_range()) {
      require_whole_groups(global, *local);
      require_group_to_fit(facts, *local);
    }
    return global[0] != 0 && global[1] != 0 && global[2] != 0;
  }

  bool operator()(const native_command& work) const {
    if (!work.body) throw exception(errc::invalid, "the native command's callable is empty");
    return true;
  }

  bool operator()(const replay_command& work) const {
    const graph_info& facts = info(work.graph);
    target.require_own(facts.owner, "the graph");
    if (facts.target == target.where) return true;
    throw exception(errc::invalid, "the graph and the queue have different devices");
  }

  void check_arguments(const kernel_info& facts, std::span<const kernel_arg> arguments) const {
    std::size_t count = 0;
    for (const kernel_arg& holder : arguments) {
      const argument& value = access::value(holder);
      if (const auto* memory = std::get_if<buffer>(&value)) {
        target.require_own(info(*memory).owner, "a buffer argument");
        require_parameter_size(facts, count++, sizeof(native_handle));
      } else if (const auto* raw = std::get_if<raw_kernel_arg>(&value)) {
        if (raw->bytes().empty()) throw_empty_object();
        require_parameter_size(facts, count++, raw->bytes().size());
      } else if (facts.local_memory_is_parameter) {
        ++count;
      }
    }
    if (count == facts.parameter_count.value_or(count)) return;
    throw exception(errc::kernel_argument, "kernel \"" + facts.name + "\" takes " +
                                               std::to_string(*facts.parameter_count) +
                                               " arguments, not " + std::to_string(count));
  }
};

struct keeper {
  keep_alive& kept;

  void operator()(const empty_command& /*work*/) const {}
  void operator()(const write_command& work) const { keep(work.destination.get_buffer()); }
  void operator()(const read_command& work) const { keep(work.source.get_buffer()); }
  void operator()(const fill_command& work) const { keep(work.destination.get_buffer()); }
  void operator()(const native_command& /*work*/) const {}
  void operator()(const replay_command& work) const { keep(work.graph); }

  void operator()(const copy_command& work) const {
    keep(work.source.get_buffer());
    keep(work.destination.get_buffer());
  }

  void operator()(const launch_command& work) const {
    keep(work.function);
    for (const kernel_arg& holder : work.arguments) {
      if (const auto* memory = std::get_if<buffer>(&access::value(holder))) keep(*memory);
    }
  }

  void keep(const object& used) const { kept.push_back(access::pointer(used)); }
};

// Gives the same command, borrowing from copies instead.
struct copier {
  keep_alive& copies;

  command operator()(const empty_command& work) const { return work; }
  command operator()(const write_command& work) const {
    return write_command{work.source, copy(work.destination)};
  }
  command operator()(const read_command& work) const {
    return read_command{copy(work.source), work.destination};
  }
  command operator()(const copy_command& work) const {
    return copy_command{copy(work.source), copy(work.destination)};
  }
  command operator()(const fill_command& work) const {
    return fill_command{copy(work.destination), copy_all(work.pattern)};
  }
  command operator()(const launch_command& work) const {
    return launch_command{copy(work.function), copy(work.size), copy_all(work.arguments)};
  }
  command operator()(const native_command& work) const { return native_command{copy(work.body)}; }
  command operator()(const replay_command& work) const { return replay_command{copy(work.graph)}; }

  template <typename T>
  const T& copy(T value) const {
    return *static_cast<const T*>(copies.emplace_back(std::make_shared<T>(std::move(value))).get());
  }

  template <typename T>
  std::span<const T> copy_all(std::span<const T> values) const {
    return copy(std::vector<T>(values.begin(), values.end()));
  }
};

}  // namespace

void command_target::refuse(const context& theirs, const char* role) const {
  require_backend(theirs, owner.get_backend());
  throw exception(errc::invalid,
                  std::string(role) + " and the " + name + " have different contexts");
}

const command& check_command(const command_target& target, const command& work) {
  static constexpr command nothing = empty_command{};
  return std::visit(checker{target}, work) ? work : nothing;
}

void keep_resources(const command& work, keep_alive& kept) { std::visit(keeper{kept}, work); }

command copy_command_into(const command& work, keep_alive& copies) {
  return std::visit(copier{copies}, work);
}

std::string describe_argument(const std::string& kernel_name, std::size_t index) {
  return "argument " + std::to_string(index) + " of kernel \"" + kernel_name + '"';
}

}  // namespace gpumock::rt::detail
