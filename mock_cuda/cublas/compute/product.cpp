#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {
namespace {

bool has_only_zeros(const Matrix& factors) {
  for (Index row = 0; row < factors.rows(); ++row) {
    if (factors(row) != 0.0) return false;
  }
  return true;
}

Number factor_for(const Matrix& factors, Index row) {
  return factors(factors.rows() == 1 ? 0 : row);
}

}  // namespace

Result<> add_scaled(DeviceMemory& memory, Matrix& sum, const Operand& factor,
                    const Operand& operand) {
  const Number by = TRY(memory.load_scalar(factor));
  if (by == 0.0) return {};
  const Matrix term = TRY(memory.load(operand));
  sum.set_all([&](Index i, Index j) { return sum(i, j) + times(by, term(i, j)); });
  return {};
}

Result<> Sum::operator()(DeviceMemory& memory) const {
  TRY(memory.check(c));
  Matrix sum({c.rows(), c.columns()}, c.pointer.is_complex());
  TRY(add_scaled(memory, sum, alpha, a));
  TRY(add_scaled(memory, sum, beta, b));
  return memory.store(c, sum);
}

Result<> Product::operator()(DeviceMemory& memory) const {
  // Before memory is taken for a size that may be nonsense.
  TRY(memory.check(c));
  return memory.store(c, TRY(evaluate(memory)));
}

Result<Matrix> Product::evaluate(DeviceMemory& memory) const {
  const Matrix factors = TRY(memory.load(alpha));
  Matrix sum;
  if (a.columns() == 0 || (spares_factors && has_only_zeros(factors))) {
    sum = Matrix({c.rows(), c.columns()}, c.pointer.is_complex());
  } else {
    const Matrix left = TRY(memory.load(a));
    sum = left * TRY(memory.load(b));
    if (sum.is_complex() || factors.rows() != 1 || factors(0) != 1.0)
      sum.set_all([&](Index i, Index j) { return times(factor_for(factors, i), sum(i, j)); });
  }
  if (doubled != Symmetry::none) {
    const Matrix once = sum;
    sum.set_all([&](Index i, Index j) {
      return once(i, j) + (doubled == Symmetry::hermitian ? std::conj(once(j, i)) : once(j, i));
    });
  }
  TRY(add_scaled(memory, sum, beta, c));
  return sum;
}

}  // namespace gpumock::cublas
