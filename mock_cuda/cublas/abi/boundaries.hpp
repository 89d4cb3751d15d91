// What the implementation library offers to those that export its functions.
#pragma once

#include "mock_cuda/cublas/cublas.hpp"

namespace gpumock::cublas {

// The header overloads these for C++. Here the names mean the C functions alone.
// NOLINTBEGIN(readability-identifier-naming)
cublasStatus_t cublasGemmEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                            const void*, const void*, cudaDataType, int, const void*, cudaDataType,
                            int, const void*, void*, cudaDataType, int, cublasComputeType_t,
                            cublasGemmAlgo_t);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void*, const void* const*, cudaDataType, int,
                                   const void* const*, cudaDataType, int, const void*, void* const*,
                                   cudaDataType, int, int, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                          int, int, const void*, const void*, cudaDataType, int,
                                          long long int, const void*, cudaDataType, int,
                                          long long int, const void*, void*, cudaDataType, int,
                                          long long int, int, cublasComputeType_t,
                                          cublasGemmAlgo_t);
cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t, cublasEmulationStrategy_t);
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t, cublasEmulationStrategy_t*);
// NOLINTEND(readability-identifier-naming)

namespace boundaries {
#pragma GCC visibility push(default)
#define MODELLED(name, body, purpose, risk, symbol, ...) \
  extern decltype(&symbol) const symbol##_function;
#define NOT_MODELLED(symbol, what) cublasStatus_t symbol##_function();
#include "mock_cuda/cublas/abi/blas.def"
#define MODELLED(name, body, purpose, risk, symbol, ...) \
  extern decltype(&symbol) const symbol##_function;
#define NOT_MODELLED(symbol, what) cublasStatus_t symbol##_function();
#include "mock_cuda/cublas/abi/lt.def"
#pragma GCC visibility pop
}  // namespace boundaries

}  // namespace gpumock::cublas
