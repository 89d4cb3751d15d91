#include "mock_cuda/preload/python_bindings.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "mock_cuda/preload/fake_runtime.hpp"
#include "mock_cuda/preload/symbol_file.hpp"

namespace gpumock::preload {
namespace {

// From Python's stable ABI. A list of slots ends with an id of 0.
struct ModuleSlot {
  int id;
  int (*function)(void* module);
};
constexpr int execution_slot = 2;

// PyModuleDef, after the header that every object has.
struct ModuleDefinition {
  void* bookkeeping[3];
  const char* name;
  const char* documentation;
  std::ptrdiff_t state_size;
  void* methods;
  ModuleSlot* slots;
};

template <typename Result, typename... Arguments>
Result call_python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

// The module would make this choice in each of its functions.
bool wants_per_thread_stream() {
  const char* value = std::getenv("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM");
  return value && std::atoi(value) != 0;
}

// The symbol that the runtime's header makes of the name; null if the fake has none.
void* function_of_fake(void* fake, int version, const char* name) {
  const bool is_renamed = version == 12 && (std::strcmp(name, "cudaGetDeviceProperties") == 0 ||
                                            std::strcmp(name, "cudaStreamGetCaptureInfo") == 0);
  for (const char* twin : {"_ptsz", "_ptds", ""}) {
    if (*twin != '\0' && !wants_per_thread_stream()) continue;
    char symbol[128];
    std::snprintf(symbol, sizeof symbol, "%s%s%s", name, is_renamed ? "_v2" : "", twin);
    if (void* function = dlsym(fake, symbol)) return function;
  }
  return nullptr;
}

// The table maps "_cudaMalloc" to a capsule with a function of cudaMalloc's type.
int redirect_exports(void* module) {
  void* table = call_python<void*>("PyDict_GetItemString",
                                   call_python<void*>("PyModule_GetDict", module), "__pyx_capi__");
  if (!table) return 0;
  const int version =
      call_python<void*>("PyDict_GetItemString", table, "_cudaMemGetDefaultMemPool") ? 13 : 12;
  void* fake = open_fake_runtime(version);
  std::ptrdiff_t position = 0;
  void* key = nullptr;
  void* capsule = nullptr;
  while (fake && call_python<int>("PyDict_Next", table, &position, &key, &capsule) != 0) {
    const char* name = call_python<const char*>("PyUnicode_AsUTF8", key);
    if (!name || !std::string_view(name).starts_with("_cuda")) continue;
    if (void* function = function_of_fake(fake, version, name + 1))
      call_python<int>("PyCapsule_SetPointer", capsule, function);
  }
  dlerror();
  return 0;
}

// The name of the function that defines the module; null for any other file.
const char* definer_in(const char* path) {
  if (std::strstr(path, "/cuda/bindings/_internal/runtime.")) return "PyInit_runtime";
  return std::strstr(path, "/cuda/bindings/_bindings/cyruntime.") ? "PyInit_cyruntime" : nullptr;
}

// Python runs a module's execution slots in order, and only then lets another module import it.
void add_last_execution_slot(ModuleDefinition& definition) {
  size_t count = 0;
  while (definition.slots[count].id != 0) ++count;
  auto* slots = static_cast<ModuleSlot*>(std::calloc(count + 2, sizeof(ModuleSlot)));
  if (!slots) return;
  std::copy_n(definition.slots, count, slots);
  slots[count] = {execution_slot, redirect_exports};
  definition.slots = slots;
}

}  // namespace

void redirect_python_bindings(const LoadedObject& object) {
  const char* definer = definer_in(object.path);
  // With this import, the function only returns the definition, and may be called twice.
  if (!definer || !object.may_import("PyModuleDef_Init")) return;
  const SymbolFile file(object);
  const auto symbol = std::ranges::find_if(file.symbols(), [&](const ElfW(Sym) & each) {
    return std::strcmp(file.name_of(each), definer) == 0;
  });
  if (symbol == file.symbols().end()) return;
  char* whole = reinterpret_cast<char* (*)()>(object.base + symbol->st_value)();
  // Objects have a longer header in a Python without the global lock, whose tag ends with "t".
  const size_t header = std::strstr(std::strrchr(object.path, '/'), "t-x86_64") ? 32 : 16;
  auto& definition = *reinterpret_cast<ModuleDefinition*>(whole + header);
  if (definition.slots) add_last_execution_slot(definition);
}

}  // namespace gpumock::preload
