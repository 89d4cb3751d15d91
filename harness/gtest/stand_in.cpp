#include <algorithm>
#include <ostream>
#include <stdexcept>

#include <gpumock/fixture.hpp>
#include <gpumock/stand_in.hpp>

#include "harness/gtest/collect.hpp"

namespace gpumock {
namespace {

struct BoundStandIn {
  std::size_t parameters;
  detail::StandInBody body;
};

thread_local const gpumock_launch* running_stand_in = nullptr;

void declare_touch(const gpumock_launch& launch, std::span<const std::byte> bytes, bool writes) {
  if (gpumock_launch_touch(&launch, bytes.data(), bytes.size(),
                           writes ? GPUMOCK_WRITE : GPUMOCK_READ) != GPUMOCK_OK) {
    throw std::invalid_argument(gpumock_last_error());
  }
}

Launch launch_from(const gpumock_launch& view) {
  Launch launch{.kernel = view.kernel,
                .dimensions = view.dimensions,
                .source_name = view.source_name,
                .shared_bytes = view.shared_bytes};
  std::ranges::copy(view.global_size, launch.global_size.begin());
  std::ranges::copy(view.local_size, launch.local_size.begin());
  std::ranges::copy(view.global_offset, launch.global_offset.begin());
  for (const gpumock_argument& argument : std::span(view.arguments, view.argument_count)) {
    const auto* bytes = static_cast<const std::byte*>(argument.bytes);
    launch.arguments.emplace_back(bytes, bytes ? bytes + argument.size : bytes);
  }
  return launch;
}

const char* run_stand_in(const gpumock_launch* launch, void* data) {
  thread_local std::string complaint;
  const auto& stand_in = *static_cast<const BoundStandIn*>(data);
  const gpumock_launch* outer = std::exchange(running_stand_in, launch);
  bool succeeded = false;
  try {
    // One that takes only the Launch suits any kernel.
    if (stand_in.parameters != 0 && stand_in.parameters != launch->argument_count) {
      throw std::invalid_argument("it takes " + std::to_string(stand_in.parameters) +
                                  " arguments, but the kernel has " +
                                  std::to_string(launch->argument_count));
    }
    stand_in.body(launch_from(*launch), *launch);
    succeeded = true;
  } catch (const std::exception& error) {
    complaint = error.what();
  } catch (...) {
    complaint = "it threw something other than a std::exception";
  }
  running_stand_in = outer;
  return succeeded ? nullptr : complaint.c_str();
}

std::invalid_argument argument_mismatch(std::size_t index, const std::string& problem) {
  return std::invalid_argument("argument " + std::to_string(index) + " " + problem);
}

}  // namespace

std::array<std::size_t, 3> Launch::grid_size() const {
  std::array<std::size_t, 3> groups{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    groups[axis] = (global_size[axis] + local_size[axis] - 1) / local_size[axis];
  return groups;
}

std::ostream& operator<<(std::ostream& out, const Launch& launch) {
  out << launch.kernel << " over " << launch.global_size[0];
  for (unsigned axis = 1; axis < launch.dimensions; ++axis)
    out << " x " << launch.global_size[axis];
  return out;
}

std::vector<Launch> launches() {
  detail::skip_unless_fake("launches()");
  return detail::collect(gpumock_visit_launches, launch_from);
}

namespace detail {

void set_stand_in(const std::string& kernel, std::size_t parameters, StandInBody body) {
  throw_if_failed(gpumock_set_stand_in(
      kernel.c_str(), run_stand_in, new BoundStandIn{parameters, std::move(body)},
      [](void* data) { delete static_cast<BoundStandIn*>(data); }));
}

void let_stand_in_wait(const std::string& kernel) {
  throw_if_failed(gpumock_let_stand_in_wait(kernel.c_str()));
}

std::span<std::byte> memory_argument(const gpumock_launch& launch, std::size_t index, bool writes,
                                     std::size_t element_size) {
  void* bytes = nullptr;
  std::size_t size = 0;
  if (gpumock_launch_memory(&launch, index, writes ? GPUMOCK_READ_WRITE : GPUMOCK_READ, &bytes,
                            &size) != GPUMOCK_OK ||
      gpumock_launch_elements(&launch, index, element_size) != GPUMOCK_OK) {
    throw std::invalid_argument(gpumock_last_error());
  }
  return {static_cast<std::byte*>(bytes), size};
}

void touch(std::span<const std::byte> bytes, bool writes) {
  if (!running_stand_in) {
    throw std::logic_error("gpumock: reads() and writes() are for the thread that runs a stand-in");
  }
  declare_touch(*running_stand_in, bytes, writes);
}

const void* value_argument(const gpumock_launch& launch, std::size_t index, std::size_t size) {
  const gpumock_argument& argument = launch.arguments[index];
  if (!argument.bytes) throw argument_mismatch(index, "is local memory: take it as LocalMemory");
  if (argument.is_value == 0) throw argument_mismatch(index, "is memory: take it as a std::span");
  if (argument.size != size) {
    throw argument_mismatch(index, "has " + std::to_string(argument.size) +
                                       " bytes, but it takes " + std::to_string(size));
  }
  return argument.bytes;
}

std::span<std::byte> device_bytes(std::uint64_t address) {
  skip_unless_fake("device_span()");
  void* bytes = nullptr;
  std::size_t size = 0;
  throw_if_failed(gpumock_device_memory(address, &bytes, &size));
  return {static_cast<std::byte*>(bytes), size};
}

LocalMemory local_argument(const gpumock_launch& launch, std::size_t index) {
  if (launch.arguments[index].bytes) throw argument_mismatch(index, "is not local memory");
  return {launch.arguments[index].size};
}

}  // namespace detail
}  // namespace gpumock
