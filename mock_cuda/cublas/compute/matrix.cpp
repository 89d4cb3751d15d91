#include "mock_cuda/cublas/compute/matrix.hpp"

#include <cblas.h>

#include <climits>
#include <new>

#include "core/support/checked_math.hpp"

namespace gpumock::cublas {
namespace {

constexpr Number complex_one = 1;
constexpr Number complex_zero = 0;

int blas_size(std::int64_t size) {
  if (size > INT_MAX) throw std::bad_alloc();
  return static_cast<int>(size);
}

CBLAS_TRANSPOSE blas_operation(bool is_transposed) {
  return is_transposed ? CblasTrans : CblasNoTrans;
}

}  // namespace

Matrix::Matrix(const Band& band, bool is_complex, bool narrow)
    : band_(band), column_step_(band.rows), is_complex_(is_complex), is_narrow_(narrow) {
  if (narrow) {
    origin_ = band.above;
    column_step_ = std::int64_t{blas_size(band.below)} + blas_size(band.above);
  }
  const std::size_t elements =
      core::saturating_multiply(leading_dimension(), blas_size(band.columns));
  if (elements > parts_.max_size() / 2) throw std::bad_alloc();
  parts_.resize(elements * (is_complex ? 2 : 1));
}

int Matrix::leading_dimension() const {
  return std::max(1, blas_size(is_narrow_ ? column_step_ + 1 : column_step_));
}

Matrix Matrix::operator*(const Matrix& right) const {
  Matrix product({rows(), right.columns()}, is_complex_);
  const int m = blas_size(rows()), n = blas_size(right.columns()), k = blas_size(columns());
  if (m == 0 || n == 0 || k == 0) return product;
  const double* a = parts_.data();
  const double* b = right.parts_.data();
  double* c = product.parts_.data();
  const int lda = leading_dimension(), ldb = right.leading_dimension();
  const auto op_a = blas_operation(is_transposed_), op_b = blas_operation(right.is_transposed_);
  const int height = blas_size(band_.rows), width = blas_size(band_.columns);
  if (is_narrow_) {
    const int kl = blas_size(band_.below), ku = blas_size(band_.above);
    is_complex_ ? cblas_zgbmv(CblasColMajor, op_a, height, width, kl, ku, &complex_one, a, lda, b,
                              1, &complex_zero, c, 1)
                : cblas_dgbmv(CblasColMajor, op_a, height, width, kl, ku, 1, a, lda, b, 1, 0, c, 1);
  } else if (n == 1) {
    is_complex_ ? cblas_zgemv(CblasColMajor, op_a, height, width, &complex_one, a, lda, b, 1,
                              &complex_zero, c, 1)
                : cblas_dgemv(CblasColMajor, op_a, height, width, 1, a, lda, b, 1, 0, c, 1);
  } else {
    is_complex_ ? cblas_zgemm(CblasColMajor, op_a, op_b, m, n, k, &complex_one, a, lda, b, ldb,
                              &complex_zero, c, m)
                : cblas_dgemm(CblasColMajor, op_a, op_b, m, n, k, 1, a, lda, b, ldb, 0, c, m);
  }
  return product;
}

void Matrix::apply_to(Matrix& other, Triangular what, Side side) const {
  const bool solves = what == Triangular::solve;
  const auto half = band_.below == 0 ? CblasUpper : CblasLower;
  const auto op = blas_operation(is_transposed_);
  const int m = blas_size(other.rows()), n = blas_size(other.columns()), lda = leading_dimension();
  const double* a = parts_.data();
  double* b = other.parts_.data();
  if (is_narrow_) {
    const int k = blas_size(column_step_);
    is_complex_ ? (solves ? cblas_ztbsv : cblas_ztbmv)(CblasColMajor, half, op, CblasNonUnit, m, k,
                                                       a, lda, b, 1)
                : (solves ? cblas_dtbsv : cblas_dtbmv)(CblasColMajor, half, op, CblasNonUnit, m, k,
                                                       a, lda, b, 1);
  } else {
    const auto from = side == Side::left ? CblasLeft : CblasRight;
    is_complex_ ? (solves ? cblas_ztrsm : cblas_ztrmm)(CblasColMajor, from, half, op, CblasNonUnit,
                                                       m, n, &complex_one, a, lda, b, m)
                : (solves ? cblas_dtrsm : cblas_dtrmm)(CblasColMajor, from, half, op, CblasNonUnit,
                                                       m, n, 1, a, lda, b, m);
  }
}

double Matrix::norm() const { return cblas_dnrm2(blas_size(std::ssize(parts_)), parts_.data(), 1); }

double Matrix::sum_of_absolute_parts() const {
  return cblas_dasum(blas_size(std::ssize(parts_)), parts_.data(), 1);
}

void make_rotation(Number& a, Number& b, double& c, Number& s, bool is_complex) {
  if (!is_complex) {
    double r = a.real(), z = b.real(), sine = 0;
    cblas_drotg(&r, &z, &c, &sine);
    a = r, b = z, s = sine;
  } else if (a == 0.0) {
    // CBLAS has no complex one.
    a = b, c = 0, s = 1;
  } else {
    const double length = std::hypot(std::abs(a), std::abs(b));
    const Number phase = a / std::abs(a);
    c = std::abs(a) / length;
    s = phase * std::conj(b) / length;
    a = phase * length;
  }
}

void make_modified_rotation(double& d1, double& d2, double& x1, double y1,
                            double (&parameters)[5]) {
  cblas_drotmg(&d1, &d2, &x1, y1, parameters);
}

}  // namespace gpumock::cublas
