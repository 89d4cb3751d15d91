#include "mock_cuda/runtime/errors.hpp"

#include "core/report/suppression.hpp"
#include "cuda_hip/result_texts.hpp"
#include "mock_cuda/runtime/entry_points.hpp"

namespace gpumock::cudart {
namespace {

using core::stream_api::ResultText;

#define RESULT(name, description) {name, #name, description},
constexpr ResultText runtime_texts[] = {
#include "mock_cuda/runtime/errors.def"
};
#undef RESULT

const ResultText& text_for(const cudaError_t& code) {
  static constexpr ResultText unknown{0, "unrecognized error code", "unrecognized error code"};
  return text_of(runtime_texts, number(code), unknown);
}

// The first pattern that matches counts. A call that enqueues or waits may report an earlier
// launch's failure.
constexpr core::NamedCode fault_patterns[] = {
    {"^cudaGetDeviceCount", cudaErrorNoDevice},
    {"Get", cudaSuccess},
    {"SetParams", cudaSuccess},
    {"^cudaLaunch*Kernel", cudaErrorLaunchOutOfResources},
    {"^cudaSetDevice$", cudaErrorMemoryAllocation},
    {"^cudaInitDevice", cudaErrorMemoryAllocation},
    {"^cudaMalloc", cudaErrorMemoryAllocation},
    {"^cudaHostAlloc", cudaErrorMemoryAllocation},
    {"^cudaHostRegister", cudaErrorMemoryAllocation},
    {"^cudaCreateChannelDesc", cudaSuccess},
    {"Create", cudaErrorMemoryAllocation},
    {"^cudaLibraryLoad", cudaErrorMemoryAllocation},
    {"BeginCapture", cudaErrorMemoryAllocation},
    {"^cudaGraphAdd", cudaErrorMemoryAllocation},
    {"^cudaGraphClone", cudaErrorMemoryAllocation},
    {"Instantiate", cudaErrorMemoryAllocation},
    {"Upload", cudaErrorMemoryAllocation},
    {"Launch", cudaErrorLaunchFailure},
    {"^cudaMemcpy", cudaErrorLaunchFailure},
    {"^cudaMemset", cudaErrorLaunchFailure},
    {"Prefetch", cudaErrorLaunchFailure},
    {"Synchronize", cudaErrorLaunchFailure},
    {"Query", cudaErrorLaunchFailure},
    {"^cudaEventRecord", cudaErrorLaunchFailure},
    {"^cudaStreamWait", cudaErrorLaunchFailure},
    {"AddCallback", cudaErrorLaunchFailure},
    {"AttachMem", cudaErrorLaunchFailure},
};

Result<> as_result(cudaError_t code) { return code == cudaSuccess ? Result<>{} : Failure{code}; }

}  // namespace

std::span<const core::NamedCode> result_codes() {
  static constexpr auto codes = named_codes(runtime_texts);
  return codes;
}

void note_result(core::Code code) {
  if (code == cudaSuccess || code == cudaErrorNotReady) return;
  this_thread().last_error = static_cast<cudaError_t>(code);
}

core::Code fault_code(const core::EntryPoint& entry) {
  const auto* found = std::ranges::find_if(fault_patterns, [&](const core::NamedCode& row) {
    return core::matches_pattern(row.name, entry.name);
  });
  const bool can_fail =
      entry.coverage == core::Coverage::modelled && found != std::end(fault_patterns);
  return can_fail ? found->code : 0;
}

Result<const char*> get_error_name(cudaError_t code) { return text_for(code).name; }

Result<const char*> get_error_string(cudaError_t code) { return text_for(code).description; }

Result<> get_last_error() {
  return as_result(std::exchange(this_thread().last_error, cudaSuccess));
}

Result<> peek_at_last_error() { return as_result(this_thread().last_error); }

}  // namespace gpumock::cudart
