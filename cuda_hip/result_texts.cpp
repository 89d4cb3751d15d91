#include "cuda_hip/result_texts.hpp"

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {

Result<> give_result_text(std::span<const ResultText> texts, Code code, const ResultText& unknown,
                          const char* ResultText::*text, const char** output) {
  const ResultText& found = text_of(texts, code, unknown);
  TRY(give(output, found.*text));
  return found.name && found.code == code ? Result<>{} : Failure{codes::invalid_value};
}

}  // namespace gpumock::cuda_hip
