// Routines on vectors. They refuse no size: one that is not positive means an empty vector.
#include <cmath>

#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {
namespace {

constexpr int r16f = CUDA_R_16F, r16bf = CUDA_R_16BF, r32f = CUDA_R_32F, r64f = CUDA_R_64F,
              c32f = CUDA_C_32F, c64f = CUDA_C_64F;

double magnitude(Number value) { return std::abs(value.real()) + std::abs(value.imag()); }

// Counted from 1. Of equal ones it is the first.
Index position_of_extreme(const Matrix& values, Reduction which) {
  Index best = 0;
  for (Index i = 1; i < values.rows(); ++i) {
    const double own = magnitude(values(i)), other = magnitude(values(best));
    if (which == Reduction::largest ? own > other : own < other) best = i;
  }
  return best + 1;
}

Result<> give_zero(Blas& blas, const Operand& result) {
  return submit(blas.where, {result},
                [=](DeviceMemory& memory) { return memory.store(result, Matrix(0.0)); });
}

// (x, y) = (xx x + xy y, yx x + yy y)
Result<> rotate(DeviceMemory& memory, const Operand& x, const Operand& y, Number xx, Number xy,
                Number yx, Number yy) {
  const Matrix old_x = TRY(memory.load(x)), old_y = TRY(memory.load(y));
  Matrix values = old_x;
  values.set_all([&](Index i, Index) { return times(xx, old_x(i)) + times(xy, old_y(i)); });
  TRY(memory.store(x, values));
  values.set_all([&](Index i, Index) { return times(yx, old_x(i)) + times(yy, old_y(i)); });
  return memory.store(y, values);
}

Result<> check_vector_types(int x, int y) {
  return check_types(
      {x, y},
      {{r16f, r16f}, {r16bf, r16bf}, {r32f, r32f}, {r64f, r64f}, {c32f, c32f}, {c64f, c64f}});
}

Result<> check_scaling_types(int alpha, int x, int execution) {
  return check_types({alpha, x, execution}, {{r32f, r16f, r32f},
                                             {r32f, r16bf, r32f},
                                             {r32f, r32f, r32f},
                                             {r64f, r64f, r64f},
                                             {c32f, c32f, c32f},
                                             {c64f, c64f, c64f}});
}

}  // namespace

Result<> reduce(Blas& blas, Reduction which, Index n, Pointer x, Index incx, Pointer output) {
  const Operand result = TRY(blas.result("result", output));
  if (n <= 0 || incx <= 0) return give_zero(blas, result);
  const Operand from = vector("x", x, n, incx);
  return submit(blas.where, {from, result}, [=](DeviceMemory& memory) -> Result<> {
    const Matrix values = TRY(memory.load(from));
    if (which == Reduction::norm) return memory.store(result, Matrix(values.norm()));
    if (which == Reduction::sum)
      return memory.store(result, Matrix(values.sum_of_absolute_parts()));
    return memory.store(result, Matrix(static_cast<double>(position_of_extreme(values, which))));
  });
}

Result<> dot(Blas& blas, Symmetry kind, Index n, Pointer x, Index incx, Pointer y, Index incy,
             Pointer output) {
  const Operand result = TRY(blas.result("result", output));
  if (n <= 0) return give_zero(blas, result);
  const Product product{constant(1), vector("x", x, n, incx).adjoint(kind), vector("y", y, n, incy),
                        constant(0), result};
  return submit(blas.where, product.operands(), product);
}

Result<> axpy(Blas& blas, Index n, Pointer alpha, Pointer x, Index incx, Pointer y, Index incy) {
  if (n <= 0) return {};
  const Operand factor = TRY(blas.scalar("alpha", alpha)), from = vector("x", x, n, incx),
                to = vector("y", y, n, incy);
  return submit(blas.where, {factor, from, to}, [=](DeviceMemory& memory) -> Result<> {
    if (TRY(memory.load_scalar(factor)) == 0.0) return {};
    Matrix sum = TRY(memory.load(to));
    TRY(add_scaled(memory, sum, factor, from));
    return memory.store(to, sum);
  });
}

Result<> scal(Blas& blas, Index n, Pointer alpha, Pointer x, Index incx) {
  if (n <= 0 || incx <= 0) return {};
  const Operand factor = TRY(blas.scalar("alpha", alpha)), target = vector("x", x, n, incx);
  return submit(blas.where, {factor, target}, [=](DeviceMemory& memory) -> Result<> {
    const Number by = TRY(memory.load_scalar(factor));
    Matrix values = TRY(memory.load(target));
    values.set_all([&](Index i, Index) { return times(by, values(i)); });
    return memory.store(target, values);
  });
}

Result<> transfer(Blas& blas, Transfer how, Index n, Pointer x, Index incx, Pointer y, Index incy) {
  if (n <= 0) return {};
  const Operand from = vector("x", x, n, incx), to = vector("y", y, n, incy);
  return submit(blas.where, {from, to}, [=](DeviceMemory& memory) -> Result<> {
    const auto bits = TRY(memory.load_bits(from));
    if (how == Transfer::swap) TRY(memory.store_bits(from, TRY(memory.load_bits(to))));
    return memory.store_bits(to, bits);
  });
}

Result<> rot(Blas& blas, Index n, Pointer x, Index incx, Pointer y, Index incy, Pointer c,
             Pointer s) {
  if (n <= 0) return {};
  const Operand first = vector("x", x, n, incx), second = vector("y", y, n, incy);
  const Operand cosine = TRY(blas.scalar("c", c)), sine = TRY(blas.scalar("s", s));
  return submit(blas.where, {first, second, cosine, sine}, [=](DeviceMemory& memory) -> Result<> {
    const double cos = TRY(memory.load_scalar(cosine)).real();
    const Number sin = TRY(memory.load_scalar(sine));
    return rotate(memory, first, second, cos, sin, -std::conj(sin), cos);
  });
}

Result<> rotm(Blas& blas, Index n, Pointer x, Index incx, Pointer y, Index incy, Pointer param) {
  if (n <= 0) return {};
  const Operand first = vector("x", x, n, incx), second = vector("y", y, n, incy);
  const Operand parameters = TRY(blas.scalar("param", param, 5));
  return submit(blas.where, {first, second, parameters}, [=](DeviceMemory& memory) -> Result<> {
    // The flag says which of the matrix's elements are given.
    const Matrix h = TRY(memory.load(parameters));
    const double flag = h(0).real();
    if (flag == -2) return {};
    if (flag < 0) return rotate(memory, first, second, h(1), h(3), h(2), h(4));
    return flag == 0 ? rotate(memory, first, second, 1, h(3), h(2), 1)
                     : rotate(memory, first, second, h(1), 1, -1, h(4));
  });
}

Result<> rotg(Blas& blas, Pointer a, Pointer b, Pointer c, Pointer s) {
  const Operand first = TRY(blas.result("a", a)), second = TRY(blas.result("b", b));
  const Operand cosine = TRY(blas.result("c", c)), sine = TRY(blas.result("s", s));
  return submit(blas.where, {first, second, cosine, sine}, [=](DeviceMemory& memory) -> Result<> {
    Number r = TRY(memory.load_scalar(first)), z = TRY(memory.load_scalar(second)), sin;
    double cos = 0;
    make_rotation(r, z, cos, sin, a.is_complex());
    TRY(memory.store(first, Matrix(r)));
    if (!a.is_complex()) TRY(memory.store(second, Matrix(z)));
    TRY(memory.store(cosine, Matrix(cos)));
    return memory.store(sine, Matrix(sin));
  });
}

Result<> rotmg(Blas& blas, Pointer d1, Pointer d2, Pointer x1, Pointer y1, Pointer param) {
  const std::vector<Operand> all = {TRY(blas.result("d1", d1)), TRY(blas.result("d2", d2)),
                                    TRY(blas.result("x1", x1)), TRY(blas.scalar("y1", y1)),
                                    TRY(blas.result("param", param, 5))};
  return submit(blas.where, all, [=](DeviceMemory& memory) -> Result<> {
    double values[4], parameters[5];
    for (std::size_t i = 0; i < 4; ++i) values[i] = TRY(memory.load_scalar(all[i])).real();
    Matrix h = TRY(memory.load(all[4]));
    for (Index i = 0; i < 5; ++i) parameters[i] = h(i).real();
    make_modified_rotation(values[0], values[1], values[2], values[3], parameters);
    for (std::size_t i = 0; i < 3; ++i) TRY(memory.store(all[i], Matrix(values[i])));
    h.set_all([&](Index i, Index) { return parameters[i]; });
    return memory.store(all[4], h);
  });
}

Result<> extreme_ex(Blas& blas, Reduction which, Index n, Pointer x, int x_type, Index incx,
                    Pointer result) {
  TRY(check_types({x_type}, {{r16f}, {r16bf}, {r32f}, {r64f}, {c32f}, {c64f}}));
  return reduce(blas, which, n, x.as(x_type), incx, result);
}

Result<> asum_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer result,
                 int result_type, int execution) {
  TRY(check_types({x_type, result_type, execution}, {{r16f, r32f, r32f},
                                                     {r16bf, r32f, r32f},
                                                     {r32f, r32f, r32f},
                                                     {r64f, r64f, r64f},
                                                     {c32f, r32f, c32f},
                                                     {c64f, r64f, c64f}}));
  return reduce(blas, Reduction::sum, n, x.as(x_type), incx, result.as(result_type));
}

Result<> nrm2_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer result,
                 int result_type, int execution) {
  TRY(check_types({x_type, result_type, execution}, {{r16f, r16f, r32f},
                                                     {r16bf, r16bf, r32f},
                                                     {r32f, r32f, r32f},
                                                     {r64f, r64f, r64f},
                                                     {c32f, r32f, r32f},
                                                     {c64f, r64f, r64f}}));
  return reduce(blas, Reduction::norm, n, x.as(x_type), incx, result.as(result_type));
}

Result<> dot_ex(Blas& blas, Symmetry kind, Index n, Pointer x, int x_type, Index incx, Pointer y,
                int y_type, Index incy, Pointer result, int result_type, int execution) {
  TRY(check_vector_types(x_type, y_type));
  TRY(check_types({x_type, result_type, execution}, {{r16f, r16f, r32f},
                                                     {r16bf, r16bf, r32f},
                                                     {r32f, r32f, r32f},
                                                     {r64f, r64f, r64f},
                                                     {c32f, c32f, c32f},
                                                     {c64f, c64f, c64f}}));
  return dot(blas, kind, n, x.as(x_type), incx, y.as(y_type), incy, result.as(result_type));
}

Result<> axpy_ex(Blas& blas, Index n, Pointer alpha, int alpha_type, Pointer x, int x_type,
                 Index incx, Pointer y, int y_type, Index incy, int execution) {
  TRY(check_vector_types(x_type, y_type));
  TRY(check_scaling_types(alpha_type, x_type, execution));
  return axpy(blas, n, alpha.as(alpha_type), x.as(x_type), incx, y.as(y_type), incy);
}

Result<> scal_ex(Blas& blas, Index n, Pointer alpha, int alpha_type, Pointer x, int x_type,
                 Index incx, int execution) {
  TRY(check_scaling_types(alpha_type, x_type, execution));
  return scal(blas, n, alpha.as(alpha_type), x.as(x_type), incx);
}

Result<> transfer_ex(Blas& blas, Transfer how, Index n, Pointer x, int x_type, Index incx,
                     Pointer y, int y_type, Index incy) {
  TRY(check_vector_types(x_type, y_type));
  return transfer(blas, how, n, x.as(x_type), incx, y.as(y_type), incy);
}

Result<> rot_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer y, int y_type,
                Index incy, Pointer c, Pointer s, int cs_type, int execution) {
  TRY(check_vector_types(x_type, y_type));
  TRY(check_types({x_type, cs_type, execution}, {{r16f, r16f, r32f},
                                                 {r16bf, r16bf, r32f},
                                                 {r32f, r32f, r32f},
                                                 {r64f, r64f, r64f},
                                                 {c32f, r32f, c32f},
                                                 {c32f, c32f, c32f},
                                                 {c64f, r64f, c64f},
                                                 {c64f, c64f, c64f}}));
  // The cosine is real, even where the sine is not.
  const int c_type = cs_type == c32f ? r32f : cs_type == c64f ? r64f : cs_type;
  return rot(blas, n, x.as(x_type), incx, y.as(y_type), incy, c.as(c_type), s.as(cs_type));
}

Result<> rotm_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer y, int y_type,
                 Index incy, Pointer param, int param_type, int execution) {
  TRY(check_vector_types(x_type, y_type));
  TRY(check_types(
      {x_type, param_type, execution},
      {{r16f, r16f, r32f}, {r16bf, r16bf, r32f}, {r32f, r32f, r32f}, {r64f, r64f, r64f}}));
  return rotm(blas, n, x.as(x_type), incx, y.as(y_type), incy, param.as(param_type));
}

}  // namespace gpumock::cublas
