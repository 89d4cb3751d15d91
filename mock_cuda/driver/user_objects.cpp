// A user object is a destructor that runs once neither the application nor a graph needs it.
#include "core/sim/driver_threads.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/graph.hpp"
#include "mock_cuda/driver/kinds.hpp"

namespace gpumock::cuda {
namespace {

class UserObject : public core::Object {
 public:
  using Handle = CUuserObject;
  static constexpr const core::Kind& kind = user_object_kind;
  static constexpr const char* role = "object";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_VALUE;

  UserObject(CUhostFn destructor, void* pointer)
      : Object(kind), destructor_(destructor), pointer_(pointer) {}

 private:
  void on_death() override {
    core::post_callback({[destructor = destructor_, pointer = pointer_] { destructor(pointer); }});
  }

  CUhostFn destructor_;
  void* pointer_;
};

Result<> check_count(unsigned count) {
  REQUIRE_VALID(count > 0 && count <= INT32_MAX, "count is {}, but must be from 1 to INT_MAX",
                count);
  return {};
}

Result<> require_references(const UserObject& object, std::uint64_t held, unsigned count,
                            const char* holder) {
  if (count <= held) return {};
  return core::reject(Rule::double_release, CUDA_ERROR_INVALID_VALUE,
                      fmt::format("{} gives up {} references to {}, but has {}", holder, count,
                                  object.describe(), held),
                      {&object});
}

}  // namespace

Result<> user_object_create(CUuserObject* handle, void* pointer, CUhostFn destructor,
                            unsigned count, unsigned flags) {
  TRY(given(handle, "object_out"));
  REQUIRE_VALID(destructor, "destroy is null");
  REQUIRE_VALID(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, "flags is {:#x}", flags);
  TRY(check_count(count));
  UserObject& object = create<UserObject>(destructor, pointer);
  if (count > 1) object.retain(count - 1);
  return give(handle, handle_of(object));
}

Result<> user_object_retain(CUuserObject handle, unsigned count) {
  UserObject& object = TRY(lookup<UserObject>(handle));
  TRY(check_count(count));
  REQUIRE_VALID(object.references() <= UINT32_MAX - count, "{} has too many references",
                object.describe());
  object.retain(count);
  return {};
}

Result<> user_object_release(CUuserObject handle, unsigned count) {
  UserObject& object = TRY(lookup_for_destroy<UserObject>(handle));
  TRY(check_count(count));
  TRY(require_references(object, object.references(), count, "the application"));
  object.release(count);
  return {};
}

Result<> graph_retain_user_object(CUgraph graph_handle, CUuserObject handle, unsigned count,
                                  unsigned flags) {
  Graph& graph = TRY(lookup_graph(graph_handle));
  UserObject& object = TRY(lookup<UserObject>(handle));
  TRY(check_count(count));
  REQUIRE_VALID(flags <= CU_GRAPH_USER_OBJECT_MOVE, "flags is {:#x}", flags);
  const bool moves = flags == CU_GRAPH_USER_OBJECT_MOVE;
  if (moves) TRY(require_references(object, object.references(), count, "the application"));
  graph.kept.add(object, count);
  if (moves) object.release(count);
  return {};
}

Result<> graph_release_user_object(CUgraph graph_handle, CUuserObject handle, unsigned count) {
  Graph& graph = TRY(lookup_graph(graph_handle));
  UserObject& object = TRY(lookup<UserObject>(handle));
  TRY(check_count(count));
  TRY(require_references(object, graph.kept.count_of(object), count, "the graph"));
  graph.kept.remove(object, count);
  return {};
}

}  // namespace gpumock::cuda
