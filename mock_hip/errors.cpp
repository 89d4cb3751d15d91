// The names and descriptions of the codes, and each thread's last error.
#include "mock_hip/errors.hpp"

#include "mock_hip/caller.hpp"
#include "mock_hip/entry_points.hpp"

namespace gpumock::hip {
namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* description;
};

#define RESULT(name, description) {name, #name, description},
constexpr ErrorText error_texts[] = {
#include "mock_hip/errors.def"
};
#undef RESULT

const ErrorText& text_for(int code) {
  const auto* found = std::ranges::find(error_texts, code, &ErrorText::code);
  return found != std::end(error_texts) ? *found : text_for(hipErrorUnknown);
}

Result<> give_error_text(int code, const char* ErrorText::*text, const char** output) {
  const ErrorText& found = text_for(code);
  TRY(give(output, found.*text));
  return found.code == code ? Result<>{} : Failure{hipErrorInvalidValue};
}

Result<> as_outcome(hipError_t code) { return code == hipSuccess ? Result<>{} : Failure{code}; }

}  // namespace

std::span<const core::NamedCode> result_codes() {
#define RESULT(name, description) {#name, name},
  static constexpr core::NamedCode codes[] = {
#include "mock_hip/errors.def"
      {"hipErrorMemoryAllocation", hipErrorMemoryAllocation},
      {"hipErrorInvalidResourceHandle", hipErrorInvalidResourceHandle}};
#undef RESULT
  return codes;
}

Result<const char*> get_error_name(hipError_t code) { return text_for(number(code)).name; }

// HIP 5.2 has no descriptions.
Result<const char*> get_error_string(hipError_t code) {
  const ErrorText& text = text_for(number(code));
  return Caller::is_hip_6() ? text.description : text.name;
}

Result<> drv_get_error_name(hipError_t code, const char** name) {
  return give_error_text(number(code), &ErrorText::name, name);
}

Result<> drv_get_error_string(hipError_t code, const char** description) {
  return give_error_text(number(code), &ErrorText::description, description);
}

Result<> get_last_error() { return as_outcome(Caller::take_last_error()); }

Result<> peek_at_last_error() { return as_outcome(Caller::peek_at_last_error()); }

}  // namespace gpumock::hip
