// The names and descriptions of an API's result codes.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/calls/entry_point.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

struct ResultText {
  Code code;
  const char* name;
  const char* description;
};

// The first row with that code, or else `unknown`.
const ResultText& text_of(std::span<const ResultText> texts, Code code, const ResultText& unknown);

// The text of an unknown code is given too, but then the call fails, with no finding.
Result<> give_result_text(std::span<const ResultText> texts, Code code, const ResultText& unknown,
                          const char* ResultText::*text, const char** output);

template <std::size_t Count>
constexpr std::array<NamedCode, Count> named_codes(const ResultText (&texts)[Count]) {
  std::array<NamedCode, Count> named{};
  for (std::size_t i = 0; i < Count; ++i) named[i] = {texts[i].name, texts[i].code};
  return named;
}

}  // namespace gpumock::cuda_hip
