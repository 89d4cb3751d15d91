// The names and descriptions of the codes, and each thread's last error.
#include "mock_hip/api/errors.hpp"

#include "core/sim/unread_errors.hpp"
#include "cuda_hip/result_texts.hpp"
#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

using cuda_hip::ResultText;

constexpr ResultText error_texts[] = {
#include "mock_hip/api/errors.def"
    // Other names for codes above, which a fault may use.
    RESULT(hipErrorMemoryAllocation, nullptr) RESULT(hipErrorInvalidResourceHandle, nullptr)};

constexpr const ResultText& unknown_error =
    *std::ranges::find(error_texts, hipErrorUnknown, &ResultText::code);

const ResultText& text_for(int code) { return core::text_of(error_texts, code, unknown_error); }

Result<> give_error_text(int code, const char* ResultText::*text, const char** output) {
  return cuda_hip::give_result_text(error_texts, code, unknown_error, text, output);
}

[[gnu::tls_model("initial-exec")]] thread_local core::Code last_result = hipSuccess;
// From HIP 7 on, only reading it clears it.
[[gnu::tls_model("initial-exec")]] thread_local core::Code last_error = hipSuccess;

Result<> as_outcome(core::Code code) {
  if (code == hipSuccess) return {};
  core::note_last_error_read();
  return Failure{code};
}

}  // namespace

std::span<const core::NamedCode> result_codes() {
  static constexpr auto codes = core::named_codes(error_texts);
  return codes;
}

std::span<const core::NamedCode> rtc_result_codes() {
#define RTC_RESULT(name) \
  { #name, name }
  static constexpr core::NamedCode codes[] = {
      RTC_RESULT(HIPRTC_SUCCESS),
      RTC_RESULT(HIPRTC_ERROR_OUT_OF_MEMORY),
      RTC_RESULT(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE),
      RTC_RESULT(HIPRTC_ERROR_INVALID_INPUT),
      RTC_RESULT(HIPRTC_ERROR_INVALID_PROGRAM),
      RTC_RESULT(HIPRTC_ERROR_INVALID_OPTION),
      RTC_RESULT(HIPRTC_ERROR_COMPILATION),
      RTC_RESULT(HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE),
      RTC_RESULT(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
      RTC_RESULT(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
      RTC_RESULT(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID),
      RTC_RESULT(HIPRTC_ERROR_INTERNAL_ERROR),
      RTC_RESULT(HIPRTC_ERROR_LINKING)};
#undef RTC_RESULT
  return codes;
}

void forget_errors() { last_result = last_error = hipSuccess; }

void note_result(core::Code code) {
  last_result = code;
  if (!is_hip_7() || (code != hipSuccess && code != hipErrorNotReady)) last_error = code;
}

Result<const char*> get_error_name(hipError_t code) { return text_for(number(code)).name; }

// HIP 5.2 has no descriptions.
Result<const char*> get_error_string(hipError_t code) {
  const ResultText& text = text_for(number(code));
  return is_hip_6() ? text.description : text.name;
}

Result<> drv_get_error_name(hipError_t code, const char** name) {
  return give_error_text(number(code), &ResultText::name, name);
}

Result<> drv_get_error_string(hipError_t code, const char** description) {
  return give_error_text(number(code), &ResultText::description, description);
}

Result<> get_last_error() { return as_outcome(std::exchange(last_error, hipSuccess)); }

Result<> ext_get_last_error() {
  return is_hip_7() ? as_outcome(std::exchange(last_result, hipSuccess)) : get_last_error();
}

Result<> peek_at_last_error() { return as_outcome(last_error); }

}  // namespace gpumock::hip
