// A user object is a destructor that runs once neither the application nor a graph needs it.
#pragma once

#include "core/streams/graph.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {

// An API's calls on user objects. Each fake has one such object.
struct UserObjects {
  Kind kind;
  Code misuse;  // for a handle that is not live, and for giving up more references than are held

  // `output` is where the application wants the handle.
  Result<> create(void* output, void* pointer, void (*destructor)(void*), unsigned count,
                  unsigned flags) const;
  Result<> retain(const void* handle, unsigned count) const;
  Result<> release(const void* handle, unsigned count) const;
  Result<> retain_in(Graph& graph, const void* handle, unsigned count, unsigned flags) const;
  Result<> release_in(Graph& graph, const void* handle, unsigned count) const;

 private:
  Code code_for(const void* handle) const { return handle ? misuse : codes::invalid_value; }
  Result<Object&> find(const void* handle, unsigned count) const;
  Result<> require_references(const Object& object, std::uint64_t held, unsigned count,
                              const char* holder) const;
};

}  // namespace gpumock::cuda_hip
