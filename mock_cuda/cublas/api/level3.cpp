// Routines on matrices, other than the general product.
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {
namespace {

// C = alpha op(A) op(B)' + beta C, on one half of C.
Result<> update_half(Blas& blas, Symmetry kind, Symmetry doubled, int uplo, int trans, Index n,
                     Index k, Pointer alpha, Pointer a, Index lda, Pointer b, Index ldb,
                     Pointer beta, Pointer c, Index ldc) {
  TRY(check_fill_mode(uplo));
  TRY(check_operation("trans", trans));
  TRY(check_sizes({{"n", n}, {"k", k}}));
  // Either transposition means the one that suits the routine.
  const int operation = trans == CUBLAS_OP_N          ? trans
                        : kind == Symmetry::hermitian ? CUBLAS_OP_C
                                                      : CUBLAS_OP_T;
  const Operand left = TRY(checked_matrix("A", a, n, k, lda, operation));
  const Operand right =
      TRY(checked_matrix(a.address == b.address ? "A" : "B", b, n, k, ldb, operation))
          .adjoint(kind);
  const Operand target = TRY(checked_matrix("C", c, n, n, ldc)).half(uplo, kind);
  if (n == 0) return {};
  const Product product{TRY(blas.scalar("alpha", alpha)),
                        left,
                        right,
                        TRY(blas.scalar("beta", beta)),
                        target,
                        false,
                        doubled};
  return submit(blas.where, product.operands(), product);
}

// C = alpha op(A) B, with A or its inverse, and on either side.
Result<> apply_to_matrix(Blas& blas, Triangular what, int side, int uplo, int trans, int diag,
                         Index m, Index n, Pointer alpha, Pointer a, Index lda, Pointer b,
                         Index ldb, Pointer c, Index ldc, Index batch) {
  const Side from = TRY(check_side(side));
  TRY(check_triangle(uplo, trans, diag));
  TRY(check_sizes({{"m", m}, {"n", n}, {"batchCount", batch}}));
  const Index order = from == Side::left ? m : n;
  const Operand triangle =
      TRY(checked_matrix("A", a, order, order, lda)).triangle(uplo, diag).under(trans);
  const Operand source = TRY(checked_matrix("B", b, m, n, ldb));
  const Operand target = TRY(checked_matrix(b.address == c.address ? "B" : "C", c, m, n, ldc));
  if (m == 0 || n == 0 || batch == 0) return {};
  const Operand factor = TRY(blas.scalar("alpha", alpha));
  const auto routine = [=](DeviceMemory& memory) -> Result<> {
    const Number by = TRY(memory.load_scalar(factor));
    Matrix values = TRY(memory.load(source));
    TRY(memory.load(triangle)).apply_to(values, what, from);
    values.set_all([&](Index i, Index j) { return times(by, values(i, j)); });
    return memory.store(target, values);
  };
  return submit(blas.where, {factor, triangle, source, target}, routine, batch);
}

Result<> check_in_place(const Operand& term, const Operand& sum) {
  REQUIRE_VALUE(term.pointer.address != sum.pointer.address ||
                    (!term.is_transposed && term.column_step == sum.column_step),
                "C is {0}, so {0} must have its leading dimension and not be transposed",
                term.name);
  return {};
}

}  // namespace

Result<> symm(Blas& blas, Symmetry kind, int side, int uplo, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc) {
  const bool is_left = TRY(check_side(side)) == Side::left;
  TRY(check_fill_mode(uplo));
  TRY(check_sizes({{"m", m}, {"n", n}}));
  const Index order = is_left ? m : n;
  const Operand square = TRY(checked_matrix("A", a, order, order, lda)).half(uplo, kind);
  const Operand other = TRY(checked_matrix("B", b, m, n, ldb));
  const Operand target = TRY(checked_matrix("C", c, m, n, ldc));
  if (m == 0 || n == 0) return {};
  const Product product{TRY(blas.scalar("alpha", alpha)), is_left ? square : other,
                        is_left ? other : square, TRY(blas.scalar("beta", beta)), target};
  return submit(blas.where, product.operands(), product);
}

Result<> syrkx(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
               Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc) {
  return update_half(blas, kind, Symmetry::none, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c,
                     ldc);
}

Result<> syr2k(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
               Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc) {
  return update_half(blas, kind, kind, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

Result<> syrk(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
              Pointer a, Index lda, Pointer beta, Pointer c, Index ldc) {
  return syrkx(blas, kind, uplo, trans, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

Result<> syrk_ex(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
                 Pointer a, int a_type, Index lda, Pointer beta, Pointer c, int c_type, Index ldc) {
  TRY(check_types({a_type, c_type}, {{CUDA_C_32F, CUDA_C_32F}}));
  return syrk(blas, kind, uplo, trans, n, k, alpha, a.as(a_type), lda, beta, c.as(c_type), ldc);
}

Result<> trmm(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer c, Index ldc) {
  return apply_to_matrix(blas, Triangular::multiply, side, uplo, trans, diag, m, n, alpha, a, lda,
                         b, ldb, c, ldc, 1);
}

Result<> trsm_batched(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n,
                      Pointer alpha, Pointer a, Index lda, Pointer b, Index ldb, Index batch) {
  return apply_to_matrix(blas, Triangular::solve, side, uplo, trans, diag, m, n, alpha, a, lda, b,
                         ldb, b, ldb, batch);
}

Result<> trsm(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb) {
  return trsm_batched(blas, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, 1);
}

Result<> geam(Blas& blas, int transa, int transb, Index m, Index n, Pointer alpha, Pointer a,
              Index lda, Pointer beta, Pointer b, Index ldb, Pointer c, Index ldc) {
  TRY(check_operation("transa", transa));
  TRY(check_operation("transb", transb));
  TRY(check_sizes({{"m", m}, {"n", n}}));
  Sum sum;
  sum.a = TRY(checked_matrix("A", a, m, n, lda, transa));
  sum.b = TRY(checked_matrix("B", b, m, n, ldb, transb));
  sum.c = TRY(checked_matrix("C", c, m, n, ldc));
  if (m == 0 || n == 0) return {};
  TRY(check_in_place(sum.a, sum.c));
  TRY(check_in_place(sum.b, sum.c));
  sum.alpha = TRY(blas.scalar("alpha", alpha));
  sum.beta = TRY(blas.scalar("beta", beta));
  return submit(blas.where, sum.operands(), sum);
}

Result<> dgmm(Blas& blas, int side, Index m, Index n, Pointer a, Index lda, Pointer x, Index incx,
              Pointer c, Index ldc) {
  const bool is_left = TRY(check_side(side)) == Side::left;
  TRY(check_sizes({{"m", m}, {"n", n}}));
  const Operand source = TRY(checked_matrix("A", a, m, n, lda)),
                target = TRY(checked_matrix("C", c, m, n, ldc));
  if (m == 0 || n == 0) return {};
  const Operand diagonal = vector("x", x, is_left ? m : n, incx);
  return submit(blas.where, {source, diagonal, target}, [=](DeviceMemory& memory) -> Result<> {
    const Matrix factors = TRY(memory.load(diagonal));
    Matrix values = TRY(memory.load(source));
    values.set_all([&](Index i, Index j) { return times(factors(is_left ? i : j), values(i, j)); });
    return memory.store(target, values);
  });
}

}  // namespace gpumock::cublas
