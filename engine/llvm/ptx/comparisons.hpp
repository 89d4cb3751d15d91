// The relations that instructions name.
#pragma once

#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {

// Takes the modifier.
CmpInst::Predicate take_integer_relation(Step& step, bool is_signed);

}  // namespace gpumock::engine::ir::ptx
