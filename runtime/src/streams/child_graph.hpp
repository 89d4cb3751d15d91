// The graph that a native command fills.
#pragma once

#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {

// Calls the callable with a new graph, and `stream` to capture on. Needs the context to be current.
owned fill_child_graph(const graph_info& where, handle stream, const native_command& work,
                       keep_alive& kept);

}  // namespace gpumock::rt::detail::streams
