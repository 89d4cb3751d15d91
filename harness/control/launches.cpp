#include "core/sim/launches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>

#include "core/order/digest.hpp"
#include "core/os/lock.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_sides.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

core::AccessKind kind_of(gpumock_access access) {
  return (access & GPUMOCK_WRITE) != 0 ? core::AccessKind::write : core::AccessKind::read;
}

// Collects what a stand-in declares that it touches, from any of its threads.
class RunningLaunch {
 public:
  explicit RunningLaunch(const core::Launch& launch)
      : arguments_(launch.arguments),
        work_items_(launch.geometry.global_size[0] * launch.geometry.global_size[1] *
                    launch.geometry.global_size[2]),
        unnarrowed_(arguments_.size()),
        watched_(arguments_.size()) {}

  static RunningLaunch& of(const gpumock_launch* launch) {
    if (!launch || !launch->internal) throw core::InputError("the launch is not a stand-in's");
    return *static_cast<RunningLaunch*>(launch->internal);
  }

  // It touches some of the argument's bytes, until it says which.
  const core::Argument& use_argument(std::size_t index, core::AccessKind kind) {
    if (index >= arguments_.size() || !arguments_[index].is_memory) {
      throw core::InputError(fmt::format("argument {} is not memory", index));
    }
    require_allowed(index, kind);
    const std::lock_guard guard(mutex_);
    unnarrowed_[index] = std::max(unnarrowed_[index], std::optional(kind));
    return arguments_[index];
  }

  // Comparing the elements afterwards then costs no more than the launch's own work.
  void watch_elements(std::size_t index, std::size_t element_size) {
    if (index >= arguments_.size() || !arguments_[index].is_memory || element_size == 0) {
      throw core::InputError(fmt::format("argument {} is not memory with elements of {}", index,
                                         core::counted(element_size, "byte")));
    }
    const core::Argument& argument = arguments_[index];
    if (!argument.memory.owner || work_items_ < argument.memory_size / element_size) return;
    const std::lock_guard guard(mutex_);
    watched_[index].element_size = element_size;
    if (unnarrowed_[index] != core::AccessKind::write) return;
    if (!alone_since_) alone_since_ = mark_of_running_alone();
    watched_[index].before = core::bytes_now(argument.memory.bytes(), argument.memory_size);
  }

  void touch(const void* bytes, std::size_t size, core::AccessKind kind) {
    const auto offset_in = [&](const core::Argument& argument) {
      return reinterpret_cast<std::uintptr_t>(bytes) -
             reinterpret_cast<std::uintptr_t>(argument.memory.bytes());
    };
    const std::lock_guard guard(mutex_);
    std::optional<std::size_t> holder;
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      const core::Argument& argument = arguments_[index];
      if (!argument.memory.owner ||
          !core::fits_within(offset_in(argument), size, argument.memory_size))
        continue;
      // The same memory may have been passed twice, once for reading only.
      if (!holder || argument.may_write) holder = index;
      unnarrowed_[index].reset();
    }
    if (!holder && size == 0) return;
    if (!holder) {
      throw core::InputError(fmt::format("the {} at {} are not all in one of its memory arguments",
                                         core::counted(size, "byte"), bytes));
    }
    require_allowed(*holder, kind);
    add_access(arguments_[*holder], offset_in(arguments_[*holder]), size, kind);
  }

  core::Footprint take_footprint() {
    const bool ran_alone = alone_since_ && alone_since_ == mark_of_running_alone();
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      if (!unnarrowed_[index]) continue;
      const core::Argument& argument = arguments_[index];
      const auto& [element_size, before] = watched_[index];
      bool is_likely_whole = element_size != 0;
      if (!before.empty()) {
        std::size_t changed = 0;
        for (const core::ByteRange& run :
             core::changed_elements(before, argument.memory.bytes(), element_size)) {
          changed += run.end - run.begin;
          if (ran_alone)
            add_access(argument, run.begin, run.end - run.begin, core::AccessKind::write);
        }
        is_likely_whole = changed == 0 || changed > argument.memory_size / 2;
      }
      add_access(argument, 0, argument.memory_size, *unnarrowed_[index]);
      footprint_.back().is_exact = false;
      footprint_.back().is_likely_whole = is_likely_whole;
    }
    return std::move(footprint_);
  }

 private:
  struct Watched {
    std::size_t element_size = 0;
    std::vector<std::byte> before;
  };

  // While this stays the same, no other command can have changed the arguments.
  static std::optional<std::uint64_t> mark_of_running_alone() {
    const core::MachineLock lock;
    return core::executor().busy_tasks() <= 1 ? std::optional(core::timeline().changes())
                                              : std::nullopt;
  }

  void add_access(const core::Argument& argument, std::size_t offset, std::size_t size,
                  core::AccessKind kind) {
    footprint_.push_back(argument.memory.access({size}, kind));
    footprint_.back().offset += offset;
  }

  void require_allowed(std::size_t index, core::AccessKind kind) const {
    if (kind == core::AccessKind::write && !arguments_[index].may_write) {
      throw core::InputError(fmt::format("it writes argument {}, which is read-only", index));
    }
  }

  std::span<const core::Argument> arguments_;
  std::size_t work_items_;
  std::mutex mutex_;
  std::vector<std::optional<core::AccessKind>> unnarrowed_;
  std::vector<Watched> watched_;
  std::optional<std::uint64_t> alone_since_;
  core::Footprint footprint_;
};

// Shows `launch` to `use` in its C form. Only a running launch has memory to give.
template <typename Use>
auto with_launch_view(const core::Launch& launch, RunningLaunch* running, Use use) {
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
                      .internal = running,
                      .source_name = launch.readable_name().c_str(),
                      .shared_bytes = launch.shared_bytes};
  std::ranges::copy(launch.geometry.global_size, view.global_size);
  std::ranges::copy(launch.geometry.local_size, view.local_size);
  std::ranges::copy(launch.geometry.global_offset, view.global_offset);
  return use(view);
}

class StandIn : public core::KernelRunner {
 public:
  StandIn(gpumock_stand_in function, std::shared_ptr<void> user_data)
      : function_(function), user_data_(std::move(user_data)) {}

  core::RunResult run(const core::Launch& launch) const override {
    RunningLaunch running(launch);
    const char* complaint = with_launch_view(launch, &running, [&](const gpumock_launch& view) {
      return function_(&view, user_data_.get());
    });
    core::RunResult result{running.take_footprint()};
    if (complaint) {
      result.mishaps = {{core::Rule::invalid_call,
                         fmt::format("the stand-in of kernel \"{}\" failed: {}", launch.kernel,
                                     *complaint != '\0' ? complaint : "it gave no reason")}};
      result.has_failed = true;
    }
    return result;
  }

 private:
  gpumock_stand_in function_;
  std::shared_ptr<void> user_data_;
};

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
    // A real driver may have the kernel, and gpumock does not see those.
    if (gpumock_is_fake(nullptr) == 0) core::note_kernel(name);
    const auto runner = stand_in ? std::make_shared<control::StandIn>(stand_in, owned) : nullptr;
    const auto replaced = core::with_lock([&] { return core::set_stand_in(name, runner); });
  });
}

gpumock_status gpumock_let_stand_in_wait(const char* kernel) {
  return control::status_of([&] {
    const core::MachineLock lock;
    const auto stand_in = core::find_stand_in(control::required(kernel, "kernel"));
    if (!stand_in) throw core::InputError(fmt::format("kernel \"{}\" has no stand-in", kernel));
    stand_in->waits_for_host = true;
  });
}

gpumock_status gpumock_launch_memory(const gpumock_launch* launch, size_t argument,
                                     gpumock_access access, void** bytes, size_t* size) {
  return control::status_of([&] {
    const core::Argument& given =
        control::RunningLaunch::of(launch).use_argument(argument, control::kind_of(access));
    if (bytes) *bytes = given.memory.bytes();
    if (size) *size = given.memory_size;
  });
}

gpumock_status gpumock_launch_elements(const gpumock_launch* launch, size_t argument,
                                       size_t element_size) {
  return control::status_of(
      [&] { control::RunningLaunch::of(launch).watch_elements(argument, element_size); });
}

gpumock_status gpumock_launch_touch(const gpumock_launch* launch, const void* bytes, size_t size,
                                    gpumock_access access) {
  return control::status_of(
      [&] { control::RunningLaunch::of(launch).touch(bytes, size, control::kind_of(access)); });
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
    allocation->define_contents();
    core::hand_to_running_command(*allocation);
    if (bytes) *bytes = allocation->place_of(pointer).bytes();
    if (size) *size = allocation->size() - allocation->offset_of(pointer);
  });
}

void gpumock_visit_launches(void (*visit)(const gpumock_launch*, void*), void* user_data) {
  if (!visit) return;
  for (const core::Launch& launch : core::with_lock(core::logged_launches)) {
    control::with_launch_view(launch, nullptr,
                              [&](const gpumock_launch& view) { visit(&view, user_data); });
  }
}
