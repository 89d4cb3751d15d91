// The .version, .target and .address_size directives that start a PTX module.
#pragma once

#include "mock_cuda/images/architecture.hpp"
#include "mock_cuda/images/ptx/lexer.hpp"

namespace gpumock::cuda::images::ptx {

struct Header {
  unsigned version = 0;  // 10 * major + minor
  Architecture architecture;
  bool is_debug = false;
};

Header read_header(Lexer& lexer, const Target& target);

}  // namespace gpumock::cuda::images::ptx
