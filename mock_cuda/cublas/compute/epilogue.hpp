// What cuBLASLt does to a product before it stores it.
#pragma once

#include "mock_cuda/cublas/compute/product.hpp"

namespace gpumock::cublas {

struct Epilogue {
  // A cublasLtEpilogue_t is made of these bits.
  enum Bit : unsigned {
    relu = CUBLASLT_EPILOGUE_RELU,
    adds_bias = CUBLASLT_EPILOGUE_BIAS,
    relu_gradient = 8,
    bias_gradient = 16,
    gelu = CUBLASLT_EPILOGUE_GELU,
    gelu_gradient = 64,
    has_aux = 128,
    sums_a = CUBLASLT_EPILOGUE_BGRADA,
    sums_b = CUBLASLT_EPILOGUE_BGRADB,
  };

  unsigned bits = CUBLASLT_EPILOGUE_DEFAULT;
  Operand bias;
  Operand aux;  // for ReLU a mask, with a bit for each element; for GELU its input

  bool has(unsigned any) const { return (bits & any) != 0; }
  bool needs_bias() const { return has(adds_bias | bias_gradient | sums_a | sums_b); }
  Result<> apply(DeviceMemory& memory, const Product& product, Matrix& values) const;
};

}  // namespace gpumock::cublas
