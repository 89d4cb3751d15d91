// From a layout descriptor to an operand.
#pragma once

#include "mock_cuda/cublas/compute/operand.hpp"

namespace gpumock::cublas {

struct Layout {
  Operand operand;  // stored by rows, it is a transposed one
  int batch = 1;
  bool is_by_rows = false;
};

Result<Layout> read_layout(const char* name, const void* descriptor, const void* elements);
// The input must be `rows` by `columns`, and come in the same kind of batch as the output.
Result<> check_shape(const Layout& input, Index rows, Index columns, const Layout& output);

}  // namespace gpumock::cublas
