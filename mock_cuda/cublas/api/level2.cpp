// Routines on a matrix and vectors.
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {
namespace {

// y = alpha A x + beta y
Result<> multiply_vector(Blas& blas, Pointer alpha, const Operand& a, Pointer x, Index incx,
                         Pointer beta, Pointer y, Index incy) {
  TRY(check_increments({{"incx", incx}, {"incy", incy}}));
  if (a.rows() == 0 || a.columns() == 0) return {};
  const Product product{TRY(blas.scalar("alpha", alpha)), a, vector("x", x, a.columns(), incx),
                        TRY(blas.scalar("beta", beta)), vector("y", y, a.rows(), incy)};
  return submit(blas.where, product.operands(), product);
}

// A += alpha x y', and for an update of rank 2 the adjoint of that too.
Result<> update_matrix(Blas& blas, Pointer alpha, const Operand& x, const Operand& y,
                       const Operand& a, Symmetry doubled = Symmetry::none) {
  TRY(check_increments({{"incx", x.row_step}, {"incy", y.row_step}}));
  if (a.rows() == 0 || a.columns() == 0) return {};
  const Product product{TRY(blas.scalar("alpha", alpha)), x, y, constant(1), a, false, doubled};
  return submit(blas.where, product.operands(), [=](DeviceMemory& memory) -> Result<> {
    return TRY(memory.load_scalar(product.alpha)) == 0.0 ? Result<>{} : product(memory);
  });
}

Result<> apply_triangle(Blas& blas, Triangular what, int uplo, int trans, int diag,
                        const Operand& a, Pointer x, Index incx) {
  TRY(check_triangle(uplo, trans, diag));
  TRY(check_increments({{"incx", incx}}));
  if (a.rows() == 0) return {};
  const Operand triangle = a.triangle(uplo, diag).under(trans),
                target = vector("x", x, a.rows(), incx);
  return submit(blas.where, {triangle, target}, [=](DeviceMemory& memory) -> Result<> {
    Matrix values = TRY(memory.load(target));
    TRY(memory.load(triangle)).apply_to(values, what, Side::left);
    return memory.store(target, values);
  });
}

Result<> copy_triangle(Blas& blas, const Operand& from, const Operand& to) {
  if (from.rows() == 0) return {};
  return submit(blas.where, {from, to}, [=](DeviceMemory& memory) -> Result<> {
    return memory.store(to, TRY(memory.load(from)));
  });
}

// Each of these is a square matrix, of which only the half `uplo` is stored.

Result<Operand> full_half(Symmetry kind, int uplo, Index n, Pointer a, Index lda) {
  TRY(check_fill_mode(uplo));
  TRY(check_sizes({{"n", n}}));
  return TRY(checked_matrix("A", a, n, n, lda)).half(uplo, kind);
}

Result<Operand> band_half(Symmetry kind, int uplo, Index n, Index k, Pointer a, Index lda) {
  TRY(check_fill_mode(uplo));
  TRY(check_sizes({{"n", n}, {"k", k}}));
  const Band band = uplo == CUBLAS_FILL_MODE_UPPER ? Band{n, n, 0, k} : Band{n, n, k, 0};
  return TRY(checked_band("A", a, band, lda)).half(uplo, kind);
}

Result<Operand> packed_half(Symmetry kind, int uplo, Index n, Pointer ap) {
  TRY(check_fill_mode(uplo));
  TRY(check_sizes({{"n", n}}));
  return packed_matrix("AP", ap, n).half(uplo, kind);
}

}  // namespace

// The real one checks less than its kin do: it takes an increment of 0, and does nothing for a
// negative size.
Result<> gemv_strided(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
                      Index stride_a, Pointer x, Index incx, Index stride_x, Pointer beta,
                      Pointer y, Index incy, Index stride_y, Index batch) {
  TRY(check_operation("trans", trans));
  TRY(check_sizes({{"m", m}, {"n", n}}, CUBLAS_STATUS_SUCCESS));
  const Operand factor = TRY(checked_matrix("A", a, m, n, lda)).under(trans).every(stride_a);
  TRY(check_sizes({{"batchCount", batch}}, CUBLAS_STATUS_EXECUTION_FAILED));
  if (m == 0 || n == 0 || batch == 0) return {};
  const Product product{TRY(blas.scalar("alpha", alpha)),
                        factor,
                        vector("x", x, factor.columns(), incx).every(stride_x),
                        TRY(blas.scalar("beta", beta)),
                        vector("y", y, factor.rows(), incy).every(stride_y),
                        /*spares_factors=*/true};
  return submit(blas.where, product.operands(), product, batch);
}

Result<> gemv_batched(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
                      Pointer x, Index incx, Pointer beta, Pointer y, Index incy, Index batch) {
  return gemv_strided(blas, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, batch);
}

Result<> gemv(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
              Pointer x, Index incx, Pointer beta, Pointer y, Index incy) {
  return gemv_batched(blas, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, 1);
}

Result<> gbmv(Blas& blas, int trans, Index m, Index n, Index kl, Index ku, Pointer alpha, Pointer a,
              Index lda, Pointer x, Index incx, Pointer beta, Pointer y, Index incy) {
  TRY(check_operation("trans", trans));
  TRY(check_sizes({{"m", m}, {"n", n}, {"kl", kl}, {"ku", ku}}));
  return multiply_vector(blas, alpha, TRY(checked_band("A", a, {m, n, kl, ku}, lda)).under(trans),
                         x, incx, beta, y, incy);
}

Result<> symv(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer a, Index lda,
              Pointer x, Index incx, Pointer beta, Pointer y, Index incy) {
  return multiply_vector(blas, alpha, TRY(full_half(kind, uplo, n, a, lda)), x, incx, beta, y,
                         incy);
}

Result<> sbmv(Blas& blas, Symmetry kind, int uplo, Index n, Index k, Pointer alpha, Pointer a,
              Index lda, Pointer x, Index incx, Pointer beta, Pointer y, Index incy) {
  return multiply_vector(blas, alpha, TRY(band_half(kind, uplo, n, k, a, lda)), x, incx, beta, y,
                         incy);
}

Result<> spmv(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer ap, Pointer x,
              Index incx, Pointer beta, Pointer y, Index incy) {
  return multiply_vector(blas, alpha, TRY(packed_half(kind, uplo, n, ap)), x, incx, beta, y, incy);
}

Result<> trmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Pointer a,
              Index lda, Pointer x, Index incx) {
  return apply_triangle(blas, what, uplo, trans, diag,
                        TRY(full_half(Symmetry::none, uplo, n, a, lda)), x, incx);
}

Result<> tbmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Index k,
              Pointer a, Index lda, Pointer x, Index incx) {
  return apply_triangle(blas, what, uplo, trans, diag,
                        TRY(band_half(Symmetry::none, uplo, n, k, a, lda)), x, incx);
}

Result<> tpmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Pointer ap,
              Pointer x, Index incx) {
  return apply_triangle(blas, what, uplo, trans, diag,
                        TRY(packed_half(Symmetry::none, uplo, n, ap)), x, incx);
}

Result<> ger(Blas& blas, Symmetry kind, Index m, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer y, Index incy, Pointer a, Index lda) {
  TRY(check_sizes({{"m", m}, {"n", n}}));
  return update_matrix(blas, alpha, vector("x", x, m, incx), vector("y", y, n, incy).adjoint(kind),
                       TRY(checked_matrix("A", a, m, n, lda)));
}

Result<> syr(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer a, Index lda) {
  const Operand factor = vector("x", x, n, incx);
  return update_matrix(blas, alpha, factor, factor.adjoint(kind),
                       TRY(full_half(kind, uplo, n, a, lda)));
}

Result<> spr(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer ap) {
  const Operand factor = vector("x", x, n, incx);
  return update_matrix(blas, alpha, factor, factor.adjoint(kind),
                       TRY(packed_half(kind, uplo, n, ap)));
}

Result<> syr2(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
              Pointer y, Index incy, Pointer a, Index lda) {
  return update_matrix(blas, alpha, vector("x", x, n, incx), vector("y", y, n, incy).adjoint(kind),
                       TRY(full_half(kind, uplo, n, a, lda)), kind);
}

Result<> spr2(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
              Pointer y, Index incy, Pointer ap) {
  return update_matrix(blas, alpha, vector("x", x, n, incx), vector("y", y, n, incy).adjoint(kind),
                       TRY(packed_half(kind, uplo, n, ap)), kind);
}

Result<> tpttr(Blas& blas, int uplo, Index n, Pointer ap, Pointer a, Index lda) {
  const Operand full = TRY(full_half(Symmetry::none, uplo, n, a, lda));
  return copy_triangle(blas, TRY(packed_half(Symmetry::none, uplo, n, ap)), full);
}

Result<> trttp(Blas& blas, int uplo, Index n, Pointer a, Index lda, Pointer ap) {
  const Operand full = TRY(full_half(Symmetry::none, uplo, n, a, lda));
  return copy_triangle(blas, full, TRY(packed_half(Symmetry::none, uplo, n, ap)));
}

}  // namespace gpumock::cublas
