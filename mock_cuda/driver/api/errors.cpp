#include "mock_cuda/driver/api/errors.hpp"

#include "cuda_hip/result_texts.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::ResultText;

constexpr ResultText result_texts[] = {
#include "mock_cuda/driver/api/errors.def"
};

Result<> give_text(CUresult code, const char* ResultText::*text, const char** output) {
  return cuda_hip::give_result_text(result_texts, number(code), {}, text, output);
}

}  // namespace

std::span<const core::NamedCode> result_codes() {
  static constexpr auto codes = core::named_codes(result_texts);
  return codes;
}

Result<> get_error_name(CUresult code, const char** name) {
  return give_text(code, &ResultText::name, name);
}

Result<> get_error_string(CUresult code, const char** description) {
  return give_text(code, &ResultText::description, description);
}

}  // namespace gpumock::cuda
