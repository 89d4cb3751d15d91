// The .version, .target and .address_size directives that start a PTX module.
#pragma once

#include "device_code/cuda/architecture.hpp"
#include "device_code/cuda/ptx/lexer.hpp"

namespace gpumock::device_code::cuda::ptx {

struct Header {
  unsigned version = 0;  // 10 * major + minor
  Architecture architecture;
  bool is_debug = false;
};

Header read_header(Lexer& lexer, const Target& target);

}  // namespace gpumock::device_code::cuda::ptx
