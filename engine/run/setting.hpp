// A launch is cut into units, which are run in order: its groups, or its work-items if the kernel
// cannot tell one group from another.
#pragma once

#include "engine/run/kernel.hpp"
#include "engine/run/watch.hpp"

namespace gpumock::engine {

// What the workers of a launch share.
struct Setting {
  Setting(const Kernel& its_kernel, const Variant& its_cheap, const core::Launch& its_launch,
          const CudaGrid* its_grid);

  struct GroupPlace {
    device_code::Extents id;
    device_code::Extents first_id;  // the global one of its first work-item
    device_code::Extents size;
  };

  GroupPlace place_of_group(std::size_t index) const;
  // The global id of work-item `item` in a group, or in the tile that starts at work-item `unit`.
  device_code::Extents global_id_of(std::size_t unit, std::size_t item) const;

  const Kernel& kernel;
  const Variant& cheap;
  const core::Launch& launch;
  const CudaGrid* grid;  // null except for CUDA and HIP
  device_code::Extents cluster_size{1, 1, 1};
  device_code::Extents group_count{};
  std::size_t units = 0;
  std::size_t local_bytes = 0;
  std::vector<std::byte> arguments;
  // Keeps alive the objects that were found by address, and that the launch does not keep: freed or
  // foreign memory, and pool blocks. Change it only under the machine's lock.
  std::vector<core::Ref<core::Object>> kept;
  Watch watch;
};

}  // namespace gpumock::engine
