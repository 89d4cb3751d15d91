// Lookup of functions by name and version, and of private tables. Asking is no mistake.
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/os/libraries.hpp"
#include "core/os/lock.hpp"
#include "core/support/immortal.hpp"
#include "device_code/cuda/static_runtime.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/abi/symbols.hpp"
#include "mock_cuda/driver/abi/vendor_refusals.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

constexpr int first_version_with_per_thread_streams = 7000;

// CUDA defines the name to ask for as the symbol without its _vN.
bool is_version_of(const Symbol& symbol, std::string_view name) {
  if (symbol.since == 0 || symbol.since > profile().driver_version) return false;
  const size_t suffix = symbol.name.rfind("_v");
  return symbol.name.substr(0, suffix) == name;
}

// The program or library that made this call; null if its code is in no file.
const core::Library* calling_library() {
  std::array<void*, 16> frames{};
  {
    // The first call loads the unwinder, and a library's constructor may wait for the lock.
    const core::MachineUnlock unlock;
    backtrace(frames.data(), frames.size());
  }
  // A sanitizer's wrapper of backtrace() comes before the driver's frames.
  bool has_passed_driver = false;
  for (const void* frame : frames) {
    const core::Library* library = core::locate_code(frame).library;
    const bool is_driver = library && library->is_driver_side;
    if (has_passed_driver && !is_driver) return library;
    has_passed_driver |= is_driver;
  }
  return nullptr;
}

// Each asks several times, and is named once.
struct TableSeekers : std::set<const core::Library*> {};

// Empty unless the file has NVIDIA's runtime.
std::string explain_static_runtime(const std::string& path) {
  using device_code::StaticRuntime;
  const core::MachineUnlock unlock;
  const StaticRuntime runtime = device_code::static_runtime_of(path);
  if (runtime == StaticRuntime::none) return {};
  if (runtime != StaticRuntime::redirectable) {
    return fmt::format("{} {}. To fix: {}", path, why_not_redirected(runtime),
                       remedy_for(runtime, path));
  }
  return fmt::format(
      "{} has NVIDIA's CUDA runtime, which was not redirected, or has a newer function than "
      "gpumock's. To fix: start the program with `gpumock run`, and let nothing overwrite "
      "LD_PRELOAD",
      path);
}

}  // namespace

Result<> get_proc_address(const char* given_name, void** address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "symbol"));
  TRY(given(address, "pfn"));
  // Bindings that are newer than the driver ask for all they know, and go on without the rest.
  if (version > profile().driver_version) return Failure{CUDA_ERROR_INVALID_VALUE};
  REQUIRE_VALID(
      flags <= (CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM),
      "flags is {:#x}", flags);

  std::vector<Symbol> versions;
  std::ranges::copy_if(exported_symbols(), std::back_inserter(versions),
                       [&](const Symbol& symbol) { return is_version_of(symbol, name); });
  const bool per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0 &&
                          std::ranges::any_of(versions, &Symbol::per_thread_address);
  std::ranges::sort(versions, {}, &Symbol::since);
  *address = nullptr;
  for (const Symbol& symbol : versions) {
    const int since =
        std::max(symbol.since, per_thread ? first_version_with_per_thread_streams : 0);
    // The driver compares without a sign, so a negative version gets the newest.
    if (static_cast<unsigned>(since) > static_cast<unsigned>(version)) break;
    *address = per_thread ? symbol.per_thread_address : symbol.address;
  }
  give_if_asked(status, *address           ? CU_GET_PROC_ADDRESS_SUCCESS
                        : versions.empty() ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
                                           : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  return {};
}

Result<> get_export_table(const void** table, const CUuuid* /*id*/) {
  give_if_asked(table, nullptr);
  // Others, such as NVRTC, go on without the tables.
  const core::Library* caller = calling_library();
  const bool is_new = caller && core::immortal<TableSeekers>().insert(caller).second;
  for (const auto& [library, function] : device_code::first_calls) {
    if (is_new && library.is_in_file(caller->path))
      return core::reject(Rule::unsupported_call, CUDA_ERROR_NOT_SUPPORTED,
                          explain_missing_library(library));
  }
  const std::string cause = is_new ? explain_static_runtime(caller->path) : "";
  if (cause.empty()) return Failure{CUDA_ERROR_NOT_SUPPORTED};
  return core::unsupported(
      CUDA_ERROR_NOT_SUPPORTED,
      "NVIDIA's private tables, without which the calls of its runtime fail. " + cause);
}

}  // namespace gpumock::cuda
