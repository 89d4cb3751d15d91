// From a fake's handles to core's graphs and nodes. Each fake has one object of each class, named
// as a function, with its own kinds and its API's usual name for the parameter.
#pragma once

#include "cuda_hip/calls.hpp"
#include "cuda_hip/graph_calls.hpp"

namespace gpumock::cuda_hip {

template <typename T, typename Handle>
struct HandleLookup {
  const Kind& kind;
  const char* usual_role;

  Result<T&> operator()(Handle handle) const { return (*this)(handle, usual_role); }
  Result<T&> operator()(Handle handle, const Role& role) const {
    return static_cast<T&>(TRY(core::lookup(handle, kind, codes::invalid_value, role)));
  }
  Result<T&> for_destroy(Handle handle, Code code = codes::invalid_value) const {
    return static_cast<T&>(TRY(lookup_for_release(handle, kind, code, usual_role)));
  }
};

template <typename Handle>
using GraphLookup = HandleLookup<Graph, Handle>;

template <typename Handle>
struct NodeLookup : HandleLookup<Node, Handle> {
  using HandleLookup<Node, Handle>::operator();

  Result<Node&> operator()(Handle handle, WorkType type) const {
    Node& node = TRY((*this)(handle));
    TRY(require_type(node, type));
    return node;
  }
};

}  // namespace gpumock::cuda_hip
