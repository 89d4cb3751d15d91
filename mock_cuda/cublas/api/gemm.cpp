// The product of general matrices, in all its forms.
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/checks.hpp"
#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {
namespace {

// It lacks alpha and beta, which may be null if C is empty.
Result<Product> general_product(int transa, int transb, Index m, Index n, Index k, Pointer a,
                                Index lda, Pointer b, Index ldb, Pointer c, Index ldc) {
  TRY(check_operation("transa", transa));
  TRY(check_operation("transb", transb));
  TRY(check_sizes({{"m", m}, {"n", n}, {"k", k}}));
  Product product;
  product.a = TRY(checked_matrix("A", a, m, k, lda, transa));
  product.b = TRY(checked_matrix("B", b, k, n, ldb, transb));
  product.c = TRY(checked_matrix("C", c, m, n, ldc));
  product.spares_factors = !a.is_array;
  if (c.type != CUDA_R_32I) return product;
  const auto is_aligned = [](Pointer pointer, Index leading) {
    return leading % 4 == 0 && reinterpret_cast<std::uintptr_t>(pointer.address) % 4 == 0;
  };
  REQUIRE_SUPPORT(is_aligned(a, lda) && is_aligned(b, ldb),
                  "a product of integers needs A, B, lda and ldb to be multiples of 4");
  return product;
}

Result<> check_algorithm(int algo) {
  REQUIRE_VALUE(
      (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
          (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
          algo == CUBLAS_GEMM_AUTOTUNE,
      "algo is {}", algo);
  return {};
}

Result<Index> element_of(Pointer array, Index index, const char* name) {
  const auto count = static_cast<std::size_t>(index + 1);
  if (array.type == CUDA_R_64I)
    return Index{TRY(given_array(static_cast<const Index*>(array.address), count, name)).back()};
  return Index{TRY(given_array(static_cast<const int*>(array.address), count, name)).back()};
}

}  // namespace

Result<> gemm_strided(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                      Pointer a, Index lda, Index stride_a, Pointer b, Index ldb, Index stride_b,
                      Pointer beta, Pointer c, Index ldc, Index stride_c, Index batch) {
  Product product = TRY(general_product(transa, transb, m, n, k, a, lda, b, ldb, c, ldc));
  TRY(check_sizes({{"batchCount", batch}}));
  if (m == 0 || n == 0 || batch == 0) return {};
  product.alpha = TRY(blas.scalar("alpha", alpha));
  product.beta = TRY(blas.scalar("beta", beta));
  product.a.batch_step = stride_a;
  product.b.batch_step = stride_b;
  product.c.batch_step = stride_c;
  return submit(blas.where, product.operands(), product, batch);
}

Result<> gemm_batched(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                      Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c,
                      Index ldc, Index batch) {
  return gemm_strided(blas, transa, transb, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0,
                      batch);
}

Result<> gemm(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc) {
  return gemm_batched(blas, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, 1);
}

Result<> gemm_strided_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                         Pointer alpha, Pointer a, int a_type, Index lda, Index stride_a, Pointer b,
                         int b_type, Index ldb, Index stride_b, Pointer beta, Pointer c, int c_type,
                         Index ldc, Index stride_c, Index batch, int compute, int algo) {
  TRY(check_algorithm(algo));
  const int scale = TRY(check_product_types(compute, a_type, b_type, c_type));
  TRY(check_sizes({{"batchCount", batch}}, CUBLAS_STATUS_EXECUTION_FAILED));
  return gemm_strided(blas, transa, transb, m, n, k, alpha.as(scale), a.as(a_type), lda, stride_a,
                      b.as(b_type), ldb, stride_b, beta.as(scale), c.as(c_type), ldc, stride_c,
                      batch);
}

Result<> gemm_batched_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                         Pointer alpha, Pointer a, int a_type, Index lda, Pointer b, int b_type,
                         Index ldb, Pointer beta, Pointer c, int c_type, Index ldc, Index batch,
                         int compute, int algo) {
  return gemm_strided_ex(blas, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0,
                         beta, c, c_type, ldc, 0, batch, compute, algo);
}

Result<> gemm_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                 Pointer a, int a_type, Index lda, Pointer b, int b_type, Index ldb, Pointer beta,
                 Pointer c, int c_type, Index ldc, int compute, int algo) {
  return gemm_batched_ex(blas, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta,
                         c, c_type, ldc, 1, compute, algo);
}

Result<> gemm_in_floats(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                        Pointer alpha, Pointer a, int a_type, Index lda, Pointer b, int b_type,
                        Index ldb, Pointer beta, Pointer c, int c_type, Index ldc) {
  const int scale = TRY(check_product_types(CUBLAS_COMPUTE_32F, a_type, b_type, c_type));
  REQUIRE_SUPPORT(scale == alpha.type, "alpha is {}, but C is {}", type_name(alpha.type),
                  type_name(c_type));
  return gemm(blas, transa, transb, m, n, k, alpha, a.as(a_type), lda, b.as(b_type), ldb, beta,
              c.as(c_type), ldc);
}

Result<> gemm_grouped(Blas& blas, const cublasOperation_t* transa, const cublasOperation_t* transb,
                      Pointer m, Pointer n, Pointer k, Pointer alpha, Pointer a, Pointer lda,
                      Pointer b, Pointer ldb, Pointer beta, Pointer c, Pointer ldc,
                      Index group_count, Pointer group_size) {
  TRY(check_sizes({{"group_count", group_count}}));
  REQUIRE_SUPPORT(blas.pointer_mode == CUBLAS_POINTER_MODE_HOST,
                  "a grouped batch needs the host's pointer mode");
  std::vector<std::pair<Product, Index>> groups;
  for (Index group = 0; group < group_count; ++group) {
    Index values[9];
    const std::pair<Pointer, const char*> arrays[] = {
        {transa, "transa_array"}, {transb, "transb_array"}, {m, "m_array"},
        {n, "n_array"},           {k, "k_array"},           {lda, "lda_array"},
        {ldb, "ldb_array"},       {ldc, "ldc_array"},       {group_size, "group_size"}};
    for (std::size_t i = 0; i < std::size(arrays); ++i)
      values[i] = TRY(element_of(arrays[i].first, group, arrays[i].second));
    const auto [op_a, op_b, rows, columns, depth, a_step, b_step, c_step, size] = values;
    Product product = TRY(general_product(static_cast<int>(op_a), static_cast<int>(op_b), rows,
                                          columns, depth, a, a_step, b, b_step, c, c_step));
    TRY(check_sizes({{"the size of a group", size}}));
    const auto own_scalar = [&](const char* name, Pointer array) {
      const auto* first = static_cast<const std::byte*>(array.address);
      return blas.scalar(
          name, Pointer(first + group * find_element_type(array.type)->size()).as(array.type));
    };
    product.alpha = TRY(own_scalar("alpha_array", alpha));
    product.beta = TRY(own_scalar("beta_array", beta));
    groups.emplace_back(std::move(product), size);
  }
  if (groups.empty()) return {};
  return submit(blas.where, groups.front().first.operands(), [=](DeviceMemory& memory) -> Result<> {
    Index member = 0;
    for (const auto& [product, size] : groups) {
      for (Index i = 0; i < size; ++i) {
        memory.select(member++);
        TRY(product(memory));
      }
    }
    return {};
  });
}

Result<> gemm_grouped_ex(Blas& blas, const cublasOperation_t* transa,
                         const cublasOperation_t* transb, Pointer m, Pointer n, Pointer k,
                         Pointer alpha, Pointer a, int a_type, Pointer lda, Pointer b, int b_type,
                         Pointer ldb, Pointer beta, Pointer c, int c_type, Pointer ldc,
                         Index group_count, Pointer group_size, int compute) {
  const int scale = TRY(check_product_types(compute, a_type, b_type, c_type));
  REQUIRE_SUPPORT(scale == CUDA_R_32F || scale == CUDA_R_64F,
                  "a grouped batch does not compute in {}", type_name(scale));
  return gemm_grouped(blas, transa, transb, m, n, k, alpha.as(scale), a.as(a_type), lda,
                      b.as(b_type), ldb, beta.as(scale), c.as(c_type), ldc, group_count,
                      group_size);
}

}  // namespace gpumock::cublas
