// The calls that make and destroy what has a handle, but for captures and executable graphs.
#include "core/support/immortal.hpp"
#include "layer/cuda/captures.hpp"
#include "layer/cuda/kernels.hpp"

namespace gpumock::layer::cuda {
namespace {

struct PrimaryContexts : std::map<CUdevice, Ref<Context>> {};

// Whether it ends with its context.
enum class Owner : std::uint8_t { context, process };

template <typename Handle, Owner owner>
Result<> create_plain(Call& call, Handle* output) {
  TRY(call.forward());
  auto& object = call.made(create<Plain>(*output, *type_of<Handle>,
                                         owner == Owner::context ? current_context() : nullptr));
  // The runtime loads a program's kernels by itself.
  const bool is_code = std::is_same_v<Handle, CUmodule> || std::is_same_v<Handle, CUlibrary>;
  if (is_code && call.caller() != core::Caller::program) object.make_driver_owned();
  return {};
}

template <typename Handle>
Result<> destroy_handle(Call& call, Handle handle) {
  const Ref<Object> object = find_live(handle, *type_of<Handle>);
  call.explains_failure = !object && handle;
  Result<> answer;
  if (call.forward_release(answer)) {
    if (object) object->destroy();
  } else if (call.explains_failure && call.caller() != core::Caller::vendor &&
             answer.failure().code == type_of<Handle>->invalid) {
    reject_garbage(handle, *type_of<Handle>, 0, type_of<Handle>->role);
  }
  return answer;
}

// It waits for the context first.
template <typename Handle>
Result<> destroy_when_idle(Call& call, Handle handle) {
  Context* context = current_context();
  const Tasks work = context ? context->work() : Tasks{};
  TRY(destroy_handle(call, handle));
  learn(work);
  return {};
}

template <typename Handle>
Result<> unload(Call& call, Handle handle) {
  const Result<> unloaded = destroy_when_idle(call, handle);
  forget_kernel_layouts();
  return unloaded;
}

Result<> load_module(Call& call, CUmodule* output) {
  Context* context = current_context();
  const Tasks work = context ? context->work() : Tasks{};
  TRY(create_plain<CUmodule, Owner::context>(call, output));
  learn(work);
  return {};
}

Result<> create_link(Call& call, unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/,
                     CUlinkState* output) {
  return create_plain<CUlinkState, Owner::process>(call, output);
}

Result<> create_context(Call& call, CUcontext* output) {
  TRY(call.forward());
  call.made(create<Context>(*output));
  return {};
}

void end_contents_of(Context& context) {
  context.shut_down();
  forget_kernel_layouts();
}

Result<> destroy_context(Call& call, CUcontext handle) {
  const Ref<Context> context = find_live<Context>(handle, context_type);
  Result<> answer;
  if (call.forward_release(answer) && context) {
    end_contents_of(*context);
    context->destroy();
  }
  return answer;
}

// The references of the runtime and of libraries are their own affair.
Result<> retain_primary(Call& call, CUcontext* output, CUdevice device) {
  TRY(call.forward());
  const bool is_programs = call.caller() == core::Caller::program;
  Ref<Context>& context = core::immortal<PrimaryContexts>()[device];
  if (!context || context->address() != *output ||
      find_live(*output, context_type) != context.get()) {
    context = &context_at(*output);
    context->set_name(fmt::format("primary of device {}", device));
    // It revives under the same handle.
    context->add_hold();
    context->destroy();
  }
  if (!is_programs) return {};
  context->references() == 0 ? context->hand_over() : context->retain();
  return {};
}

bool is_active(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  ASK(cuDevicePrimaryCtxGetState, device, &flags, &active);
  return active != 0;
}

Result<> release_primary(Call& call, CUdevice device) {
  const Ref<Context> context = core::immortal<PrimaryContexts>()[device];
  const bool is_programs = context && call.caller() == core::Caller::program;
  call.explains_failure = is_programs && context->references() == 0;
  Result<> answer;
  if (!call.forward_release(answer)) {
    if (call.explains_failure)
      TRY(core::require_reference(*context, answer.failure().code, "the context"));
    return answer;
  }
  if (is_programs && context->references() > 0) context->release();
  // As the process ends, the runtime lets go of it, which must not hide the program's leaks.
  if (is_programs && answer.ok() && !is_active(device)) end_contents_of(*context);
  return answer;
}

Result<> reset_primary(Call& call, CUdevice device) {
  TRY(call.forward());
  if (const Ref<Context> context = core::immortal<PrimaryContexts>()[device])
    end_contents_of(*context);
  return {};
}

Result<> create_stream(Call& call, CUstream* output, unsigned flags) {
  TRY(call.forward());
  const auto role =
      (flags & CU_STREAM_NON_BLOCKING) != 0 ? Stream::Role::non_blocking : Stream::Role::blocking;
  if (Context* context = current_context()) call.made(create<Stream>(*output, *context, role));
  return {};
}

Result<> destroy_stream(Call& call, CUstream handle) {
  TRY(destroy_handle(call, handle));
  end_captures_on(handle);
  return {};
}

template <bool is_foreign>
Result<> create_event(Call& call, CUevent* output) {
  TRY(call.forward());
  call.made(create<Event>(*output, current_context())).is_foreign = is_foreign;
  return {};
}

Result<> create_graph(Call& call, CUgraph* output) {
  TRY(call.forward());
  auto& graph = call.made(create<Graph>(*output));
  if (Context* context = current_context()) context->add_dependent(graph);
  return {};
}

[[gnu::constructor]] void observe_lifetimes() {
  OBSERVE(cuCtxCreate, create_context);
  OBSERVE(older::ctx_create_v2, create_context);
  OBSERVE(older::ctx_create_v3, create_context);
  OBSERVE(cuCtxDestroy, destroy_context);
  OBSERVE(cuCtxDetach, destroy_context);
  OBSERVE(cuDevicePrimaryCtxRetain, retain_primary);
  OBSERVE(cuDevicePrimaryCtxRelease, release_primary);
  OBSERVE(cuDevicePrimaryCtxReset, reset_primary);
  OBSERVE(cuStreamCreate, create_stream);
  OBSERVE(cuStreamCreateWithPriority, create_stream);
  OBSERVE(cuStreamDestroy, destroy_stream);
  OBSERVE(cuEventCreate, create_event<false>);
  OBSERVE(cuIpcOpenEventHandle, create_event<true>);
  OBSERVE(cuEventDestroy, destroy_handle<CUevent>);
  OBSERVE(cuGraphCreate, create_graph);
  OBSERVE(cuGraphClone, create_graph);
  OBSERVE(cuGraphDestroy, destroy_handle<CUgraph>);
  OBSERVE(cuGraphExecDestroy, destroy_handle<CUgraphExec>);
  OBSERVE(cuModuleLoad, load_module);
  OBSERVE(cuModuleLoadData, load_module);
  OBSERVE(cuModuleLoadDataEx, load_module);
  OBSERVE(cuModuleLoadFatBinary, load_module);
  OBSERVE(cuModuleUnload, unload<CUmodule>);
  OBSERVE(cuLibraryLoadData, create_plain<CUlibrary, Owner::process>);
  OBSERVE(cuLibraryLoadFromFile, create_plain<CUlibrary, Owner::process>);
  OBSERVE(cuLibraryUnload, unload<CUlibrary>);
  OBSERVE(cuLinkCreate, create_link);
  OBSERVE(cuLinkDestroy, destroy_handle<CUlinkState>);
  OBSERVE(cuMemPoolCreate, create_plain<CUmemoryPool, Owner::process>);
  OBSERVE(cuMemPoolImportFromShareableHandle, create_plain<CUmemoryPool, Owner::process>);
  OBSERVE(cuMemPoolDestroy, destroy_handle<CUmemoryPool>);
  OBSERVE(cuArrayCreate, create_plain<CUarray, Owner::context>);
  OBSERVE(cuArray3DCreate, create_plain<CUarray, Owner::context>);
  OBSERVE(cuArrayDestroy, destroy_when_idle<CUarray>);
  OBSERVE(cuMipmappedArrayCreate, create_plain<CUmipmappedArray, Owner::context>);
  OBSERVE(cuMipmappedArrayDestroy, destroy_when_idle<CUmipmappedArray>);
}

}  // namespace
}  // namespace gpumock::layer::cuda
