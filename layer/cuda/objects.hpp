// What the layer keeps of CUDA's objects.
#pragma once

#include <map>

#include "core/streams/stream.hpp"
#include "cuda_hip/memory_kinds.hpp"
#include "layer/commands.hpp"
#include "layer/cuda/driver.hpp"
#include "layer/handle_types.hpp"

namespace gpumock::layer::cuda {

struct HandleType : Kind {
  Code invalid;
  const char* role;
  // No function gives one out past the layer, so a dead one is surely stale.
  bool is_always_seen;
};

inline constexpr HandleType context_type{
    {"CUcontext", "destroyed"}, CUDA_ERROR_INVALID_CONTEXT, "ctx", false};
inline constexpr HandleType stream_type{
    {"CUstream", "destroyed"}, CUDA_ERROR_INVALID_HANDLE, "hStream", true};
inline constexpr HandleType event_type{
    {"CUevent", "destroyed"}, CUDA_ERROR_INVALID_HANDLE, "hEvent", true};
inline constexpr HandleType graph_type{
    {"CUgraph", "destroyed"}, CUDA_ERROR_INVALID_VALUE, "hGraph", true};
inline constexpr HandleType executable_type{
    {"CUgraphExec", "destroyed"}, CUDA_ERROR_INVALID_VALUE, "hGraphExec", true};
inline constexpr HandleType module_type{
    {"CUmodule", "unloaded"}, CUDA_ERROR_INVALID_HANDLE, "hmod", false};
inline constexpr HandleType library_type{
    {"CUlibrary", "unloaded"}, CUDA_ERROR_INVALID_HANDLE, "library", false};
inline constexpr HandleType link_type{
    {"CUlinkState", "destroyed"}, CUDA_ERROR_INVALID_HANDLE, "state", false};
inline constexpr HandleType pool_type{
    {"CUmemoryPool", "destroyed"}, CUDA_ERROR_INVALID_VALUE, "pool", false};
inline constexpr HandleType array_type{
    {"CUarray", "destroyed"}, CUDA_ERROR_INVALID_HANDLE, "hArray", false};
inline constexpr HandleType mipmap_type{
    {"CUmipmappedArray", "destroyed"}, CUDA_ERROR_INVALID_HANDLE, "hMipmappedArray", false};

inline constexpr cuda_hip::MemoryKinds memory_kinds;
inline constexpr Kind capture_kind{"capture", "ended"};

class Stream;

class Context : public Object {
 public:
  Context() : Object(context_type) {}

  using Object::set_name;

  // What the host must know to have finished, to know that it is idle.
  Tasks work();
  Stream& default_stream(bool is_per_thread);
  // Destroys all that it contains.
  void shut_down();
  // For an object that the application may destroy after the context, or leave to die with it.
  void add_dependent(Object& object);

 private:
  friend class Stream;

  Ref<Stream> legacy_;
  std::map<std::uint64_t, Ref<Stream>> per_thread_;
  core::Tails blocking_tails_;  // that the legacy stream has not waited for
  core::Tails other_tails_;
  std::vector<Ref<Object>> dependents_;
};

// One that was made past the layer is entered as the driver's own.
Context& context_at(CUcontext handle);
// Null if this thread has none.
Context* current_context();

class Plain : public Object {
 public:
  Plain(const Kind& kind, Context* context) : Object(kind) {
    if (context) add_parent(*context);
  }
};

class Stream : public core::Queue {
 public:
  using Role = core::Stream::Role;

  Stream(Context& context, Role role);

  Context& context() const { return context_; }
  Ref<Task> enqueue(Command&& command, std::span<const Ref<Task>> waits_for = {});
  Tasks work() const;

 private:
  Context& context_;
  Role role_;
  Ref<core::Tails::Tail> tail_ = new core::Tails::Tail;
};

class Event : public Plain {
 public:
  explicit Event(Context* its_context) : Plain(event_type, its_context), context(its_context) {}

  Context* context;
  Ref<Task> task;
  // It stands for work that is not on the timeline, such as another process's.
  bool is_foreign = false;

 private:
  void on_death() override { task = nullptr; }
};

class Graph : public Plain {
 public:
  Graph() : Plain(graph_type, nullptr) {}

  std::map<CUgraphNode, core::SiteId> origins;

 private:
  void on_death() override { origins.clear(); }
};

}  // namespace gpumock::layer::cuda

TYPE_OF(CUcontext, cuda::context_type);
TYPE_OF(CUstream, cuda::stream_type);
TYPE_OF(CUevent, cuda::event_type);
TYPE_OF(CUgraph, cuda::graph_type);
TYPE_OF(CUgraphExec, cuda::executable_type);
TYPE_OF(CUmodule, cuda::module_type);
TYPE_OF(CUlibrary, cuda::library_type);
TYPE_OF(CUlinkState, cuda::link_type);
TYPE_OF(CUmemoryPool, cuda::pool_type);
TYPE_OF(CUarray, cuda::array_type);
TYPE_OF(CUmipmappedArray, cuda::mipmap_type);
