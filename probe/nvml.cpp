#include "probe/nvml.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "probe/answers.hpp"

namespace gpumock::probe {
namespace {

// Not every toolkit has nvml.h, so these few calls do without it.
template <typename... Arguments>
bool nvml_succeeds(const char* function, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  void* address = library ? dlsym(library, function) : nullptr;
  return address && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
}

}  // namespace

void add_nvml_keys(Json& section, const char* pci_bus_id, std::size_t total_memory) {
  char release[80]{};
  void* device = nullptr;
  struct {
    std::uint64_t total, free, used;
  } memory{};
  if (!nvml_succeeds("nvmlInit_v2") ||
      !nvml_succeeds("nvmlSystemGetDriverVersion", release, unsigned{sizeof release}) ||
      !nvml_succeeds("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id, &device) ||
      !nvml_succeeds("nvmlDeviceGetMemoryInfo", device, &memory)) {
    return say("note",
               "NVML does not answer, so driver_release and reserved_memory are the default's");
  }
  section["driver_release"] = release;
  section["reserved_memory"] = memory.total - std::min<std::uint64_t>(memory.total, total_memory);
}

}  // namespace gpumock::probe
