// Declares the body of every entry point, with the signature that its C function and form imply.
#pragma once

#include "core/calls/convention.hpp"
#include "mock_cuda/nvml/abi/forms.hpp"

namespace gpumock::nvml {

template <typename Form, typename Signature>
using Shaped = core::InForm<Form, core::BodyOf<nvmlReturn_t, Signature>>;

// Several rows may share a body.
// NOLINTBEGIN(readability-redundant-declaration)
#define MODELLED(name, body, purpose, risk, symbol, arity, form) \
  Shaped<form, decltype(symbol)>::Body body;
#include "mock_cuda/nvml/abi/entry_points.def"
// NOLINTEND(readability-redundant-declaration)

}  // namespace gpumock::nvml
