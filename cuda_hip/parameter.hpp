// A kernel's parameter, as its image describes it.
#pragma once

#include <cstddef>

namespace gpumock::core::stream_api {

struct Parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
  bool is_no_pointer = false;  // AMD's metadata says so; PTX cannot
};

}  // namespace gpumock::core::stream_api
