#include "mock_cuda/cublas/abi/cuda_version.hpp"

constinit const int gpumock::cublas::cuda_version = GPUMOCK_CUDA_VERSION;
