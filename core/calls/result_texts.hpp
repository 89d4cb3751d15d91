// The names and descriptions of an API's result codes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "core/report/callee.hpp"

namespace gpumock::core {

struct ResultText {
  Code code;
  const char* name;
  const char* description;
};

// The first row with that code, or else `unknown`.
inline const ResultText& text_of(std::span<const ResultText> texts, Code code,
                                 const ResultText& unknown) {
  const auto found = std::ranges::find(texts, code, &ResultText::code);
  return found != texts.end() ? *found : unknown;
}

template <std::size_t Count>
constexpr std::array<NamedCode, Count> named_codes(const ResultText (&texts)[Count]) {
  std::array<NamedCode, Count> named{};
  for (std::size_t i = 0; i < Count; ++i) named[i] = {texts[i].name, texts[i].code};
  return named;
}

}  // namespace gpumock::core

// A row of a table of them, with its comma.
#define RESULT(name, description) {name, #name, description},
