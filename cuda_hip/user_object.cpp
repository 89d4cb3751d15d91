#include "cuda_hip/user_object.hpp"

#include "core/sim/driver_threads.hpp"

namespace gpumock::cuda_hip {
namespace {

// As both APIs number their flags.
constexpr unsigned no_destructor_sync = 1;
constexpr unsigned move_references = 1;

class UserObject : public Object {
 public:
  UserObject(const Kind& kind, void (*destructor)(void*), void* pointer)
      : Object(kind), destructor_(destructor), pointer_(pointer) {}

 private:
  void on_death() override {
    post_callback({[destructor = destructor_, pointer = pointer_] { destructor(pointer); }});
  }

  void (*destructor_)(void*);
  void* pointer_;
};

Result<> check_reference_count(unsigned count) {
  REQUIRE_VALID(count > 0 && count <= INT32_MAX, "count is {}, but must be from 1 to INT_MAX",
                count);
  return {};
}

}  // namespace

Result<Object&> UserObjects::find(const void* handle, unsigned count) const {
  Object& object = TRY(core::lookup(handle, kind, code_for(handle), "object"));
  TRY(check_reference_count(count));
  return object;
}

Result<> UserObjects::require_references(const Object& object, std::uint64_t held, unsigned count,
                                         const char* holder) const {
  if (count <= held) return {};
  return reject(Rule::double_release, misuse,
                fmt::format("{} gives up {} references to {}, but has {}", holder, count,
                            object.describe(), held),
                {&object});
}

Result<> UserObjects::create(void* output, void* pointer, void (*destructor)(void*), unsigned count,
                             unsigned flags) const {
  const void*& handle = TRY(given(static_cast<const void**>(output), "object_out"));
  REQUIRE_VALID(destructor, "destroy is null");
  REQUIRE_VALID(flags == no_destructor_sync, "flags is {:#x}", flags);
  TRY(check_reference_count(count));
  Object& object = cuda_hip::create<UserObject>(kind, destructor, pointer);
  if (count > 1) object.retain(count - 1);
  handle = object.address();
  return {};
}

Result<> UserObjects::retain(const void* handle, unsigned count) const {
  Object& object = TRY(find(handle, count));
  REQUIRE_VALID(object.references() <= UINT32_MAX - count, "{} has too many references",
                object.describe());
  object.retain(count);
  return {};
}

Result<> UserObjects::release(const void* handle, unsigned count) const {
  Object& object = TRY(lookup_for_release(handle, kind, code_for(handle), "object"));
  TRY(check_reference_count(count));
  TRY(require_references(object, object.references(), count, "the application"));
  object.release(count);
  return {};
}

Result<> UserObjects::retain_in(Graph& graph, const void* handle, unsigned count,
                                unsigned flags) const {
  Object& object = TRY(find(handle, count));
  REQUIRE_VALID(flags <= move_references, "flags is {:#x}", flags);
  const bool moves = flags == move_references;
  if (moves) TRY(require_references(object, object.references(), count, "the application"));
  graph.kept.add(object, count);
  if (moves) object.release(count);
  return {};
}

Result<> UserObjects::release_in(Graph& graph, const void* handle, unsigned count) const {
  Object& object = TRY(find(handle, count));
  TRY(require_references(object, graph.kept.count_of(object), count, "the graph"));
  graph.kept.remove(object, count);
  return {};
}

}  // namespace gpumock::cuda_hip
