#include "mock_cuda/cublas/objects/handle.hpp"

#include <algorithm>
#include <cstring>

#include "core/ledger/handles.hpp"
#include "core/os/memory_limits.hpp"
#include "core/report/current_call.hpp"
#include "mock_cuda/cublas/objects/driver.hpp"

namespace gpumock::cublas {
namespace {

core::RunResult run_batch(DeviceMemory memory, const Operand& workspace, const Routine& routine,
                          Index batch) {
  bool goes_on = memory.check(workspace).ok();
  for (Index member = 0; goes_on && member < batch; ++member) {
    memory.select(member);
    goes_on = routine(memory).ok();
  }
  return std::move(memory.result);
}

Result<> launch(const Destination& where, std::vector<cuda::LibraryKernel::Pointer> pointers,
                Routine routine, Index batch) {
  TRY(enter_context());
  const Operand& workspace = where.workspace;
  if (workspace.rows() > 0) pointers.push_back({workspace.name, workspace.pointer.address});
  auto run = [workspace, routine = std::move(routine), batch](const core::Launch& running,
                                                              const cuda::Reach& reach) {
    try {
      return run_batch({running, reach}, workspace, routine, batch);
    } catch (const std::bad_alloc&) {
      return core::RunResult{
          .mishaps = {{core::Rule::kernel_not_run,
                       fmt::format("the host has too little memory to run {}, which copies its "
                                   "operands as doubles{}",
                                   running.kernel, core::describe_memory_limits())}},
          .has_failed = true};
    }
  };
  return gpumock_cuda_for_libraries.launch(
      {core::current_call()->callee().name, std::move(pointers), std::move(run), where.handle,
       where.device},
      where.stream);
}

}  // namespace

void Destination::set_workspace(const void* address, std::size_t size) {
  const auto bytes = static_cast<Index>(std::min<std::size_t>(address ? size : 0, INT64_MAX));
  workspace = vector(workspace.name, Pointer(address).as(CUDA_R_8U), bytes);
}

Result<> submit(const Destination& where, const std::vector<Operand>& operands, Routine routine,
                Index batch) {
  std::vector<cuda::LibraryKernel::Pointer> pointers;
  for (const Operand& operand : operands) {
    if (!operand.on_host) pointers.push_back({operand.name, operand.pointer.address});
  }
  if (pointers.empty()) {
    DeviceMemory host;
    TRY(routine(host));
  } else {
    cudaStream_t stream = where.stream;
    TRY(failing_with(CUBLAS_STATUS_EXECUTION_FAILED,
                     launch(where, std::move(pointers), std::move(routine), batch)));
    if (std::ranges::none_of(operands, &Operand::is_result)) return {};
    TRY(failing_with(CUBLAS_STATUS_INTERNAL_ERROR, driver(&Driver::cuStreamSynchronize, stream)));
  }
  for (const Operand& operand : operands) {
    if (operand.is_result)
      std::memcpy(const_cast<void*>(operand.pointer.address), operand.on_host->data(),
                  operand.on_host->size());
  }
  return {};
}

Result<Operand> scalars(const char* name, Pointer pointer, bool on_device, Index count) {
  REQUIRE_VALUE(pointer.address, "{} is null", name);
  Operand operand = vector(name, pointer, count);
  if (on_device) return operand;
  REQUIRE_VALUE(
      !core::bytes_behind_device_address(reinterpret_cast<std::uintptr_t>(pointer.address)),
      "{} is in device memory, but the pointer mode says that it is on the host", name);
  const auto bytes = TRY(given_array(static_cast<const std::byte*>(pointer.address),
                                     count * find_element_type(pointer.type)->size(), name));
  operand.on_host = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  return operand;
}

Result<Operand> Blas::result(const char* name, Pointer pointer, Index count) const {
  Operand operand = TRY(scalar(name, pointer, count));
  operand.is_result = operand.on_host != nullptr;
  return operand;
}

Result<Blas&> lookup_blas(cublasHandle_t handle) {
  return static_cast<Blas&>(
      TRY(core::lookup(handle, Blas::kind, CUBLAS_STATUS_NOT_INITIALIZED, Blas::role)));
}

Result<> check_lt_handle(cublasLtHandle_t handle) {
  const core::HandleSlot* slot = core::find_handle(handle);
  const bool is_blas = slot && slot->identity().kind == &Blas::kind;
  TRY(core::lookup(handle, is_blas ? Blas::kind : Lt::kind, CUBLAS_STATUS_NOT_INITIALIZED,
                   Lt::role));
  return {};
}

}  // namespace gpumock::cublas
