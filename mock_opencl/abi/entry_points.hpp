// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_opencl/abi/convention.hpp"
#include "mock_opencl/command_buffer_api.hpp"
#include "mock_opencl/global_variables_api.hpp"

namespace gpumock::opencl {

#define MODELLED(function, body) Convention<decltype(function)>::Body body;
#define NOT_MODELLED(function, feature, code)
#define LOADER MODELLED
#define EXTENSION(function, body, extension) MODELLED(function, body)
#define COMMAND EXTENSION
#include "mock_opencl/abi/entry_points.def"
#undef MODELLED
#undef NOT_MODELLED
#undef LOADER
#undef EXTENSION
#undef COMMAND

}  // namespace gpumock::opencl
