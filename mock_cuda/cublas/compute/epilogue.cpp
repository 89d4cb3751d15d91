#include "mock_cuda/cublas/compute/epilogue.hpp"

#include <bitset>
#include <cmath>
#include <numbers>

namespace gpumock::cublas {
namespace {

// cuBLASLt's GELU is the approximation by tanh.
constexpr double gelu_scale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double gelu_cubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(gelu_scale * (x + gelu_cubic * x * x * x)); }

double gelu_of(double x) { return x * (1 + gelu_tanh(x)) / 2; }

double gelu_slope(double x) {
  const double t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * gelu_scale * (1 + 3 * gelu_cubic * x * x)) / 2;
}

Matrix sums_of_rows(const Matrix& values) {
  Matrix ones({values.columns(), 1}, false);
  ones.set_all([](Index, Index) { return 1; });
  return values * ones;
}

// The bits beyond the last row stay as they are.
Result<> store_mask(DeviceMemory& memory, const Operand& target, const Matrix& values) {
  Matrix mask = values.rows() % 8 == 0 ? Matrix({target.rows(), target.columns()}, false)
                                       : TRY(memory.load(target));
  mask.set_all([&](Index byte, Index j) {
    std::bitset<8> bits(static_cast<unsigned>(mask(byte, j).real()));
    for (Index i = 8 * byte; i < std::min(8 * byte + 8, values.rows()); ++i)
      bits[i % 8] = values(i, j).real() >= 0;
    return static_cast<double>(bits.to_ulong());
  });
  return memory.store(target, mask);
}

}  // namespace

Result<> Epilogue::apply(DeviceMemory& memory, const Product& product, Matrix& values) const {
  if (has(adds_bias)) {
    const Matrix terms = TRY(memory.load(bias));
    values.set_all([&](Index i, Index j) { return values(i, j) + terms(i); });
  }
  if (has(relu)) {
    if (has(has_aux)) TRY(store_mask(memory, aux, values));
    values.set_all([&](Index i, Index j) { return std::max(values(i, j).real(), 0.0); });
  } else if (has(gelu)) {
    if (has(has_aux)) TRY(memory.store(aux, values));
    values.set_all([&](Index i, Index j) { return gelu_of(values(i, j).real()); });
  } else if (has(relu_gradient)) {
    const Matrix mask = TRY(memory.load(aux));
    values.set_all([&](Index i, Index j) {
      return (static_cast<unsigned>(mask(i / 8, j).real()) >> i % 8 & 1) != 0 ? values(i, j) : 0;
    });
  } else if (has(gelu_gradient)) {
    const Matrix inputs = TRY(memory.load(aux));
    values.set_all(
        [&](Index i, Index j) { return values(i, j) * gelu_slope(inputs(i, j).real()); });
  }
  if (has(bias_gradient)) return memory.store(bias, sums_of_rows(values));
  if (!has(sums_a | sums_b)) return {};
  return memory.store(
      bias, sums_of_rows(TRY(memory.load(has(sums_a) ? product.a : product.b.under(CUBLAS_OP_T)))));
}

}  // namespace gpumock::cublas
