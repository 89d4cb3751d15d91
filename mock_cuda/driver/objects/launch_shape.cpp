#include "mock_cuda/driver/objects/launch_shape.hpp"

#include "mock_cuda/driver/objects/device_runs.hpp"
#include "mock_cuda/driver/objects/occupancy.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::Dimensions;
using cuda_hip::text_of;
using cuda_hip::volume_of;
using Problem = std::optional<ShapeProblem>;

#define DEMAND(condition, code, ...)      \
  if (!(condition)) return ShapeProblem { \
      code, fmt::format(__VA_ARGS__)      \
    }

constexpr size_t portable_cluster_size = 8;
constexpr size_t largest_cluster_size = 16;

Problem check_axes(const char* what, const Dimensions& sizes, int first_limit) {
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned most = limit(first_limit + axis);
    DEMAND(sizes[axis] > 0 && sizes[axis] <= most, CUDA_ERROR_INVALID_VALUE,
           "the {} is {}, but dimension {} must be from 1 to {}", what, text_of(sizes), axis, most);
  }
  return {};
}

Problem check_cluster(const LaunchShape& launch) {
  const Function& function = launch.function;
  const Dimensions fixed = required_cluster_of(function);
  const Dimensions cluster = launch.cluster;
  if (cluster == Dimensions{} && !function.signature().needs_cluster) return {};
  const size_t most = function.get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) != 0
                          ? largest_cluster_size
                          : portable_cluster_size;
  DEMAND(volume_of(cluster) > 0 && volume_of(cluster) <= most, CUDA_ERROR_INVALID_CLUSTER_SIZE,
         "the cluster is {}, but must have from 1 to {} blocks", text_of(cluster), most);
  DEMAND(fixed == Dimensions{} || cluster == fixed, CUDA_ERROR_INVALID_CLUSTER_SIZE,
         "the cluster is {}, but {} requires {}", text_of(cluster), function.describe(),
         text_of(fixed));
  for (size_t axis = 0; axis < 3; ++axis) {
    DEMAND(launch.grid[axis] % cluster[axis] == 0, CUDA_ERROR_INVALID_CLUSTER_SIZE,
           "a cluster of {} does not divide a grid of {}", text_of(cluster), text_of(launch.grid));
  }
  return {};
}

Problem check_cooperation(const LaunchShape& launch) {
  if (!launch.is_cooperative) return {};
  const size_t resident =
      static_cast<size_t>(active_blocks(launch.function, static_cast<int>(volume_of(launch.block)),
                                        launch.shared_bytes)) *
      limit(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  DEMAND(volume_of(launch.grid) <= resident, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
         "the grid has {} blocks, but only {} can be resident", volume_of(launch.grid), resident);
  return {};
}

}  // namespace

std::optional<ShapeProblem> find_problem(const LaunchShape& launch) {
  const Function& function = launch.function;
  if (Problem problem = check_axes("grid", launch.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X))
    return problem;
  if (Problem problem = check_axes("block", launch.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X))
    return problem;
  const size_t threads = volume_of(launch.block);
  const size_t declared = function.signature().max_group_size;
  const size_t most = declared != 0 ? declared : limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  DEMAND(threads <= most, CUDA_ERROR_INVALID_VALUE,
         "the block has {} threads, but {} takes at most {}", threads, function.describe(), most);
  DEMAND(threads <= static_cast<size_t>(function.get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
         CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "{} threads of {} need too many registers", threads,
         function.describe());
  const device_code::Extents& required = function.signature().required_group_size;
  DEMAND(!function.signature().requires_group_size() ||
             std::ranges::equal(launch.block, required) || threads == 1,
         CUDA_ERROR_INVALID_VALUE, "the block is {}, but {} requires {} x {} x {}",
         text_of(launch.block), function.describe(), required[0], required[1], required[2]);
  if (Problem problem = check_cooperation(launch)) return problem;
  const unsigned most_shared = function.get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  DEMAND(launch.shared_bytes <= most_shared, CUDA_ERROR_INVALID_VALUE,
         "sharedMemBytes is {}, but {} allows {}", launch.shared_bytes, function.describe(),
         most_shared);
  return check_cluster(launch);
}

#undef DEMAND

}  // namespace gpumock::cuda
