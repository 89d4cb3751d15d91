// The names that PTX ISA 9.0 predefines.
#pragma once

#include <string_view>

namespace gpumock::device_code::cuda::ptx {

// `name` is the part of an instruction before its first dot.
bool is_instruction(std::string_view name);

// A special register, WARP_SZ or the sink `_`.
bool is_predefined(std::string_view name);

}  // namespace gpumock::device_code::cuda::ptx
