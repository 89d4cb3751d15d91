// How a node looks in DOT. The text is the real driver's, to the byte, since tools parse it.
#pragma once

#include <string>

#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

// What goes between the brackets after the node's name. `id` is how its label numbers it.
std::string dot_attributes(const Node& node, const std::string& id, unsigned flags);

}  // namespace gpumock::cuda
