// A mistake by a work-item, not an injected fault. It is recorded while the kernel runs, and turned
// into a message when the launch ends.
#pragma once

#include "core/sim/kernel_runner.hpp"
#include "core/sim/virtual_memory.hpp"
#include "engine/abi.hpp"
#include "engine/cuda_grid.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine {

struct Fault {
  enum class Kind : std::uint8_t {
    out_of_bounds,
    no_memory,
    after_release,
    foreign_memory,
    obstacle,
    race,
    unwritten,
    misaligned,
    outside_image,
    trap,
    failed_assertion,
    endless_loop,
    endless_wait,
    missed_barrier,
    other_barrier,
    missed_warp_function,
    stuck_barrier,
    stack_overflow,
    bad_free,
    second_free,
    foreign_condition,
    no_texture,
    destroyed_texture,
    destroyed_early,
    other_shape,
    anisotropy,
    lost_memory
  };

  // Whether this is the same mistake as `other`, so that one report covers both.
  bool repeats(const Fault& other) const;

  Kind kind{};
  const Location* location = nullptr;
  device_code::Extents item{};  // its global id
  std::uint64_t count = 1;

  core::AccessKind access{};
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;

  // What the pointer came from.
  const core::Object* owner = nullptr;
  const std::string* name = nullptr;
  const char* role = nullptr;  // "argument"
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  const core::Obstacle* obstacle = nullptr;

  std::size_t dimensions = 0;  // of an image
  std::array<std::int64_t, 3> coordinates{};
  std::array<std::size_t, 3> bounds{};
  const Location* other_location = nullptr;
  device_code::Extents other_item{};
  core::AccessKind other_access{};
};

Fault fault_in(const abi::Region& region, Fault::Kind kind, core::AccessKind access,
               std::uint64_t address, std::size_t bytes);

// It needs the machine's lock.
core::RunResult::Mishap describe(const Fault& fault, const core::Launch& launch, bool is_cuda);
CudaGrid::Failure failure_of(Fault::Kind kind);

}  // namespace gpumock::engine
