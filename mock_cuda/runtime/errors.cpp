#include "mock_cuda/runtime/errors.hpp"

#include "core/sim/unread_errors.hpp"
#include "cuda_hip/result_texts.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {
namespace {

using cuda_hip::ResultText;

constexpr ResultText runtime_texts[] = {
#include "mock_cuda/runtime/errors.def"
};

const ResultText& text_for(const cudaError_t& code) {
  static constexpr ResultText unknown{0, "unrecognized error code", "unrecognized error code"};
  return text_of(runtime_texts, number(code), unknown);
}

Result<> as_result(cudaError_t last_error) {
  if (last_error == cudaSuccess) return {};
  core::note_last_error_read();
  return Failure{last_error};
}

}  // namespace

std::span<const core::NamedCode> result_codes() {
  static constexpr auto codes = named_codes(runtime_texts);
  return codes;
}

void note_result(core::Code code) {
  if (code == cudaSuccess || code == cudaErrorNotReady) return;
  this_thread().last_error = static_cast<cudaError_t>(code);
}

Result<const char*> get_error_name(cudaError_t code) { return text_for(code).name; }

Result<const char*> get_error_string(cudaError_t code) { return text_for(code).description; }

Result<> get_last_error() {
  return as_result(std::exchange(this_thread().last_error, cudaSuccess));
}

Result<> peek_at_last_error() { return as_result(this_thread().last_error); }

}  // namespace gpumock::cudart
