// libcudart_static.a. A process has one state, so each function passes its call to the shared
// library. nvcc links it with no other library of ours, so that is opened on first use.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "core/calls/exports.hpp"
#include "mock_cuda/runtime/abi/declarations.hpp"
#include "mock_cuda/runtime/static/shared_runtime.hpp"

namespace gpumock::cudart {
namespace {

[[gnu::noinline]] void* resolve(void** cache, const char* name) {
  if (void* known = __atomic_load_n(cache, __ATOMIC_ACQUIRE)) return known;
  void* library = open_shared_runtime();
  void* function = library ? dlsym(library, name) : nullptr;
  if (!function) {
    std::fprintf(stderr, "gpumock: %s; start the program with `gpumock run`\n", dlerror());
    std::_Exit(127);
  }
  __atomic_store_n(cache, function, __ATOMIC_RELEASE);
  return function;
}

}  // namespace

// The type of a function that is not modelled, and so reads no argument.
cudaError_t takes_anything();

// Hidden, as NVIDIA's are, so that each library keeps to the runtime that it was linked with.
#define FORWARD(id, label, per_thread, arity, f)                                              \
  DEFINE_SYMBOL("hidden", id, label, arity, f) {                                              \
    static void* cache;                                                                       \
    return reinterpret_cast<decltype(&f)>(resolve(&cache, label))(EACH_##arity(ARGUMENT, f)); \
  }
#define MODELLED(name, body, purpose, risk, twin, arity, gate) \
  WITH_TWIN_##twin(FORWARD, name##_forwarder, #name, arity, name)
#define HELPER(name, twin, arity) WITH_TWIN_##twin(FORWARD, name##_forwarder, #name, arity, name)
#define NOT_MODELLED(name, twin) \
  WITH_TWIN_##twin(FORWARD, name##_forwarder, #name, 0, takes_anything)
#include "mock_cuda/runtime/abi/entry_points.def"

}  // namespace gpumock::cudart
