// The calls that give a result code's name or description.
#pragma once

#include <span>

#include "core/calls/result_texts.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

using core::ResultText;

// The text of an unknown code is given too, but then the call fails, with no finding.
Result<> give_result_text(std::span<const ResultText> texts, Code code, const ResultText& unknown,
                          const char* ResultText::*text, const char** output);

}  // namespace gpumock::cuda_hip
