// The values that a routine works on: always doubles, real or complex. Only matrix.cpp calls the
// CPU's BLAS.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace gpumock::cublas {

using Number = std::complex<double>;

// Real numbers stay real, also where one of them is infinite.
inline Number times(Number a, Number b) {
  return a.imag() == 0 && b.imag() == 0 ? Number(a.real() * b.real()) : a * b;
}

// The elements (i, j) with -above <= i - j <= below. A triangle is a band too.
struct Band {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t below = rows;
  std::int64_t above = columns;

  std::int64_t first_row(std::int64_t column) const {
    return std::max<std::int64_t>(0, column - above);
  }
  std::int64_t end_row(std::int64_t column) const {
    return below >= rows - column ? rows : column + below + 1;
  }
};

enum class Side : std::uint8_t { left, right };
enum class Triangular : std::uint8_t { multiply, solve };

// It throws std::bad_alloc, also for a size that the BLAS cannot index.
class Matrix {
 public:
  Matrix() = default;
  // Of zeros. If it is `narrow`, it has room only for the band, and takes only vectors as factors.
  Matrix(const Band& band, bool is_complex, bool narrow = false);
  explicit Matrix(Number value) : Matrix({1, 1}, true) { set(0, 0, value); }

  std::int64_t rows() const { return is_transposed_ ? band_.columns : band_.rows; }
  std::int64_t columns() const { return is_transposed_ ? band_.rows : band_.columns; }
  bool is_complex() const { return is_complex_; }

  Number operator()(std::int64_t row, std::int64_t column = 0) const {
    const double* parts = &parts_[position(row, column)];
    return {parts[0], is_complex_ ? parts[1] : 0};
  }
  void set(std::int64_t row, std::int64_t column, Number value) {
    double* parts = &parts_[position(row, column)];
    parts[0] = value.real();
    if (is_complex_) parts[1] = value.imag();
  }
  // Sets each element to function(row, column).
  template <typename Function>
  void set_all(Function function) {
    for (std::int64_t column = 0; column < columns(); ++column) {
      for (std::int64_t row = 0; row < rows(); ++row) set(row, column, function(row, column));
    }
  }
  // Only such a matrix has the two functions below, which give some rows of one column.
  bool has_real_columns() const { return !is_complex_ && !is_transposed_; }
  std::span<double> part_of_column(std::int64_t column, std::int64_t row, std::size_t count) {
    return {&parts_[position(row, column)], count};
  }
  std::span<const double> part_of_column(std::int64_t column, std::int64_t row,
                                         std::size_t count) const {
    return {&parts_[position(row, column)], count};
  }
  // This moves nothing.
  void transpose() { is_transposed_ = !is_transposed_; }

  Matrix operator*(const Matrix& right) const;
  // For a triangle: multiplies `other` by it or by its inverse, from that side.
  void apply_to(Matrix& other, Triangular what, Side side) const;
  double norm() const;
  double sum_of_absolute_parts() const;

 private:
  std::size_t position(std::int64_t row, std::int64_t column) const {
    if (is_transposed_) std::swap(row, column);
    return static_cast<std::size_t>(origin_ + row + column * column_step_) * (is_complex_ ? 2 : 1);
  }
  int leading_dimension() const;

  // As it is stored.
  Band band_;
  std::int64_t origin_ = 0;
  std::int64_t column_step_ = 0;
  bool is_complex_ = false;
  bool is_narrow_ = false;
  bool is_transposed_ = false;
  std::vector<double> parts_;
};

// BLAS's rotg and rotmg, with their parameters.
void make_rotation(Number& a, Number& b, double& c, Number& s, bool is_complex);
void make_modified_rotation(double& d1, double& d2, double& x1, double y1, double (&parameters)[5]);

}  // namespace gpumock::cublas
