// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_opencl/abi/convention.hpp"
#include "mock_opencl/abi/forms.hpp"
#include "mock_opencl/global_variables_api.hpp"
#include "mock_opencl/mutable_dispatch_api.hpp"

namespace gpumock::opencl {

template <typename Form, typename Signature>
using InForm = core::InForm<Form, typename Convention<Signature>::Body>;

// NOLINTNEXTLINE(readability-redundant-declaration): two functions may share a body
#define MODELLED(name, body, purpose, risk, form, ...) InForm<form, decltype(name)>::Body body;
#include "mock_opencl/abi/entry_points.def"

}  // namespace gpumock::opencl
