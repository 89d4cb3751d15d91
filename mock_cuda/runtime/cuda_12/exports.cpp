// The exported symbols of libcudart.so.12.
#include "core/calls/exports.hpp"

#include "mock_cuda/runtime/cuda_12/device_properties.hpp"
#include "mock_cuda/runtime/cuda_12/older_functions.hpp"

namespace gpumock::cudart::cuda_12 {

#define PASS_ON(symbol, name, twin, arity) \
  WITH_TWIN_##twin(EXPORT, symbol##_export, #symbol, 12, arity, newest().name)

#define MODELLED(name, body, purpose, risk, twin, arity, gate) PASS_ON(name, name, twin, arity)
#define HELPER(name, twin, arity) PASS_ON(name, name, twin, arity)
#define NOT_MODELLED(name, twin) PASS_ON(name, name, twin, 0)
#define ONLY_ROWS_SHARED_WITH_CUDA_12
#include "mock_cuda/runtime/abi/entry_points.def"
#undef ONLY_ROWS_SHARED_WITH_CUDA_12

#define RENAMED PASS_ON
#define OLDER(symbol, function, twin, arity) \
  WITH_TWIN_##twin(EXPORT, symbol##_export, #symbol, 12, arity, function)
#include "mock_cuda/runtime/cuda_12/symbols.def"

}  // namespace gpumock::cudart::cuda_12
