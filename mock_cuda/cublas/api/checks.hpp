// The checks that many routines share. An enum arrives as an int, since it may have any value.
#pragma once

#include <initializer_list>

#include "mock_cuda/cublas/compute/operand.hpp"

namespace gpumock::cublas {

struct Size {
  const char* name;
  Index value;
};

Result<> check_sizes(std::initializer_list<Size> sizes,
                     core::Code code = CUBLAS_STATUS_INVALID_VALUE);
Result<> check_increments(std::initializer_list<Size> increments);
Result<> check_operation(const char* name, int operation);
Result<> check_fill_mode(int uplo);
Result<> check_triangle(int uplo, int trans, int diag);
Result<Side> check_side(int side);

// Each checks the leading dimension. The first makes op(A), which is `rows` by `columns`.
Result<Operand> checked_matrix(const char* name, Pointer pointer, Index rows, Index columns,
                               Index leading, int operation = CUBLAS_OP_N);
Result<Operand> checked_band(const char* name, Pointer pointer, const Band& band, Index leading);

// The types of a call must be one of the `rows`.
using Types = std::initializer_list<int>;
Result<> check_types(Types given, std::initializer_list<Types> rows);
// Checks the types of a general product, and returns that of its alpha and beta.
Result<int> check_product_types(int compute, int a, int b, int c);

}  // namespace gpumock::cublas
