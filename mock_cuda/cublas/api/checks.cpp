#include "mock_cuda/cublas/api/checks.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace gpumock::cublas {
namespace {

// The type that sums are kept in. Programs from before CUDA 11 pass that type itself.
int precision_of(int compute) {
  switch (compute) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return CUDA_R_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return CUDA_R_64F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUDA_R_32I;
    default:
      return -1;
  }
}

struct ProductTypes {
  int precision, factors, result, scale;
};

constexpr ProductTypes product_types[] = {{CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
                                          {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
                                          {CUDA_R_32F, CUDA_C_8I, CUDA_C_32F, CUDA_C_32F},
                                          {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
                                          {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
                                          {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
                                          {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I}};

}  // namespace

Result<> check_sizes(std::initializer_list<Size> sizes, core::Code code) {
  for (const auto& [name, value] : sizes) REQUIRE(value >= 0, code, "{} is {}", name, value);
  return {};
}

Result<> check_increments(std::initializer_list<Size> increments) {
  for (const auto& [name, value] : increments) REQUIRE_VALUE(value != 0, "{} is 0", name);
  return {};
}

Result<> check_operation(const char* name, int operation) {
  REQUIRE_VALUE(operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C,
                "{} is {}, but must be CUBLAS_OP_N, _T or _C", name, operation);
  return {};
}

Result<> check_fill_mode(int uplo) {
  REQUIRE_VALUE(uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER,
                "uplo is {}, but must be CUBLAS_FILL_MODE_LOWER or _UPPER", uplo);
  return {};
}

Result<> check_triangle(int uplo, int trans, int diag) {
  TRY(check_fill_mode(uplo));
  REQUIRE_VALUE(diag == CUBLAS_DIAG_NON_UNIT || diag == CUBLAS_DIAG_UNIT, "diag is {}", diag);
  return check_operation("trans", trans);
}

Result<Side> check_side(int side) {
  REQUIRE_VALUE(side == CUBLAS_SIDE_LEFT || side == CUBLAS_SIDE_RIGHT, "side is {}", side);
  return side == CUBLAS_SIDE_LEFT ? Side::left : Side::right;
}

Result<Operand> checked_matrix(const char* name, Pointer pointer, Index rows, Index columns,
                               Index leading, int operation) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  REQUIRE_VALUE(leading >= std::max<Index>(1, rows),
                "the leading dimension of {} is {}, but must be at least {}", name, leading,
                std::max<Index>(1, rows));
  return matrix(name, pointer, rows, columns, leading).under(operation);
}

Result<Operand> checked_band(const char* name, Pointer pointer, const Band& band, Index leading) {
  REQUIRE_VALUE(leading > 0 && leading - band.below > band.above,
                "the leading dimension of {} is {}, but its band has {} diagonals below the main "
                "one and {} above",
                name, leading, band.below, band.above);
  return band_matrix(name, pointer, band, leading);
}

Result<> check_types(Types given, std::initializer_list<Types> rows) {
  if (std::ranges::any_of(rows, [&](Types row) { return std::ranges::equal(row, given); }))
    return {};
  std::vector<std::string> names;
  for (const int type : given) names.push_back(type_name(type));
  return core::reject(
      core::Rule::invalid_call, CUBLAS_STATUS_NOT_SUPPORTED,
      fmt::format("this routine does not take the types {} together", core::join(names, ", ")));
}

Result<int> check_product_types(int compute, int a, int b, int c) {
  const auto* found = std::ranges::find_if(product_types, [&](const ProductTypes& row) {
    return row.precision == precision_of(compute) && row.factors == a && row.factors == b &&
           row.result == c;
  });
  REQUIRE_SUPPORT(found != std::end(product_types),
                  "compute type {} does not multiply {} by {} into {}", compute, type_name(a),
                  type_name(b), type_name(c));
  return found->scale;
}

}  // namespace gpumock::cublas
