// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "core/calls/convention.hpp"
#include "mock_level_zero/abi/forms.hpp"
#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

template <typename Form, typename Signature>
using InForm = core::InForm<Form, core::BodyOf<ze_result_t, Signature>>;

// NOLINTNEXTLINE(readability-redundant-declaration): two spellings may share a body
#define MODELLED(name, body, purpose, risk, form, ...) InForm<form, decltype(name)>::Body body;
#include "mock_level_zero/abi/entry_points.def"

}  // namespace gpumock::level_zero
