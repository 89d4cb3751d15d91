// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_hip/hip.hpp"

namespace gpumock::hip {

#define MODELLED(name, body, purpose, risk, node, arity, gate, signature) \
  core::BodyOf<CodeFor<core::ResultOf<signature>>, signature> body;
#include "mock_hip/abi/entry_points.def"

}  // namespace gpumock::hip
