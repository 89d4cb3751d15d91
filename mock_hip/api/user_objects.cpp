#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/graph.hpp"

namespace gpumock::hip {

Result<> user_object_create(hipUserObject_t* handle, void* pointer, hipHostFn_t destructor,
                            unsigned count, unsigned flags) {
  return user_objects.create(handle, pointer, destructor, count, flags);
}

Result<> user_object_retain(hipUserObject_t handle, unsigned count) {
  return user_objects.retain(handle, count);
}

Result<> user_object_release(hipUserObject_t handle, unsigned count) {
  return user_objects.release(handle, count);
}

Result<> graph_retain_user_object(hipGraph_t graph, hipUserObject_t handle, unsigned count,
                                  unsigned flags) {
  return user_objects.retain_in(TRY(lookup_graph(graph)), handle, count, flags);
}

Result<> graph_release_user_object(hipGraph_t graph, hipUserObject_t handle, unsigned count) {
  return user_objects.release_in(TRY(lookup_graph(graph)), handle, count);
}

}  // namespace gpumock::hip
