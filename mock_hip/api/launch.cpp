// Kernel launches, by hipFunction_t or by the host's address of a registered kernel.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/occupancy.hpp"
#include "mock_hip/api/registration.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/event.hpp"

namespace gpumock::hip {
namespace {

using cuda_hip::Dimensions;

struct LaunchRequest {
  hipKernelNodeParams parameters;
  core::Geometry geometry;
  size_t shared_bytes = 0;
  bool is_cooperative = false;
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
};

Dimensions dimensions_of(dim3 sizes) { return {sizes.x, sizes.y, sizes.z}; }

LaunchRequest launch_request(const void* function, dim3 grid, dim3 block, size_t shared_bytes,
                             void** arguments, void** extra) {
  return {{block, extra, const_cast<void*>(function), grid, arguments,
           static_cast<unsigned>(shared_bytes)},
          cuda_hip::geometry_of_grid(dimensions_of(grid), dimensions_of(block)),
          shared_bytes};
}

Result<> check_launch(const Function& function, const LaunchRequest& request) {
  const Dimensions grid = dimensions_of(request.parameters.gridDim);
  const Dimensions block = dimensions_of(request.parameters.blockDim);
  for (const size_t items : request.geometry.global_size) {
    REQUIRE(items > 0 && items <= UINT32_MAX, hipErrorInvalidConfiguration,
            "the grid is {} and the block {}, but each axis must have from 1 to 2^32 - 1 threads",
            cuda_hip::text_of(grid), cuda_hip::text_of(block));
  }
  REQUIRE_VALID(request.shared_bytes <= function.max_dynamic_shared_bytes(),
                "sharedMemBytes is {}, but {} allows {}", request.shared_bytes, function.describe(),
                function.max_dynamic_shared_bytes());
  const size_t threads = cuda_hip::volume_of(block);
  const bool suits_device = threads <= limit(hipDeviceAttributeMaxThreadsPerBlock);
  REQUIRE(threads <= function.max_threads(),
          suits_device ? hipErrorLaunchFailure : hipErrorInvalidValue,
          "the block has {} threads, but {} takes at most {}", threads, function.describe(),
          function.max_threads());
  if (!request.is_cooperative) return {};
  REQUIRE(limit(hipDeviceAttributeCooperativeLaunch) != 0, hipErrorLaunchFailure,
          "this device has no cooperative launches");
  const size_t resident = active_blocks(function, threads, request.shared_bytes) *
                          limit(hipDeviceAttributeMultiprocessorCount);
  REQUIRE(cuda_hip::volume_of(grid) <= resident, hipErrorCooperativeLaunchTooLarge,
          "the grid has {} blocks, but only {} can be resident", cuda_hip::volume_of(grid),
          resident);
  return {};
}

Result<> read_extra(const Function& function, void** extra, cuda_hip::PackedArguments& packed) {
  constexpr size_t items = 5;
  TRY(given_array(extra, items, "extra"));
  REQUIRE_VALID(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
                    extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END,
                "extra must be HIP_LAUNCH_PARAM_BUFFER_POINTER, the buffer, "
                "HIP_LAUNCH_PARAM_BUFFER_SIZE, its size and HIP_LAUNCH_PARAM_END, in that order");
  const auto size = TRY(given_as<size_t>(extra[3], "the size in extra"));
  // HIP ignores the size and reads past the buffer's end, which the fake cannot imitate.
  REQUIRE_VALID(size >= packed.bytes.size(), "extra has {} bytes, but {} takes {}", size,
                function.describe(), packed.bytes.size());
  std::ranges::copy(TRY(given_array(static_cast<const std::byte*>(extra[1]), packed.bytes.size(),
                                    "the buffer in extra")),
                    packed.bytes.begin());
  return {};
}

Result<core::Work> kernel_work(Function& function, const LaunchRequest& request, bool for_graph) {
  const hipKernelNodeParams& p = request.parameters;
  const auto& signature = function.signature();
  REQUIRE_VALID(!p.kernelParams || !p.extra, "kernelParams and extra are both given");
  TRY(check_launch(function, request));
  KernelDetails details{p, std::make_shared<cuda_hip::PackedArguments>(signature)};
  cuda_hip::PackedArguments& packed = *details.arguments;
  TRY(p.extra ? read_extra(function, p.extra, packed)
              : packed.read_list(signature, p.kernelParams));
  details.parameters.kernelParams = packed.pointers.data();
  details.parameters.extra = nullptr;

  core::Launch launch{.kernel = signature.name,
                      .geometry = request.geometry,
                      .source_name = function.source_name(),
                      .shared_bytes = request.shared_bytes};
  TRY(function.module().bind(launch, function, request.is_cooperative));
  core::Command command =
      cuda_hip::launch_command(driver, std::move(launch), signature, packed, for_graph);
  // Only now, since freed memory in an argument is an error if no code can show that it is unused.
  if (auto* made = std::get_if<core::Launch>(&command.action); made && !made->code)
    made->code = function.module().refusal();
  command.also_uses = {&function};
  return core::make_work(core::WorkType::kernel, std::move(command), std::move(details));
}

Result<Event*> optional_event(hipEvent_t handle, const Role& role, const Stream& stream) {
  if (!handle) return static_cast<Event*>(nullptr);
  Event& event = TRY(use_event(handle, role));
  TRY(event.check_record_on(stream));
  return &event;
}

Result<> submit_launch(Stream& stream, Function& function, const LaunchRequest& request) {
  TRY(require_same_device(function, function.device(), stream, stream.device(),
                          hipErrorInvalidDevice));
  Event* start = TRY(optional_event(request.start, "startEvent", stream));
  Event* stop = TRY(optional_event(request.stop, "stopEvent", stream));
  core::Work work = TRY(kernel_work(function, request, stream.capture() != nullptr));
  if (start) start->record_on(stream);
  stream.add(std::move(work));
  if (stop) stop->record_on(stream);
  return {};
}

Result<> launch_by_handle(hipStream_t handle, const LaunchRequest& request) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record, hipErrorInvalidValue));
  const auto function = static_cast<hipFunction_t>(request.parameters.func);
  return submit_launch(stream, TRY(lookup<Function>(function)), request);
}

Result<> launch_by_address(hipStream_t handle, const LaunchRequest& request) {
  const Ref<Stream> stream = &TRY(use_stream(handle, StreamUse::record));
  Function& function = TRY(registered_function(request.parameters.func, stream->device()));
  TRY(core::require_live(*stream, Stream::invalid, Stream::role));
  return submit_launch(*stream, function, request);
}

Result<> check_launch_flags(unsigned flags) {
  if (flags == 0) return {};
  return core::unsupported(hipErrorNotSupported, "hipExtAnyOrderLaunch");
}

}  // namespace

Result<core::Work> kernel_node_work(const hipKernelNodeParams& p) {
  REQUIRE_VALID(p.func, "func is null");
  Function& function =
      TRY(is_registered_function(p.func) ? registered_function(p.func, current_device())
                                         : lookup<Function>(static_cast<hipFunction_t>(p.func),
                                                            "func", hipErrorInvalidDeviceFunction));
  return kernel_work(
      function,
      launch_request(p.func, p.gridDim, p.blockDim, p.sharedMemBytes, p.kernelParams, p.extra),
      /*for_graph=*/true);
}

Result<> module_launch_kernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, hipStream_t stream, void** arguments,
                              void** extra) {
  return launch_by_handle(
      stream, launch_request(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                             shared_bytes, arguments, extra));
}

Result<> module_launch_cooperative_kernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                          unsigned grid_z, unsigned block_x, unsigned block_y,
                                          unsigned block_z, unsigned shared_bytes,
                                          hipStream_t stream, void** arguments) {
  LaunchRequest request =
      launch_request(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
                     arguments, nullptr);
  request.is_cooperative = true;
  return launch_by_handle(stream, request);
}

// It counts the grid in threads, and the last block on each axis may be a partial one.
Result<> ext_module_launch_kernel(hipFunction_t function, unsigned items_x, unsigned items_y,
                                  unsigned items_z, unsigned block_x, unsigned block_y,
                                  unsigned block_z, size_t shared_bytes, hipStream_t stream,
                                  void** arguments, void** extra, hipEvent_t start, hipEvent_t stop,
                                  unsigned flags) {
  TRY(check_launch_flags(flags));
  const dim3 block{std::min(block_x, items_x), std::min(block_y, items_y),
                   std::min(block_z, items_z)};
  const auto blocks = [](unsigned items, unsigned size) {
    return size == 0 ? 0 : (items - 1) / size + 1;
  };
  const dim3 grid{blocks(items_x, block.x), blocks(items_y, block.y), blocks(items_z, block.z)};
  LaunchRequest request = launch_request(function, grid, block, shared_bytes, arguments, extra);
  if (cuda_hip::volume_of(dimensions_of(block)) != 0) {
    request.geometry = cuda_hip::geometry_of({items_x, items_y, items_z}, dimensions_of(block));
  }
  request.start = start;
  request.stop = stop;
  return launch_by_handle(stream, request);
}

Result<> hcc_module_launch_kernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                  unsigned block_x, unsigned block_y, unsigned block_z,
                                  size_t shared_bytes, hipStream_t stream, void** arguments,
                                  void** extra, hipEvent_t start, hipEvent_t stop) {
  return ext_module_launch_kernel(function, x, y, z, block_x, block_y, block_z, shared_bytes,
                                  stream, arguments, extra, start, stop, 0);
}

Result<> launch_kernel(const void* host_function, dim3 grid, dim3 block, void** arguments,
                       size_t shared_bytes, hipStream_t stream) {
  return launch_by_address(
      stream, launch_request(host_function, grid, block, shared_bytes, arguments, nullptr));
}

Result<> launch_cooperative_kernel(const void* host_function, dim3 grid, dim3 block,
                                   void** arguments, unsigned shared_bytes, hipStream_t stream) {
  LaunchRequest request =
      launch_request(host_function, grid, block, shared_bytes, arguments, nullptr);
  request.is_cooperative = true;
  return launch_by_address(stream, request);
}

Result<> ext_launch_kernel(const void* host_function, dim3 grid, dim3 block, void** arguments,
                           size_t shared_bytes, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, int flags) {
  TRY(check_launch_flags(flags));
  LaunchRequest request =
      launch_request(host_function, grid, block, shared_bytes, arguments, nullptr);
  request.start = start;
  request.stop = stop;
  return launch_by_address(stream, request);
}

}  // namespace gpumock::hip
