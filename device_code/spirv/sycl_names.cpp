#include "device_code/spirv/sycl_names.hpp"

#include <string_view>

#include "core/support/text.hpp"

namespace gpumock::core::spirv {

std::string sycl_name_of(const std::string& kernel) {
  constexpr std::string_view preamble = "typeinfo name for ";
  const std::string text = kernel.starts_with("_ZTS") ? demangled(kernel.c_str()) : "";
  return text.starts_with(preamble) ? text.substr(preamble.size()) : "";
}

}  // namespace gpumock::core::spirv
