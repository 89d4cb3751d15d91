// Commands as values. Each has been checked, and borrows from the call that submits it.
#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include <gpumock/runtime/launch.hpp>
#include <gpumock/runtime/program.hpp>

namespace gpumock::rt::detail {

// Only waits for its dependencies. It replaces work of size zero, which drivers reject.
struct empty_command {};

struct write_command {
  std::span<const std::byte> source;
  const buffer_slice& destination;
};

struct read_command {
  const buffer_slice& source;
  std::byte* destination;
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

using command = std::variant<empty_command, write_command, read_command, copy_command, fill_command,
                             launch_command>;

}  // namespace gpumock::rt::detail
