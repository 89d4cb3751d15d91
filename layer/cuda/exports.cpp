// Exports every symbol of the driver's. Those that the table models go through a boundary, and the
// others jump straight on.
#include "core/calls/exports.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/calls/boundary.hpp"
#include "core/calls/convention.hpp"
#include "core/calls/result_texts.hpp"
#include "core/support/immortal.hpp"
#include "layer/cuda/call.hpp"
#include "layer/cuda/older_versions.hpp"

extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();

namespace gpumock::layer::cuda {

// An exported function. The jumps below know where `target` lies.
struct Symbol {
  void* target = nullptr;
  const char* name;
  bool is_per_thread;
  const char* known_as;  // the table's body, or its name for another version
  void (*stub)();
  void* function = nullptr;  // the driver's
  const core::EntryPoint* entry = nullptr;
  std::string_view observed_as;
  std::optional<core::AnyFunction> observer;
};

// This thread's latest call of any.
struct Arrival {
  Symbol* symbol;
  const void* caller;
};
[[gnu::tls_model("initial-exec"),
  gnu::used]] constinit thread_local Arrival latest_arrival asm("gpumock_arrival"){};

// Notes the arrival, and leaves the arguments as they are.
asm(R"(.pushsection .text
gpumock_arrive:
  movq gpumock_arrival@gottpoff(%rip), %r10
  movq %r11, %fs:(%r10)
  movq (%rsp), %rax
  movq %rax, %fs:8(%r10)
  jmp *(%r11)
.popsection)");

#define DEFINE_STUB(id, label, per_thread, known_as)                                           \
  void id##_stub() asm(label);                                                                 \
  [[gnu::used]] constinit Symbol id##_symbol asm("gpumock_" label){nullptr, label, per_thread, \
                                                                   known_as, id##_stub};       \
  asm(".pushsection .text\n.globl " label "\n.type " label ", @function\n" label               \
      ":\nendbr64\nleaq gpumock_" label "(%rip), %r11\njmp gpumock_arrive\n.size " label       \
      ", .-" label "\n.popsection");
#define MODELLED(name, body, purpose, risk, symbol, since, twin, ...) \
  WITH_TWIN_##twin(DEFINE_STUB, symbol##_export, #symbol, "newest::" #body)
#define ALIAS(symbol, function, since, twin, arity) \
  WITH_TWIN_##twin(DEFINE_STUB, symbol##_export, #symbol, #function)
#define NOT_MODELLED(symbol, since, twin) \
  WITH_TWIN_##twin(DEFINE_STUB, symbol##_export, #symbol, "unmodelled::" #symbol)
#include "mock_cuda/driver/abi/entry_points.def"

namespace {

constexpr Symbol* symbols[] = {
#define ADDRESS(id, ...) &id##_symbol,
#define MODELLED(name, body, purpose, risk, symbol, since, twin, ...) \
  WITH_TWIN_##twin(ADDRESS, symbol##_export, "", )
#define ALIAS(symbol, function, since, twin, arity) WITH_TWIN_##twin(ADDRESS, symbol##_export, "", )
#define NOT_MODELLED(symbol, since, twin) WITH_TWIN_##twin(ADDRESS, symbol##_export, "", )
#include "mock_cuda/driver/abi/entry_points.def"
};

constinit core::Api api{.names = {"cuda"},
                        .out_of_memory = CUDA_ERROR_OUT_OF_MEMORY,
                        .device_lost = CUDA_ERROR_ECC_UNCORRECTABLE};
constexpr core::FaultCodes fault_codes{.no_device = CUDA_ERROR_NO_DEVICE,
                                       .resources = CUDA_ERROR_OUT_OF_MEMORY,
                                       .device_memory = CUDA_ERROR_OUT_OF_MEMORY,
                                       .launch = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                                       .execution = CUDA_ERROR_LAUNCH_FAILED};

// For a spy that calls on at some other time.
Arrival arrival_at(const core::EntryPoint& entry) {
  if (latest_arrival.symbol && latest_arrival.symbol->entry == &entry) return latest_arrival;
  return {*std::ranges::find(symbols, &entry, &Symbol::entry), latest_arrival.caller};
}

template <core::EntryPoint& entry, typename Signature>
struct Body;

template <core::EntryPoint& entry, typename... Arguments>
struct Body<entry, CUresult(Arguments...)> {
  static Result<> run(Arguments... arguments) {
    const auto [symbol, caller] = arrival_at(entry);
    if (!symbol->observer) symbol->observer = find_observer(symbol->observed_as);
    const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(symbol->function);
    if (!function) return Failure{CUDA_ERROR_NOT_SUPPORTED};
    const auto forward = [&] { return function(arguments...); };
    const Relay relay(forward);
    Call call(relay, {&entry, caller, symbol->is_per_thread});
    Result<> checked;
    static_cast<void>(((checked = call.take(arguments)).ok() && ...));
    return checked.ok() ? observe(*symbol->observer, call, arguments...) : checked;
  }
};

#define TABLE "mock_cuda/driver/abi/entry_points.def"
#define BOUNDARY(entry, name, body, symbol, ...)                                              \
  core::Boundary<entry, &Body<entry, decltype(symbol)>::run, core::PlainConvention<CUresult>, \
                 decltype(symbol)>
#include "core/calls/generate_entry_points.def"

constexpr core::SymbolName symbol_names[] = {
#define MODELLED(name, body, purpose, risk, symbol, since, twin, ...) \
  WITH_TWIN_##twin(NAME_OF_ENTRY, , #symbol, name##_entry)
#include "mock_cuda/driver/abi/entry_points.def"
};

struct Wrapper {
  const core::EntryPoint* entry;
  void* target;
  const char* observed_as;
};

// A spy has the newest version's signature, so it does not see the others.
template <core::EntryPoint& entry, typename Signature>
void* unspied() {
  return reinterpret_cast<void*>(
      &core::Boundary<entry, &Body<entry, Signature>::run, core::PlainConvention<CUresult>,
                      Signature>::original);
}

std::unordered_map<std::string_view, Wrapper> wrappers() {
  return {
#define MODELLED(name, body, ...) \
  {"newest::" #body, {&name##_entry, reinterpret_cast<void*>(&name##_boundary::enter), #name}},
#include "mock_cuda/driver/abi/entry_points.def"
#define OTHER(function, entry)                                               \
  {                                                                          \
#function, { &(entry), unspied<entry, decltype(function)>(), #function } \
  }
      OTHER(older::ctx_create_v2, cuCtxCreate_entry),
      OTHER(older::ctx_create_v3, cuCtxCreate_entry),
      OTHER(older::get_proc_address_v1, cuGetProcAddress_entry),
      OTHER(older::graph_add_kernel_node_v1, cuGraphAddKernelNode_entry),
      OTHER(older::graph_add_node_v1, cuGraphAddNode_entry),
      OTHER(older::graph_exec_kernel_node_set_params_v1, cuGraphExecKernelNodeSetParams_entry),
      OTHER(older::graph_exec_update_v1, cuGraphExecUpdate_entry),
      OTHER(older::graph_instantiate_v1, cuGraphInstantiate_entry),
      OTHER(older::mem_prefetch_async_v1, cuMemPrefetchAsync_entry),
      OTHER(older::memcpy_3d_batch_async_v1, cuMemcpy3DBatchAsync_entry),
      OTHER(older::memcpy_batch_async_v1, cuMemcpyBatchAsync_entry),
      OTHER(older::stream_begin_capture_v1, cuStreamBeginCapture_entry),
      OTHER(unmodelled::cuGreenCtxStreamCreate, cuGreenCtxStreamCreate_refused),
      OTHER(unmodelled::cuGreenCtxRecordEvent, cuGreenCtxRecordEvent_refused),
      OTHER(unmodelled::cuGreenCtxWaitEvent, cuGreenCtxWaitEvent_refused),
      OTHER(unmodelled::cuSignalExternalSemaphoresAsync, cuSignalExternalSemaphoresAsync_refused),
      OTHER(unmodelled::cuWaitExternalSemaphoresAsync, cuWaitExternalSemaphoresAsync_refused),
  };
}

struct StubsByFunction : std::unordered_map<const void*, void*> {};

// What a later driver has added stays its own.
Result<> get_proc_address(Call& call, const char* /*name*/, void** output) {
  call.explains_failure = true;
  TRY(call.forward());
  const auto& stubs = core::immortal<StubsByFunction>();
  if (const auto stub = stubs.find(*output); stub != stubs.end()) *output = stub->second;
  return {};
}

CUresult lack_function() { return CUDA_ERROR_NOT_SUPPORTED; }

constexpr core::ResultText result_texts[] = {
#include "mock_cuda/driver/api/errors.def"
};

[[gnu::constructor]] void register_layer() {
  OBSERVE(cuGetProcAddress, get_proc_address);
  OBSERVE(older::get_proc_address_v1, get_proc_address);
  const auto by_body = wrappers();
  for (Symbol* symbol : symbols) {
    symbol->function = driver_symbol(symbol->name);
    symbol->target = symbol->function ? symbol->function : reinterpret_cast<void*>(lack_function);
    const auto wrapper = by_body.find(symbol->known_as);
    if (wrapper == by_body.end()) continue;
    symbol->entry = wrapper->second.entry;
    symbol->target = wrapper->second.target;
    symbol->observed_as = wrapper->second.observed_as;
    if (symbol->function)
      core::immortal<StubsByFunction>().emplace(symbol->function,
                                                reinterpret_cast<void*>(symbol->stub));
  }
  static constexpr auto codes = core::named_codes(result_texts);
  static constexpr const Kind* kinds[] = {
      &context_type,         &stream_type,         &event_type,
      &graph_type,           &executable_type,     &module_type,
      &library_type,         &link_type,           &pool_type,
      &array_type,           &mipmap_type,         &memory_kinds.device,
      &memory_kinds.managed, &memory_kinds.pinned, &memory_kinds.registered,
      &memory_kinds.pool};
  api.symbols = symbol_names;
  api.names.codes = codes;
  api.kinds = kinds;
  register_entry_points();
}

}  // namespace
}  // namespace gpumock::layer::cuda
