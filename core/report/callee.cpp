#include "core/report/callee.hpp"

#include <algorithm>

namespace gpumock::core {

std::string ApiNames::code_name(Code code) const {
  const auto found = std::ranges::find(codes, code, &NamedCode::code);
  return found == codes.end() ? std::to_string(code) : std::string(found->name);
}

}  // namespace gpumock::core
