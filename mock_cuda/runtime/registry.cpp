#include "mock_cuda/runtime/registry.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "core/ledger/handles.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/launches.hpp"
#include "core/support/immortal.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {
namespace {

struct ManagedVariable {
  void** pointer;
  const char* name;
  size_t size;
};

struct Binary;

struct Symbol {
  Binary* binary;
  const char* name;
  CUkernel kernel = nullptr;
};

struct Binary {
  const void* image = nullptr;
  CUlibrary library = nullptr;
  std::vector<ManagedVariable> managed;
  std::deque<Symbol> symbols;
};

// A template's instance may be in several binaries, and is taken from the first.
using Symbols = std::multimap<const void*, Symbol*>;

// It has a lock of its own, because registration comes before main(), and must not start the
// machine. It is never held during a call of the driver, which may release the machine's lock.
struct Registry {
  std::mutex mutex;
  std::deque<Binary> binaries;  // kept when unregistered, since another thread may be loading one
  Symbols kernels;
  Symbols variables;
  std::map<const void*, Variable> managed;  // by their addresses
  CUcontext managed_home = nullptr;
  std::set<const void*> located;  // under the machine's lock
};

Registry& registry() { return core::immortal<Registry>(); }

Binary& binary_of(void** handle) { return *reinterpret_cast<Binary*>(handle); }

Symbol* find_symbol(Symbols& symbols, const void* address) {
  const std::lock_guard guard(registry().mutex);
  const auto found = symbols.lower_bound(address);
  return found != symbols.end() && found->first == address ? found->second : nullptr;
}

void add_symbol(Symbols Registry::*symbols, void** binary, const void* address, const char* name) {
  const std::lock_guard guard(registry().mutex);
  (registry().*symbols)
      .emplace(address, &binary_of(binary).symbols.emplace_back(Symbol{&binary_of(binary), name}));
}

// What the runtime keeps is no leak.
void keep(const void* handle) { core::find_handle(handle)->object->make_driver_owned(); }

Result<CUlibrary> library_of(Binary& binary) {
  if (!binary.library) {
    CUlibrary loaded = TRY(
        ask(&Driver::cuLibraryLoadData, binary.image, nullptr, nullptr, 0U, nullptr, nullptr, 0U));
    keep(loaded);
    // Another thread may have loaded it meanwhile.
    if (binary.library) core::find_handle(loaded)->object->destroy();
    if (!binary.library) binary.library = loaded;
  }
  return binary.library;
}

Result<CUkernel> load_kernel(Symbol& symbol) {
  if (symbol.kernel) return symbol.kernel;
  Result<CUkernel> found =
      ask(&Driver::cuLibraryGetKernel, TRY(library_of(*symbol.binary)), symbol.name);
  REQUIRE(found.failure().code != CUDA_ERROR_NOT_FOUND, cudaErrorSymbolNotFound,
          "the device code has no kernel \"{}\"", symbol.name);
  return symbol.kernel = TRY(found);
}

// A managed variable is one for all devices, and outlasts their resets. So it lives in a context
// that the program never sees.
Result<> push_managed_home() {
  if (registry().managed_home) return driver(&Driver::cuCtxPushCurrent, registry().managed_home);
  registry().managed_home = TRY(ask(&Driver::cuCtxCreate, nullptr, 0U, 0));
  keep(registry().managed_home);
  return {};
}

Result<> place_in_current_context(Binary& binary) {
  for (const auto& [pointer, name, size] : binary.managed) {
    TRY(driver(&Driver::cuLibraryGetManaged, pointer, nullptr, TRY(library_of(binary)), name));
    const std::lock_guard guard(registry().mutex);
    registry().managed[*pointer] = {name, *pointer, size};
  }
  return {};
}

}  // namespace

Result<Variable> lookup_variable(const void* address) {
  if (const std::lock_guard guard(registry().mutex); registry().managed.contains(address)) {
    return registry().managed.at(address);
  }
  const Symbol* symbol = find_symbol(registry().variables, address);
  REQUIRE(symbol, cudaErrorInvalidSymbol,
          "symbol is {}, which is no __device__ or __constant__ variable", address);
  Variable variable{symbol->name};
  TRY(driver(&Driver::cuLibraryGetGlobal, &variable.address, &variable.size,
             TRY(library_of(*symbol->binary)), symbol->name));
  return variable;
}

bool is_in_located_variable(const void* address, size_t size) {
  const core::Allocation* memory = core::find_allocation(address);
  return memory && memory->is_live() && registry().located.contains(memory->address()) &&
         core::fits_within(memory->offset_of(address), size, memory->size());
}

Result<CUkernel> lookup_stub(const void* stub) {
  Symbol* symbol = find_symbol(registry().kernels, stub);
  REQUIRE(symbol, cudaErrorInvalidDeviceFunction, "{} is no __global__ function", stub);
  return load_kernel(*symbol);
}

Result<CUkernel> kernel_of(const void* function) {
  REQUIRE(function, cudaErrorInvalidDeviceFunction, "func is null");
  Symbol* symbol = find_symbol(registry().kernels, function);
  return symbol ? load_kernel(*symbol) : as<CUkernel>(function);
}

const char* name_of_stub(const void* stub) {
  const Symbol* symbol = find_symbol(registry().kernels, stub);
  return symbol ? symbol->name : nullptr;
}

const void* stub_of(CUkernel kernel) {
  const std::lock_guard guard(registry().mutex);
  for (const auto& [stub, symbol] : registry().kernels) {
    if (kernel && symbol->kernel == kernel) return stub;
  }
  return nullptr;
}

Result<> place_managed_variables(void** binary) {
  TRY(push_managed_home());
  const Result<> placed = place_in_current_context(binary_of(binary));
  TRY(ask(&Driver::cuCtxPopCurrent));
  return placed;
}

Result<> get_symbol_address(void** address, const void* symbol) {
  void* found = TRY(lookup_variable(symbol)).address;
  registry().located.insert(found);
  return give(address, found);
}

Result<> get_symbol_size(size_t* size, const void* symbol) {
  return give(size, TRY(lookup_variable(symbol)).size);
}

// readability-named-parameter)
#pragma GCC visibility push(default)
extern "C" {

void** __cudaRegisterFatBinary(void* image) {
  const std::lock_guard guard(registry().mutex);
  return reinterpret_cast<void**>(&registry().binaries.emplace_back(Binary{image}));
}

void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}

// Its library stays loaded: this runs at exit, where unloading would wait for work that nobody
// needs.
void __cudaUnregisterFatBinary(void** handle) {
  const Binary* binary = &binary_of(handle);
  const std::lock_guard guard(registry().mutex);
  for (Symbols* symbols : {&registry().kernels, &registry().variables}) {
    std::erase_if(*symbols, [&](const auto& item) { return item.second->binary == binary; });
  }
  for (const ManagedVariable& variable : binary->managed)
    registry().managed.erase(*variable.pointer);
}

void __cudaRegisterFunction(void** binary, const char* stub, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  add_symbol(&Registry::kernels, binary, stub, name);
  gpumock::core::note_kernel(name);
}

void __cudaRegisterVar(void** binary, char* shadow, char*, const char* name, int, size_t, int,
                       int) {
  add_symbol(&Registry::variables, binary, shadow, name);
}

void __cudaRegisterManagedVar(void** binary, void** pointer, char*, const char* name, int,
                              size_t size, int, int) {
  const std::lock_guard guard(registry().mutex);
  binary_of(binary).managed.push_back({pointer, name, size});
}
}
#pragma GCC visibility pop
// readability-named-parameter)

}  // namespace gpumock::cudart
