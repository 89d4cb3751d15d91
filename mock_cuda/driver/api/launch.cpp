#include "mock_cuda/driver/api/launch.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/device_runs.hpp"
#include "mock_cuda/driver/objects/event.hpp"
#include "mock_cuda/driver/objects/library.hpp"
#include "mock_cuda/driver/objects/occupancy.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::Dimensions;
using cuda_hip::text_of;
using cuda_hip::volume_of;

constexpr size_t portable_cluster_size = 8;
constexpr size_t largest_cluster_size = 16;

Result<> check_axes(const char* what, const Dimensions& sizes, int first_limit) {
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned most = limit(first_limit + axis);
    REQUIRE_VALID(sizes[axis] > 0 && sizes[axis] <= most,
                  "the {} is {}, but dimension {} must be from 1 to {}", what, text_of(sizes), axis,
                  most);
  }
  return {};
}

Dimensions cluster_of(const KernelDetails& launch) {
  const auto asked = launch.attributes.get(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim;
  const Dimensions cluster{asked.x, asked.y, asked.z};
  return cluster == Dimensions{} ? required_cluster_of(*launch.function) : cluster;
}

Result<> check_cluster(const KernelDetails& launch) {
  const Function& function = *launch.function;
  const Dimensions fixed = required_cluster_of(function);
  const Dimensions cluster = cluster_of(launch);
  if (cluster == Dimensions{} && !function.signature().needs_cluster) return {};
  const size_t most = function.get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) != 0
                          ? largest_cluster_size
                          : portable_cluster_size;
  REQUIRE(volume_of(cluster) > 0 && volume_of(cluster) <= most, CUDA_ERROR_INVALID_CLUSTER_SIZE,
          "the cluster is {}, but must have from 1 to {} blocks", text_of(cluster), most);
  REQUIRE(fixed == Dimensions{} || cluster == fixed, CUDA_ERROR_INVALID_CLUSTER_SIZE,
          "the cluster is {}, but {} requires {}", text_of(cluster), function.describe(),
          text_of(fixed));
  for (size_t axis = 0; axis < 3; ++axis) {
    REQUIRE(launch.grid[axis] % cluster[axis] == 0, CUDA_ERROR_INVALID_CLUSTER_SIZE,
            "a cluster of {} does not divide a grid of {}", text_of(cluster), text_of(launch.grid));
  }
  return {};
}

Result<> check_cooperation(const KernelDetails& launch) {
  if (!launch.attributes.is_cooperative()) return {};
  const size_t resident =
      static_cast<size_t>(active_blocks(*launch.function, static_cast<int>(volume_of(launch.block)),
                                        launch.shared_bytes)) *
      limit(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  REQUIRE(volume_of(launch.grid) <= resident, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
          "the grid has {} blocks, but only {} can be resident", volume_of(launch.grid), resident);
  return {};
}

Result<> check_geometry(const KernelDetails& launch) {
  const Function& function = *launch.function;
  TRY(check_axes("grid", launch.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  TRY(check_axes("block", launch.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  const size_t threads = volume_of(launch.block);
  const size_t declared = function.signature().max_group_size;
  const size_t most = declared != 0 ? declared : limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  REQUIRE_VALID(threads <= most, "the block has {} threads, but {} takes at most {}", threads,
                function.describe(), most);
  REQUIRE(threads <= static_cast<size_t>(function.get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
          CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "{} threads of {} need too many registers", threads,
          function.describe());
  const device_code::Extents& required = function.signature().required_group_size;
  REQUIRE_VALID(!function.signature().requires_group_size() ||
                    std::ranges::equal(launch.block, required) || threads == 1,
                "the block is {}, but {} requires {} x {} x {}", text_of(launch.block),
                function.describe(), required[0], required[1], required[2]);
  TRY(check_cooperation(launch));
  const unsigned most_shared = function.get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  REQUIRE_VALID(launch.shared_bytes <= most_shared, "sharedMemBytes is {}, but {} allows {}",
                launch.shared_bytes, function.describe(), most_shared);
  return check_cluster(launch);
}

core::Work kernel_work(KernelDetails details, bool for_graph) {
  Function& function = *details.function;
  function.is_loaded = true;
  core::Launch launch{.geometry = cuda_hip::geometry_of_grid(details.grid, details.block),
                      .source_name = function.source_name(),
                      .shared_bytes = details.shared_bytes};
  bind_code(launch, function, cluster_of(details), details.attributes.is_cooperative());
  core::Command command = cuda_hip::launch_command(driver, std::move(launch), function.signature(),
                                                   *details.arguments, for_graph);
  command.also_uses = {&function};
  return core::make_work(core::WorkType::kernel, std::move(command), std::move(details));
}

// Returns the events that the launch is to record.
Result<std::vector<Event*>> read_attributes(const CUlaunchConfig& config, const Stream& stream,
                                            LaunchAttributes& attributes) {
  std::vector<Event*> events;
  for (const CUlaunchAttribute& attribute :
       TRY(given_array(config.attrs, config.numAttrs, "attrs"))) {
    const int id = number(attribute.id);
    const CUlaunchAttributeValue& value = attribute.value;
    switch (id) {
      case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
      case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
        // Both structs begin with the event.
        events.push_back(
            &TRY(lookup<Event>(value.programmaticEvent.event, "the attribute's event")));
        REQUIRE(!events.back()->is_timed(), CUDA_ERROR_NOT_SUPPORTED,
                "the attribute's event must be made with CU_EVENT_DISABLE_TIMING");
        continue;
      case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
        REQUIRE(stream.capture(), CUDA_ERROR_NOT_SUPPORTED, "attribute {} is only for a capture",
                id);
        break;
      case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
        TRY(require_between("clusterSchedulingPolicyPreference",
                            number(value.clusterSchedulingPolicyPreference), 0,
                            CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING));
        break;
      default:
        TRY(require_one_of(
            id,
            {CU_LAUNCH_ATTRIBUTE_IGNORE, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
             CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
             CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, CU_LAUNCH_ATTRIBUTE_PRIORITY,
             CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
             CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
             CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
             CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING}));
    }
    TRY(attributes.set(id, value));
  }
  return events;
}

}  // namespace

Result<> replace_attributes(core::Work& work, const LaunchAttributes& attributes) {
  KernelDetails details = std::any_cast<const KernelDetails&>(work.details);
  details.attributes = attributes;
  // That of a library's call has no function.
  if (details.function) {
    TRY(check_cooperation(details));
    TRY(check_cluster(details));
  }
  for (core::Command& command : work.commands) {
    auto* launch = std::get_if<core::Launch>(&command.action);
    if (!launch || !details.function) continue;
    launch->variables.clear();
    bind_code(*launch, *details.function, cluster_of(details), attributes.is_cooperative());
  }
  work.details = std::move(details);
  return {};
}

Result<core::Work> kernel_node_work(const CUDA_KERNEL_NODE_PARAMS_v3& p) {
  KernelDetails details{.grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
                        .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
                        .shared_bytes = p.sharedMemBytes};
  if (p.func || !p.kern) {
    details.function = &TRY(lookup<Function>(p.func));
  } else {
    const Kernel& kernel = TRY(lookup<Kernel>(p.kern));
    details.function = &TRY(function_of(kernel, TRY(context_or_current(p.ctx))));
    details.kernel = p.kern;
  }
  TRY(check_geometry(details));
  void** extra = details.function->signature().parameters.empty() ? nullptr : p.extra;
  details.arguments =
      TRY(pack_arguments(*details.function, p.kernelParams, extra, CUDA_ERROR_INVALID_VALUE));
  return kernel_work(std::move(details), /*for_graph=*/true);
}

Result<> launch_kernel_ex(const CUlaunchConfig* given_config, CUfunction handle, void** parameters,
                          void** extra) {
  const CUlaunchConfig& config = TRY(given(given_config, "config"));
  Stream& stream = TRY(use_stream(config.hStream, StreamUse::record));
  KernelDetails details{.function = &TRY(lookup_function_or_kernel(handle, stream.context())),
                        .grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                        .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                        .shared_bytes = config.sharedMemBytes,
                        .attributes = stream.attributes};
  TRY(pass(Gate::not_in_callback));
  TRY(require_same_context(*details.function, details.function->context(), stream,
                           CUDA_ERROR_INVALID_HANDLE));
  const auto events = TRY(read_attributes(config, stream, details.attributes));
  if (const Result<> fits = check_geometry(details); !fits.ok())
    return stream.spoil_capture(fits.failure());
  details.arguments =
      TRY(pack_arguments(*details.function, parameters, extra, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));

  const bool may_overlap =
      details.attributes.get(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
          .programmaticStreamSerializationAllowed != 0;
  constexpr core::EdgeData programmatic{.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                        .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  stream.add(kernel_work(std::move(details), stream.capture() != nullptr),
             may_overlap ? programmatic : core::EdgeData{});
  for (Event* event : events) stream.record(*event);
  return {};
}

Result<> launch_kernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                       CUstream stream, void** parameters, void** extra) {
  const CUlaunchConfig config{grid_x,  grid_y,  grid_z,       block_x,
                              block_y, block_z, shared_bytes, stream};
  return launch_kernel_ex(&config, function, parameters, extra);
}

Result<> launch_cooperative_kernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void** parameters) {
  CUlaunchAttribute cooperative{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}};
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x,      block_y,
                              block_z, shared_bytes, stream, &cooperative, 1};
  return launch_kernel_ex(&config, function, parameters, nullptr);
}

}  // namespace gpumock::cuda
