#include "layer/cuda/driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <unordered_map>

#include "core/os/layers.hpp"
#include "core/os/sonames.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/report/folding.hpp"
#include "core/report/symbols.hpp"
#include "core/support/immortal.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::layer::cuda {
namespace {

// What these make for themselves is not the program's.
constexpr std::string_view vendors_libraries[] = {
    "libcublas",   "libcudnn",    "libcufft",   "libcurand", "libcusparse",
    "libcusolver", "libcutensor", "libcupti",   "libcufile", "libcudss",
    "libnccl",     "libnvshmem",  "libnpp",     "libnvjpeg", "libnvinfer",
    "libnvidia-",  "libnvcuvid",  "libnvoptix", "libcuda.so"};

struct CallingCode {
  core::CodeAddress place;
  bool is_vendors = false;
  std::optional<bool> is_runtimes;
};
struct CallingCodes : std::unordered_map<const void*, CallingCode> {};

CallingCode& calling_code(const void* address) {
  const auto [found, is_new] = core::immortal<CallingCodes>().try_emplace(address);
  CallingCode& code = found->second;
  if (!is_new) return code;
  code.place = core::locate_code(static_cast<const char*>(address) - 1);
  const std::string_view name = code.place.library ? core::base_name(code.place.library->path) : "";
  code.is_vendors =
      std::ranges::any_of(vendors_libraries, [&](auto start) { return name.starts_with(start); });
  if (name.starts_with("libcudart.")) code.is_runtimes = true;
  return code;
}

void* open_driver() {
  std::string path = core::variable_text(core::real_cuda_variable);
  if (path.empty()) path = core::installed_driver(core::sonames::mock_cuda);
  void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    core::print_error(fmt::format("cannot load this machine's CUDA driver: {}",
                                  path.empty() ? "there is none" : dlerror()));
  }
  return library;
}

}  // namespace

void* driver_symbol(const char* name) {
  static void* const library = open_driver();
  void* symbol = library ? dlsym(library, name) : nullptr;
  // What an older driver lacks is no error of the program's.
  if (!symbol) dlerror();
  return symbol;
}

bool is_vendors_code(const void* address) { return calling_code(address).is_vendors; }

core::Caller caller_at(const void* address) {
  CallingCode& code = calling_code(address);
  if (code.is_vendors) return core::Caller::vendor;
  if (!code.is_runtimes)
    code.is_runtimes = core::is_cuda_runtimes(*core::symbolize(code.place).back());
  return *code.is_runtimes ? core::Caller::runtime : core::Caller::program;
}

}  // namespace gpumock::layer::cuda
