#include "mock_cuda/driver/api/launch.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/device_runs.hpp"
#include "mock_cuda/driver/objects/event.hpp"
#include "mock_cuda/driver/objects/launch_shape.hpp"
#include "mock_cuda/driver/objects/library.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::Dimensions;

Dimensions cluster_of(const KernelDetails& launch) {
  const auto asked = launch.attributes.get(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim;
  const Dimensions cluster{asked.x, asked.y, asked.z};
  return cluster == Dimensions{} ? required_cluster_of(*launch.function) : cluster;
}

Result<> check_geometry(const KernelDetails& launch) {
  auto problem = find_problem({*launch.function, launch.grid, launch.block, cluster_of(launch),
                               launch.shared_bytes, launch.attributes.is_cooperative()});
  if (!problem) return {};
  return core::reject(core::Rule::invalid_call, problem->code, std::move(problem->message));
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
  // That of a library's call has no function. One whose module is gone is reported at the launch.
  if (details.function && details.function->is_live()) {
    TRY(check_geometry(details));
    for (core::Command& command : work.commands) {
      auto* launch = std::get_if<core::Launch>(&command.action);
      if (!launch) continue;
      launch->variables.clear();
      bind_code(*launch, *details.function, cluster_of(details), attributes.is_cooperative());
    }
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
