// What a report knows of the function that the application called.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/support/result.hpp"

namespace gpumock::core {

// A callee and the stack that it was called from, interned as a small number.
using SiteId = std::uint32_t;
inline constexpr SiteId no_site = 0;

struct NamedCode {
  std::string_view name;
  Code code;
};

struct ApiNames {
  const char* api;  // also its section in a profile
  std::span<const NamedCode> codes;

  std::string code_name(Code code) const;
};

struct Callee {
  const char* name;
  const ApiNames* names = nullptr;  // null for code of the application's that made no call
  mutable SiteId site_without_stack = no_site;
};

}  // namespace gpumock::core
