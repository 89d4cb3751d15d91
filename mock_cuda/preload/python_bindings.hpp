// cuda.bindings.runtime, on which CuPy and other packages stand, has a stripped copy of NVIDIA's
// runtime. Its callers find each function by name in Cython's table of exports, so that is changed.
#pragma once

#include "mock_cuda/preload/loaded_object.hpp"

namespace gpumock::preload {

// Does nothing to any other object. Python must not have initialised the module yet.
void redirect_python_bindings(const LoadedObject& object);

}  // namespace gpumock::preload
