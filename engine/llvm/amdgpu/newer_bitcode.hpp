// ROCm's compilers are newer than the engine's LLVM, and write bitcode that it cannot read.
#pragma once

#include <string>
#include <string_view>

namespace gpumock::engine::ir::amdgpu {

// An atomic addition or subtraction with this alignment stands for one that wraps at its operand.
inline constexpr unsigned log2_of_wrapping_alignment = 29;

// Bitcode of a newer LLVM comes back without what that has added: hints for the optimiser, which
// the engine would drop anyway, and all debug information but the lines. Throws Unrunnable.
std::string readable_bitcode(std::string_view bitcode);

}  // namespace gpumock::engine::ir::amdgpu
