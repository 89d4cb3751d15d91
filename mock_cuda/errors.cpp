#include "mock_cuda/errors.hpp"

#include <algorithm>

#include "mock_cuda/entry_points.hpp"

namespace gpumock::cuda {
namespace {

struct ResultText {
  int code;
  const char* name;
  const char* description;
};

#define RESULT(name, description) {name, #name, description},
constexpr ResultText result_texts[] = {
#include "mock_cuda/errors.def"
};
#undef RESULT

Result<> give_text(CUresult code, const char* ResultText::*text, const char** output) {
  const auto* found = std::ranges::find(result_texts, number(code), &ResultText::code);
  const bool is_known = found != std::end(result_texts);
  TRY(give(output, is_known ? found->*text : nullptr));
  return is_known ? Result<>{} : Failure{CUDA_ERROR_INVALID_VALUE};
}

}  // namespace

std::span<const core::NamedCode> result_codes() {
#define RESULT(name, description) {#name, name},
  static constexpr core::NamedCode codes[] = {
#include "mock_cuda/errors.def"
  };
#undef RESULT
  return codes;
}

Result<> get_error_name(CUresult code, const char** name) {
  return give_text(code, &ResultText::name, name);
}

Result<> get_error_string(CUresult code, const char** description) {
  return give_text(code, &ResultText::description, description);
}

}  // namespace gpumock::cuda
