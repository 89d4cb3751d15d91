#include "layer/cuda/call.hpp"

#include <algorithm>

#include "core/os/guarded_access.hpp"
#include "layer/cuda/captures.hpp"
#include "layer/cuda/kernels.hpp"
#include "layer/host_sides.hpp"

namespace gpumock::layer::cuda {
namespace {

bool is_default_stream(const void* handle) {
  return !handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

// From these on, a context has failed, and so does every call.
bool is_lasting_failure(Code code) {
  return code >= CUDA_ERROR_ILLEGAL_ADDRESS && code <= CUDA_ERROR_LAUNCH_FAILED &&
         code != CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

}  // namespace

Result<> Call::take_handle(const HandleType& type, const void* handle) {
  const bool is_first = !std::exchange(has_taken_handle_, true);
  if (is_default_stream(handle)) return {};
  const Object* known = core::find_real_handle(handle);
  if (!known) {
    if (!type.is_always_seen || core::is_readable(handle, 1)) return {};
    return reject_garbage(handle, type, type.invalid, type.role);
  }
  if (!is_a(*known, type)) {
    const bool is_surely_other = type.is_always_seen && known->references() > 0 &&
                                 !known->is_driver_owned() && caller() != core::Caller::vendor;
    return is_surely_other ? reject_kind(*known, type, type.invalid, type.role) : Result<>{};
  }
  if (known->is_live() || (!type.is_always_seen && caller() != core::Caller::program)) return {};
  if (is_first && route_.entry->purpose == core::Purpose::releases)
    return core::require_reference(*known, type.invalid, type.role);
  return core::reject_use_of(*known, type.invalid, type.role);
}

// NVIDIA's runtime tries calls that it expects to fail.
void Call::report_failure(Code code) const {
  const bool is_bad_argument =
      code == CUDA_ERROR_INVALID_VALUE || code == CUDA_ERROR_INVALID_HANDLE;
  const bool is_bad_state = code == CUDA_ERROR_INVALID_CONTEXT ||
                            code == CUDA_ERROR_INVALID_DEVICE || code == CUDA_ERROR_ILLEGAL_STATE ||
                            code == CUDA_ERROR_NOT_INITIALIZED;
  if (!is_bad_argument && !is_bad_state && code != CUDA_ERROR_CONTEXT_IS_DESTROYED) return;
  const core::Caller who = caller();
  if (who == core::Caller::program && code == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    core::reject(Rule::use_after_release, code, "the call's context was destroyed");
  } else if (who == core::Caller::program ||
             (who == core::Caller::runtime && is_bad_argument && route_.entry->fault_code != 0)) {
    report_refusal(code);
  }
}

Result<> Call::forward() {
  const Result<> answer = relay_();
  if (core::is_recording) core::set_recorded_caller(caller());
  if (!answer.ok()) {
    const Code code = answer.failure().code;
    if (!report_broken_captures(code) && !explains_failure) report_failure(code);
  } else if (output_ && *output_) {
    // It may be one that the driver owns, at a dead one's address.
    forget_kernel(*output_);
    if (const Object* known = core::find_real_handle(*output_); known && !known->is_live())
      core::forget_real_handle(*output_);
  }
  return answer;
}

bool Call::forward_release(Result<>& answer) {
  answer = forward();
  const Code code = answer.failure().code;
  return answer.ok() || code == CUDA_ERROR_DEINITIALIZED || is_lasting_failure(code);
}

CUstream Call::plain_handle(CUstream handle) const {
  return handle ? handle : route_.is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

Ref<Stream> Call::stream(CUstream handle) const {
  if (!is_default_stream(handle)) return find_live<Stream>(handle, stream_type);
  Context* context = current_context();
  return context ? &context->default_stream(plain_handle(handle) == CU_STREAM_PER_THREAD) : nullptr;
}

Submission::Submission(Call& call, CUstream handle)
    : call_(call),
      handle_(call.plain_handle(handle)),
      is_captured_(is_capturing(handle_)),
      stream_(call.stream(handle)) {}

Result<Ref<Task>> Submission::forward(Command&& command, std::span<const Ref<Task>> waits_for) {
  TRY(call_.forward());
  if (is_captured_) {
    if (!command.also_uses.empty() || command.destination || !command.kernel.empty())
      note_captured_node(handle_);
    return Ref<Task>();
  }
  count_usage(command);
  // Another thread may have ended these meanwhile.
  const auto is_gone = [](const Ref<Object>& object) { return object && !object->is_live(); };
  const bool has_lost_memory = std::ranges::any_of(command.also_uses, is_gone) ||
                               (command.source && is_gone(command.source->owner)) ||
                               (command.destination && is_gone(command.destination->owner));
  if (stream_ && stream_->is_live())
    return stream_->enqueue(has_lost_memory ? Command{} : std::move(command), waits_for);
  distrust_all_host_memory();
  assume_all_finished();
  return Ref<Task>();
}

Result<> Submission::forward_opaque() {
  stream_ = nullptr;
  // Before the device can change a source.
  distrust_all_host_memory();
  TRY(forward({}));
  return {};
}

}  // namespace gpumock::layer::cuda
