// The real driver, and who is calling it.
#pragma once

#include <cuda.h>

#include "core/order/recording.hpp"
#include "layer/layer.hpp"

namespace gpumock::layer::cuda {

// Null if the driver lacks it. It needs no lock.
void* driver_symbol(const char* name);

// For the layer's own questions. Releases the lock meanwhile, since the driver has locks of its
// own.
template <typename... Parameters>
CUresult ask_at(CUresult (*function)(Parameters...),
                std::type_identity_t<Parameters>... arguments) {
  if (!function) return CUDA_ERROR_NOT_SUPPORTED;
  return core::without_lock([&] { return function(arguments...); });
}

// The code at a return address. The second reads the library's symbols, once.
bool is_vendors_code(const void* address);
core::Caller caller_at(const void* address);

}  // namespace gpumock::layer::cuda

#define SYMBOL_TEXT(symbol) #symbol
// Under the name that the header gives it.
#define DRIVERS(function)                                                                    \
  [] {                                                                                       \
    static void* const found = ::gpumock::layer::cuda::driver_symbol(SYMBOL_TEXT(function)); \
    return reinterpret_cast<decltype(&(function))>(found);                                   \
  }()
#define ASK(function, ...) ::gpumock::layer::cuda::ask_at(DRIVERS(function), __VA_ARGS__)
