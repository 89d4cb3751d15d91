#include "mock_cuda/driver/faults.hpp"

#include "core/report/suppression.hpp"

namespace gpumock::cuda {
namespace {

struct FaultRule {
  std::string_view pattern;
  CUresult code;
};

// The first that matches counts. A call that enqueues or waits may report an earlier launch's
// failure.
constexpr FaultRule fault_rules[] = {
    {"^cuInit$", CUDA_ERROR_NO_DEVICE},
    {"Get", CUDA_SUCCESS},
    {"^cuLaunchHostFunc", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuLaunch", CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES},
    {"Alloc", CUDA_ERROR_OUT_OF_MEMORY},
    {"Create", CUDA_ERROR_OUT_OF_MEMORY},
    {"Load$", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuModuleLoad", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuLibraryLoad", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuLinkAdd", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuLinkComplete", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuDevicePrimaryCtxRetain", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuMemHostRegister", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuStreamBeginCapture", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuGraphAdd", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuGraphClone", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuGraphInstantiate", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuGraphUpload", CUDA_ERROR_OUT_OF_MEMORY},
    {"^cuGraphLaunch", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuMemcpy", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuMemset", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuMemPrefetch", CUDA_ERROR_LAUNCH_FAILED},
    {"Synchronize", CUDA_ERROR_LAUNCH_FAILED},
    {"Query$", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuEventRecord", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuCtx*Event$", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuStreamWait", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuStreamWrite", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuStreamBatchMemOp", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuStreamAddCallback", CUDA_ERROR_LAUNCH_FAILED},
    {"^cuStreamAttachMem", CUDA_ERROR_LAUNCH_FAILED},
};

}  // namespace

core::Code fault_code(const core::EntryPoint& entry) {
  if (entry.coverage != core::Coverage::modelled) return CUDA_SUCCESS;
  for (const FaultRule& rule : fault_rules) {
    if (core::matches_pattern(rule.pattern, entry.name)) return rule.code;
  }
  return CUDA_SUCCESS;
}

}  // namespace gpumock::cuda
