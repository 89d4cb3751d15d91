// The symbols of libcublas or of libcublasLt, for either version. TABLE says which.
#include "core/calls/exports.hpp"

#include "mock_cuda/cublas/abi/boundaries.hpp"
#include "mock_cuda/cublas/abi/cuda_version.hpp"

// No other API has functions with so many parameters.
#define EACH_15(item, f) EACH_14(item, f), item(14, f)
#define EACH_16(item, f) EACH_15(item, f), item(15, f)
#define EACH_17(item, f) EACH_16(item, f), item(16, f)
#define EACH_18(item, f) EACH_17(item, f), item(17, f)
#define EACH_19(item, f) EACH_18(item, f), item(18, f)
#define EACH_20(item, f) EACH_19(item, f), item(19, f)
#define EACH_21(item, f) EACH_20(item, f), item(20, f)
#define EACH_22(item, f) EACH_21(item, f), item(21, f)
#define EACH_23(item, f) EACH_22(item, f), item(22, f)

namespace gpumock::cublas {

#define MODELLED(name, body, purpose, risk, symbol, arity, ...) \
  EXPORT(symbol##_export, #symbol, false, cuda_version, arity, boundaries::symbol##_function)
#define NOT_MODELLED(symbol, what) \
  EXPORT(symbol##_export, #symbol, false, 0, 0, boundaries::symbol##_function)
#include TABLE

}  // namespace gpumock::cublas
