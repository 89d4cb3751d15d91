// Commands as values. Each borrows from the call that submits it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <gpumock/runtime/graph.hpp>

namespace gpumock::rt::detail {

// Only waits for its dependencies. It replaces work of size zero, which drivers reject.
struct empty_command {};

struct write_command {
  std::span<const std::byte> source;
  const buffer_slice& destination;
};

struct read_command {
  const buffer_slice& source;
  std::span<std::byte> destination;
};

struct copy_command {
  const buffer_slice& source;
  const buffer_slice& destination;
};

struct fill_command {
  const buffer_slice& destination;
  std::span<const std::byte> pattern;
};

struct launch_command {
  const kernel& function;
  const nd_range& size;
  std::span<const kernel_arg> arguments;
};

struct native_command {
  const native_callable& body;

  // Calls `body`, and adds the buffers that it asks for to `kept`.
  void run(const native_site& site, keep_alive& kept) const;
};

// Never part of a graph.
struct replay_command {
  const executable_graph& graph;
};

using command = std::variant<empty_command, write_command, read_command, copy_command, fill_command,
                             launch_command, native_command, replay_command>;

struct graph_node {
  command work;
  std::vector<std::size_t> after;  // of earlier nodes, ascending
};

// The queue or graph that a command is for.
struct command_target {
  const context& owner;
  const device& where;
  const char* name;

  void require_own(const context& theirs, const char* role) const {
    if (theirs != owner) refuse(theirs, role);
  }
  [[noreturn]] void refuse(const context& theirs, const char* role) const;
};

// Throws unless the command fits its target. Returns it, or an empty one if it has size zero.
const command& check_command(const command_target& target, const command& work);
// Adds the objects that the command needs on the device.
void keep_resources(const command& work, keep_alive& kept);
// The result is valid for as long as what this adds to `copies`.
command copy_command_into(const command& work, keep_alive& copies);

std::string describe_argument(const std::string& kernel_name, std::size_t index);

}  // namespace gpumock::rt::detail
