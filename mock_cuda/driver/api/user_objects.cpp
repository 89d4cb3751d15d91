#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

Result<> user_object_create(CUuserObject* handle, void* pointer, CUhostFn destructor,
                            unsigned count, unsigned flags) {
  return user_objects.create(handle, pointer, destructor, count, flags);
}

Result<> user_object_retain(CUuserObject handle, unsigned count) {
  return user_objects.retain(handle, count);
}

Result<> user_object_release(CUuserObject handle, unsigned count) {
  return user_objects.release(handle, count);
}

Result<> graph_retain_user_object(CUgraph graph, CUuserObject handle, unsigned count,
                                  unsigned flags) {
  return user_objects.retain_in(TRY(lookup_graph(graph)), handle, count, flags);
}

Result<> graph_release_user_object(CUgraph graph, CUuserObject handle, unsigned count) {
  return user_objects.release_in(TRY(lookup_graph(graph)), handle, count);
}

}  // namespace gpumock::cuda
