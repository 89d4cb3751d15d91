#include "mock_cuda/driver/abi/for_libraries.hpp"

#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/api/launch.hpp"
#include "mock_cuda/driver/objects/memory.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

class LibraryCode : public core::KernelRunner {
 public:
  // The command keeps the context.
  LibraryCode(decltype(LibraryKernel::run) run, const Context& context)
      : run_(std::move(run)), context_(context) {}

  core::RunResult run(const core::Launch& launch) const override {
    return run_(launch, [this](const core::Allocation& memory) {
      return memory.is_reachable_from(context_);
    });
  }

 private:
  decltype(LibraryKernel::run) run_;
  const Context& context_;
};

// Returns false if the pointer is to freed memory, which a real library would not notice.
bool bind_library_pointer(core::Launch& launch, const LibraryKernel::Pointer& pointer,
                          bool for_graph) {
  const auto bytes = std::as_bytes(std::span(&pointer.address, 1));
  core::Argument& argument = launch.arguments.emplace_back(
      core::Argument{.bytes = {bytes.begin(), bytes.end()}, .is_memory = true, .is_value = true});
  cuda_hip::Memory* memory = cuda_hip::memory_around(driver, pointer.address);
  if (!memory || memory->offset_of(pointer.address) > memory->size()) return true;
  if (!cuda_hip::may_use(*memory, for_graph)) {
    core::report_stale_use(*memory, fmt::format("{} points into", pointer.name),
                           core::Severity::error);
    return false;
  }
  argument.memory = memory->place_of(pointer.address);
  argument.memory_size = memory->size() - argument.memory.offset;
  return true;
}

Result<> launch_library_kernel(LibraryKernel kernel, CUstream handle) {
  TRY(pass(Gate::ready));
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  Context& context = stream.context();
  if (kernel.handle && kernel.device != context.device().ordinal()) {
    return core::reject(
        Rule::wrong_context, CUDA_ERROR_INVALID_HANDLE,
        fmt::format("{} is of device {}, but {} is of device {}", kernel.handle->describe(),
                    kernel.device, stream.describe(), context.device().ordinal()),
        {kernel.handle});
  }
  core::Launch launch{.kernel = std::move(kernel.name),
                      .code = std::make_shared<LibraryCode>(std::move(kernel.run), context),
                      .context = &context};
  bool can_run = true;
  for (const LibraryKernel::Pointer& pointer : kernel.pointers)
    can_run = bind_library_pointer(launch, pointer, stream.capture() != nullptr) && can_run;
  stream.add(core::make_work(
      core::WorkType::kernel,
      can_run ? core::Command{std::move(launch), {&context}} : core::Command{},
      KernelDetails{.grid = {1, 1, 1}, .block = {1, 1, 1}, .attributes = stream.attributes}));
  return {};
}

Gpu describe_gpu(unsigned index) {
  Gpu gpu{uuid_of(index), pci_address_of(index),
          std::min(profile().total_memory, core::device_memory_left())};
  // It is not there if it is hidden, or before cuInit.
  if (const auto seen = std::ranges::find(devices(), index, &Device::index);
      seen != devices().end()) {
    gpu.free_memory = (*seen)->free_memory();
    gpu.has_context = (*seen)->active_contexts > 0;
  }
  return gpu;
}

}  // namespace
}  // namespace gpumock::cuda

constinit const gpumock::cuda::LibraryInterface gpumock_cuda_for_libraries{
    gpumock::cuda::launch_library_kernel, gpumock::cuda::check_unsafe_call, gpumock::cuda::profile,
    gpumock::cuda::describe_gpu};
