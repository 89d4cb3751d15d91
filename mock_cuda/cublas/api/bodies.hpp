// The bodies of the entry points. One serves a routine in every type and with either size of
// integer; where it serves several routines, the table gives it a first argument that says which.
#pragma once

#include "mock_cuda/cublas/objects/descriptor.hpp"
#include "mock_cuda/cublas/objects/handle.hpp"

namespace gpumock::cublas {

enum class Reduction : std::uint8_t { largest, smallest, sum, norm };
enum class Transfer : std::uint8_t { copy, swap };

// library.cpp
Result<const char*> get_status_name(int status);
Result<const char*> get_status_string(int status);
Result<std::size_t> get_cudart_version();
Result<std::size_t> get_version_number();
Result<> get_version(cublasHandle_t handle, int* version);
Result<> get_property(int type, int* value);

// handles.cpp
Result<> create(cublasHandle_t* handle);
Result<> destroy(cublasHandle_t handle);
Result<> lt_create(cublasLtHandle_t* handle);
Result<> lt_destroy(cublasLtHandle_t handle);
Result<> set_stream(Blas& blas, cudaStream_t stream);
Result<> get_stream(Blas& blas, cudaStream_t* stream);
Result<> set_workspace(Blas& blas, void* workspace, std::size_t size);
Result<> set_pointer_mode(Blas& blas, int mode);
Result<> set_atomics_mode(Blas& blas, int mode);
Result<> set_math_mode(Blas& blas, int mode);
Result<> set_emulation_strategy(Blas& blas, int strategy);
Result<> set_sm_count_target(Blas& blas, int count);
Result<> get_setting(Blas& blas, int Blas::*setting, void* output);

// transfers.cpp
Result<> copy_vector(Index n, Index size, const void* x, Index incx, void* y, Index incy);
Result<> copy_vector_async(Index n, Index size, const void* x, Index incx, void* y, Index incy,
                           cudaStream_t stream);
Result<> copy_matrix(Index rows, Index columns, Index size, const void* a, Index lda, void* b,
                     Index ldb);
Result<> copy_matrix_async(Index rows, Index columns, Index size, const void* a, Index lda, void* b,
                           Index ldb, cudaStream_t stream);

// level1.cpp
Result<> reduce(Blas& blas, Reduction which, Index n, Pointer x, Index incx, Pointer output);
Result<> dot(Blas& blas, Symmetry kind, Index n, Pointer x, Index incx, Pointer y, Index incy,
             Pointer output);
Result<> axpy(Blas& blas, Index n, Pointer alpha, Pointer x, Index incx, Pointer y, Index incy);
Result<> scal(Blas& blas, Index n, Pointer alpha, Pointer x, Index incx);
Result<> transfer(Blas& blas, Transfer how, Index n, Pointer x, Index incx, Pointer y, Index incy);
Result<> rot(Blas& blas, Index n, Pointer x, Index incx, Pointer y, Index incy, Pointer c,
             Pointer s);
Result<> rotm(Blas& blas, Index n, Pointer x, Index incx, Pointer y, Index incy, Pointer param);
Result<> rotg(Blas& blas, Pointer a, Pointer b, Pointer c, Pointer s);
Result<> rotmg(Blas& blas, Pointer d1, Pointer d2, Pointer x1, Pointer y1, Pointer param);
Result<> extreme_ex(Blas& blas, Reduction which, Index n, Pointer x, int x_type, Index incx,
                    Pointer result);
Result<> asum_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer result,
                 int result_type, int execution);
Result<> nrm2_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer result,
                 int result_type, int execution);
Result<> dot_ex(Blas& blas, Symmetry kind, Index n, Pointer x, int x_type, Index incx, Pointer y,
                int y_type, Index incy, Pointer result, int result_type, int execution);
Result<> axpy_ex(Blas& blas, Index n, Pointer alpha, int alpha_type, Pointer x, int x_type,
                 Index incx, Pointer y, int y_type, Index incy, int execution);
Result<> scal_ex(Blas& blas, Index n, Pointer alpha, int alpha_type, Pointer x, int x_type,
                 Index incx, int execution);
Result<> transfer_ex(Blas& blas, Transfer how, Index n, Pointer x, int x_type, Index incx,
                     Pointer y, int y_type, Index incy);
Result<> rot_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer y, int y_type,
                Index incy, Pointer c, Pointer s, int cs_type, int execution);
Result<> rotm_ex(Blas& blas, Index n, Pointer x, int x_type, Index incx, Pointer y, int y_type,
                 Index incy, Pointer param, int param_type, int execution);

// level2.cpp
Result<> gemv_strided(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
                      Index stride_a, Pointer x, Index incx, Index stride_x, Pointer beta,
                      Pointer y, Index incy, Index stride_y, Index batch);
Result<> gemv_batched(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
                      Pointer x, Index incx, Pointer beta, Pointer y, Index incy, Index batch);
Result<> gemv(Blas& blas, int trans, Index m, Index n, Pointer alpha, Pointer a, Index lda,
              Pointer x, Index incx, Pointer beta, Pointer y, Index incy);
Result<> gbmv(Blas& blas, int trans, Index m, Index n, Index kl, Index ku, Pointer alpha, Pointer a,
              Index lda, Pointer x, Index incx, Pointer beta, Pointer y, Index incy);
Result<> symv(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer a, Index lda,
              Pointer x, Index incx, Pointer beta, Pointer y, Index incy);
Result<> sbmv(Blas& blas, Symmetry kind, int uplo, Index n, Index k, Pointer alpha, Pointer a,
              Index lda, Pointer x, Index incx, Pointer beta, Pointer y, Index incy);
Result<> spmv(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer ap, Pointer x,
              Index incx, Pointer beta, Pointer y, Index incy);
Result<> trmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Pointer a,
              Index lda, Pointer x, Index incx);
Result<> tbmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Index k,
              Pointer a, Index lda, Pointer x, Index incx);
Result<> tpmv(Blas& blas, Triangular what, int uplo, int trans, int diag, Index n, Pointer ap,
              Pointer x, Index incx);
Result<> ger(Blas& blas, Symmetry kind, Index m, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer y, Index incy, Pointer a, Index lda);
Result<> syr(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer a, Index lda);
Result<> spr(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
             Pointer ap);
Result<> syr2(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
              Pointer y, Index incy, Pointer a, Index lda);
Result<> spr2(Blas& blas, Symmetry kind, int uplo, Index n, Pointer alpha, Pointer x, Index incx,
              Pointer y, Index incy, Pointer ap);
Result<> tpttr(Blas& blas, int uplo, Index n, Pointer ap, Pointer a, Index lda);
Result<> trttp(Blas& blas, int uplo, Index n, Pointer a, Index lda, Pointer ap);

// gemm.cpp
Result<> gemm_strided(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                      Pointer a, Index lda, Index stride_a, Pointer b, Index ldb, Index stride_b,
                      Pointer beta, Pointer c, Index ldc, Index stride_c, Index batch);
Result<> gemm_batched(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                      Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c,
                      Index ldc, Index batch);
Result<> gemm(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc);
Result<> gemm_strided_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                         Pointer alpha, Pointer a, int a_type, Index lda, Index stride_a, Pointer b,
                         int b_type, Index ldb, Index stride_b, Pointer beta, Pointer c, int c_type,
                         Index ldc, Index stride_c, Index batch, int compute, int algo);
Result<> gemm_batched_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                         Pointer alpha, Pointer a, int a_type, Index lda, Pointer b, int b_type,
                         Index ldb, Pointer beta, Pointer c, int c_type, Index ldc, Index batch,
                         int compute, int algo);
Result<> gemm_ex(Blas& blas, int transa, int transb, Index m, Index n, Index k, Pointer alpha,
                 Pointer a, int a_type, Index lda, Pointer b, int b_type, Index ldb, Pointer beta,
                 Pointer c, int c_type, Index ldc, int compute, int algo);
Result<> gemm_in_floats(Blas& blas, int transa, int transb, Index m, Index n, Index k,
                        Pointer alpha, Pointer a, int a_type, Index lda, Pointer b, int b_type,
                        Index ldb, Pointer beta, Pointer c, int c_type, Index ldc);
Result<> gemm_grouped(Blas& blas, const cublasOperation_t* transa, const cublasOperation_t* transb,
                      Pointer m, Pointer n, Pointer k, Pointer alpha, Pointer a, Pointer lda,
                      Pointer b, Pointer ldb, Pointer beta, Pointer c, Pointer ldc,
                      Index group_count, Pointer group_size);
Result<> gemm_grouped_ex(Blas& blas, const cublasOperation_t* transa,
                         const cublasOperation_t* transb, Pointer m, Pointer n, Pointer k,
                         Pointer alpha, Pointer a, int a_type, Pointer lda, Pointer b, int b_type,
                         Pointer ldb, Pointer beta, Pointer c, int c_type, Pointer ldc,
                         Index group_count, Pointer group_size, int compute);

// level3.cpp
Result<> symm(Blas& blas, Symmetry kind, int side, int uplo, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc);
Result<> syrkx(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
               Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc);
Result<> syr2k(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
               Pointer a, Index lda, Pointer b, Index ldb, Pointer beta, Pointer c, Index ldc);
Result<> syrk(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
              Pointer a, Index lda, Pointer beta, Pointer c, Index ldc);
Result<> syrk_ex(Blas& blas, Symmetry kind, int uplo, int trans, Index n, Index k, Pointer alpha,
                 Pointer a, int a_type, Index lda, Pointer beta, Pointer c, int c_type, Index ldc);
Result<> trmm(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb, Pointer c, Index ldc);
Result<> trsm_batched(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n,
                      Pointer alpha, Pointer a, Index lda, Pointer b, Index ldb, Index batch);
Result<> trsm(Blas& blas, int side, int uplo, int trans, int diag, Index m, Index n, Pointer alpha,
              Pointer a, Index lda, Pointer b, Index ldb);
Result<> geam(Blas& blas, int transa, int transb, Index m, Index n, Pointer alpha, Pointer a,
              Index lda, Pointer beta, Pointer b, Index ldb, Pointer c, Index ldc);
Result<> dgmm(Blas& blas, int side, Index m, Index n, Pointer a, Index lda, Pointer x, Index incx,
              Pointer c, Index ldc);

// lt_descriptors.cpp
Result<> create_layout(void* output, int type, std::uint64_t rows, std::uint64_t columns,
                       Index leading);
Result<> initialise_layout(void* bytes, std::size_t size, int type, std::uint64_t rows,
                           std::uint64_t columns, Index leading);
Result<> create_matmul(void* output, int compute, int scale);
Result<> initialise_matmul(void* bytes, std::size_t size, int compute, int scale);
Result<> create_transform(void* output, int scale);
Result<> initialise_transform(void* bytes, std::size_t size, int scale);
Result<> create_preference(void* output);
Result<> initialise_preference(void* bytes, std::size_t size);
Result<> destroy_descriptor(const Schema* schema, const void* descriptor);
Result<> set_attribute(const Schema* schema, void* descriptor, int id, const void* value,
                       std::size_t size);
Result<> get_attribute(const Schema* schema, const void* descriptor, int id, void* value,
                       std::size_t size, std::size_t* written);

// lt_matmul.cpp
Result<> matmul(cublasLtHandle_t handle, const void* descriptor, Pointer alpha, const void* a,
                const void* a_layout, const void* b, const void* b_layout, Pointer beta,
                const void* c, const void* c_layout, void* d, const void* d_layout,
                const void* algorithm, void* workspace, std::size_t workspace_size,
                cudaStream_t stream);
Result<> get_heuristic(cublasLtHandle_t handle, const void* descriptor, const void* a,
                       const void* b, const void* c, const void* d, const void* preference,
                       int wanted, cublasLtMatmulHeuristicResult_t* results, int* count);
Result<> check_matmul_algorithm(cublasLtHandle_t handle, const void* descriptor, const void* a,
                                const void* b, const void* c, const void* d, const void* algorithm,
                                cublasLtMatmulHeuristicResult_t* result);
Result<> initialise_algorithm(cublasLtHandle_t handle, int compute, int scale, int a, int b, int c,
                              int d, int id, cublasLtMatmulAlgo_t* algorithm);

// lt_transform.cpp
Result<> matrix_transform(cublasLtHandle_t handle, const void* descriptor, Pointer alpha,
                          const void* a, const void* a_layout, Pointer beta, const void* b,
                          const void* b_layout, void* c, const void* c_layout, cudaStream_t stream);

}  // namespace gpumock::cublas
