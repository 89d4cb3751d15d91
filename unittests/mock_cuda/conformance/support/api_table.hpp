// One valid use of each API call, for cases that try them all in some unusual state.
#pragma once
#include "support/graph_tools.hpp"

namespace conformance {

struct Api {
  const char* text;
  CUresult (*call)();
  void (*prepare)() = [] {};  // makes what the call uses up; needs an ordinary state
};

// The stream that stream_calls() use.
inline CUstream on;

// Calls set_up() and load_kernels(), and makes the other objects that the calls use.
void set_up_api_table();
const std::vector<Api>& stream_calls();
const std::vector<Api>& streamless_calls();
std::vector<Api> all_calls();

}  // namespace conformance
