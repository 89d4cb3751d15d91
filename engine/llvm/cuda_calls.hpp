// The functions that the PTX front end calls, and later passes expand.
#pragma once
#include <cstdint>

namespace gpumock::engine::ir {

// Which threads must arrive at a suspension point before it releases them.
enum class Meeting : std::uint8_t {
  masked_lanes,
  active_lanes,  // of the warp, whoever comes
  whole_warps,   // of the block, each warp to one place in the code
  threads        // of the block or the cluster, to any place
};

// i64 (ptr): a variable's address in its own state space.
inline constexpr const char* address_marker = "gpumock.ptx.address";
// ptr (i32 index): a parameter of the kernel.
inline constexpr const char* parameter_marker = "gpumock.ptx.parameter";
// i64 (i64): the same number, which is known to be an address in global memory.
inline constexpr const char* global_marker = "gpumock.ptx.global";
// The private variable that holds the frames of recursive functions. Each is zeroed as it is made.
inline constexpr const char* call_stack_name = "call stack";

}  // namespace gpumock::engine::ir
