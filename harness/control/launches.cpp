#include "core/sim/launches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/order/host_buffers.hpp"
#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

// Shows `launch` to `use` in its C form. Only a running launch has memory to give.
template <typename Use>
auto with_launch_view(const core::Launch& launch, bool is_running, Use use) {
  std::vector<gpumock_argument> arguments;
  arguments.reserve(launch.arguments.size());
  for (const core::Argument& argument : launch.arguments) {
    const bool is_local = argument.local_size != 0;
    arguments.push_back({is_local ? nullptr : argument.bytes.data(),
                         is_local ? argument.local_size : argument.bytes.size(),
                         argument.is_memory ? 1 : 0,
                         argument.is_value || (!argument.is_memory && !is_local) ? 1 : 0});
  }
  gpumock_launch view{.kernel = launch.kernel.c_str(),
                      .dimensions = launch.geometry.dimensions,
                      .arguments = arguments.data(),
                      .argument_count = arguments.size(),
                      .internal = is_running ? const_cast<core::Launch*>(&launch) : nullptr,
                      .source_name = launch.readable_name().c_str(),
                      .shared_bytes = launch.shared_bytes};
  std::ranges::copy(launch.geometry.global_size, view.global_size);
  std::ranges::copy(launch.geometry.local_size, view.local_size);
  std::ranges::copy(launch.geometry.global_offset, view.global_offset);
  return use(view);
}

std::shared_ptr<const core::StandIn> wrap_stand_in(gpumock_stand_in stand_in,
                                                   const std::shared_ptr<void>& user_data) {
  if (!stand_in) return nullptr;
  return std::make_shared<const core::StandIn>([stand_in, user_data](const core::Launch& launch) {
    return with_launch_view(launch, true, [&](const gpumock_launch& view) -> std::string {
      const char* complaint = stand_in(&view, user_data.get());
      if (!complaint) return {};
      return *complaint != '\0' ? complaint : "it gave no reason";
    });
  });
}

const core::Launch& running_launch(const gpumock_launch* launch) {
  if (!launch || !launch->internal) throw core::InputError("the launch is not a stand-in's");
  return *static_cast<const core::Launch*>(launch->internal);
}

void declare(const core::Launch& launch, const core::Touch& touch) {
  if (touch.writes && !launch.arguments[touch.argument].may_write) {
    throw core::InputError(
        fmt::format("it writes argument {}, which is read-only", touch.argument));
  }
  const core::MachineLock lock;
  launch.touches.push_back(touch);
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_set_stand_in(const char* kernel, gpumock_stand_in stand_in, void* user_data,
                                    void (*destroy)(void*)) {
  return control::status_of([&] {
    const std::shared_ptr<void> owned(user_data, [destroy](void* data) {
      if (destroy) destroy(data);
    });
    const std::string name = control::required(kernel, "kernel");
    const auto replaced = core::with_lock(
        [&] { return core::set_stand_in(name, control::wrap_stand_in(stand_in, owned)); });
  });
}

gpumock_status gpumock_launch_memory(const gpumock_launch* launch, size_t argument,
                                     gpumock_access access, void** bytes, size_t* size) {
  return control::status_of([&] {
    const core::Launch& running = control::running_launch(launch);
    const auto& arguments = running.arguments;
    if (argument >= arguments.size() || !arguments[argument].is_memory) {
      throw core::InputError(fmt::format("argument {} is not memory", argument));
    }
    const core::Argument& given = arguments[argument];
    control::declare(running, {argument, 0, given.memory_size, (access & GPUMOCK_WRITE) != 0});
    if (bytes) *bytes = given.memory.bytes();
    if (size) *size = given.memory_size;
  });
}

gpumock_status gpumock_launch_touch(const gpumock_launch* launch, const void* bytes, size_t size,
                                    gpumock_access access) {
  return control::status_of([&] {
    const core::Launch& running = control::running_launch(launch);
    const bool writes = (access & GPUMOCK_WRITE) != 0;
    std::optional<core::Touch> touch;
    for (std::size_t index = 0; index < running.arguments.size(); ++index) {
      const core::Argument& argument = running.arguments[index];
      if (!argument.memory.owner) continue;
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(bytes) -
                                 reinterpret_cast<std::uintptr_t>(argument.memory.bytes());
      if (!core::fits_within(offset, size, argument.memory_size)) continue;
      // The same memory may have been passed twice, once for reading only.
      if (!touch || argument.may_write) touch = {index, offset, size, writes, /*is_exact=*/true};
      const core::MachineLock lock;
      std::erase_if(running.touches, [&](const core::Touch& earlier) {
        return earlier.argument == index && !earlier.is_exact;
      });
    }
    if (touch) {
      control::declare(running, *touch);
    } else if (size != 0) {
      throw core::InputError(fmt::format("the {} at {} are not all in one of its memory arguments",
                                         core::counted(size, "byte"), bytes));
    }
  });
}

gpumock_status gpumock_device_memory(uint64_t address, void** bytes, size_t* size) {
  return control::status_of([&] {
    const core::MachineLock lock;
    const auto* pointer = reinterpret_cast<const void*>(address);
    core::Allocation* allocation = core::find_allocation(pointer);
    // A launch that is still queued keeps the bytes of memory that was freed in stream order.
    if (!allocation || allocation->is_retired() ||
        allocation->offset_of(pointer) > allocation->size()) {
      throw core::InputError(fmt::format("{} is in no live allocation", pointer));
    }
    // What the caller writes through this, no command has declared.
    core::host_buffers().forget(reinterpret_cast<const void*>(allocation->start()),
                                allocation->size());
    if (bytes) *bytes = allocation->place_of(pointer).bytes();
    if (size) *size = allocation->size() - allocation->offset_of(pointer);
  });
}

void gpumock_visit_launches(void (*visit)(const gpumock_launch*, void*), void* user_data) {
  if (!visit) return;
  for (const core::Launch& launch : core::with_lock(core::logged_launches)) {
    control::with_launch_view(launch, false,
                              [&](const gpumock_launch& view) { visit(&view, user_data); });
  }
}
