#include "engine/run/setting.hpp"

#include "engine/run/memory.hpp"

namespace gpumock::engine {
namespace {

// Mostly with no division, which would show in a launch of small groups.
std::size_t take_digit(std::size_t& number, std::size_t base) {
  if (base == 1) return 0;
  return number < base ? std::exchange(number, 0) : std::exchange(number, number / base) % base;
}

}  // namespace

Setting::Setting(const Kernel& its_kernel, const Variant& its_cheap, const core::Launch& its_launch,
                 const CudaGrid* its_grid)
    : kernel(its_kernel),
      cheap(its_cheap),
      launch(its_launch),
      grid(its_grid),
      local_bytes(local_bytes_of(cheap.plan, launch)),
      arguments(cheap.plan.argument_bytes),
      watch(launch.readable_name()) {
  const core::Geometry& geometry = launch.geometry;
  for (std::size_t axis = 0; axis < 3; ++axis)
    group_count[axis] = (geometry.global_size[axis] - 1) / geometry.local_size[axis] + 1;
  if (grid && grid->cluster[0] != 0) cluster_size = grid->cluster;
  units = device_code::volume_of(cheap.plan.needs_groups ? group_count : geometry.global_size);
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const core::Argument& argument = launch.arguments[index];
    const MemoryObject& slot = cheap.plan.objects[index + 1];
    const std::uint64_t number = argument.image       ? index
                                 : argument.is_memory ? address_in(argument)
                                                      : argument.sampler;
    const bool is_number = argument.is_memory || argument.sampler != 0;
    const auto bytes = is_number ? std::as_bytes(std::span(&number, 1)) : std::span(argument.bytes);
    std::copy_n(bytes.begin(), std::min(bytes.size(), slot.size), arguments.data() + slot.offset);
  }
}

Setting::GroupPlace Setting::place_of_group(std::size_t index) const {
  const core::Geometry& geometry = launch.geometry;
  GroupPlace place{};
  // Those of a cluster come in a row.
  device_code::Extents in_cluster{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    in_cluster[axis] = take_digit(index, cluster_size[axis]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t size = cluster_size[axis];
    const std::size_t count = group_count[axis];
    place.id[axis] = take_digit(index, size == 1 ? count : count / size) * size + in_cluster[axis];
    const std::size_t first = place.id[axis] * geometry.local_size[axis];
    place.first_id[axis] = geometry.global_offset[axis] + first;
    place.size[axis] = std::min(geometry.local_size[axis], geometry.global_size[axis] - first);
  }
  return place;
}

device_code::Extents Setting::global_id_of(std::size_t unit, std::size_t item) const {
  GroupPlace place{{}, launch.geometry.global_offset, launch.geometry.global_size};
  if (cheap.plan.needs_groups) {
    place = place_of_group(unit);
  } else {
    item += unit;
  }
  for (std::size_t axis = 0; axis < 3; ++axis)
    place.first_id[axis] += take_digit(item, place.size[axis]);
  return place.first_id;
}

}  // namespace gpumock::engine
