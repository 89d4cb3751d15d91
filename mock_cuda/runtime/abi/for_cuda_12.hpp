// The interface through which libcudart.so.12 uses libcudart.so.13, which has the one state, and
// the entry points that faults and spies go by. Unlike the exported symbols, these functions leave
// core::called_symbol to their caller.
#pragma once

#include <cuda.h>

#include "core/support/result.hpp"
#include "mock_cuda/runtime/abi/declarations.hpp"

namespace gpumock::cudart {

struct RuntimeInterface {
  // Part of no call. 0 if the profile's driver does not know the attribute.
  int (*device_attribute)(CUdevice_attribute attribute, int device);
  int (*device_count)();
  void (*set_last_error)(core::Code code);
  cudaError_t (*refuse_launch_on_many_devices)();

#define MODELLED(name, ...) decltype(::name)* name;
#define HELPER(name, ...) decltype(::name)* name;
#define NOT_MODELLED(name, ...) cudaError_t (*name)();
#include "mock_cuda/runtime/abi/entry_points.def"
};

}  // namespace gpumock::cudart

extern "C"
    [[gnu::visibility("default")]] const gpumock::cudart::RuntimeInterface gpumock_cuda_runtime;
