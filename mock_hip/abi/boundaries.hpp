// What the implementation library offers its export layers.
#pragma once

#include <cstddef>
#include <type_traits>

#include "mock_hip/abi/declarations.hpp"

namespace gpumock::hip::boundaries {

#pragma GCC visibility push(default)
#define MODELLED(name, body, purpose, risk, node, arity, gate, signature) \
  extern std::add_pointer_t<signature> const name;
#define NOT_MODELLED(name, node, answer) hipError_t name();
#include "mock_hip/abi/entry_points.def"
#pragma GCC visibility pop

}  // namespace gpumock::hip::boundaries
