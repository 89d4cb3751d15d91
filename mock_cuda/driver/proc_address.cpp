// Lookup of functions by name and version.
#include <algorithm>

#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/profile.hpp"
#include "mock_cuda/driver/symbols.hpp"

namespace gpumock::cuda {
namespace {

constexpr int first_version_with_per_thread_streams = 7000;

// CUDA defines the name to ask for as the symbol without its _vN.
bool is_version_of(const Symbol& symbol, std::string_view name) {
  if (symbol.since == 0 || symbol.since > profile().driver_version) return false;
  const size_t suffix = symbol.name.rfind("_v");
  return symbol.name.substr(0, suffix) == name;
}

}  // namespace

Result<> get_proc_address(const char* given_name, void** address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "symbol"));
  TRY(given(address, "pfn"));
  REQUIRE_VALID(version <= profile().driver_version, "cudaVersion is {}, but the driver's is {}",
                version, profile().driver_version);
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
  return core::unsupported(
      CUDA_ERROR_NOT_SUPPORTED,
      "NVIDIA's private tables. NVIDIA's CUDA runtime needs them, so neither it nor a library that "
      "embeds it, such as cuBLAS, can run on the fake: relink the program with the shared runtime "
      "(nvcc -cudart shared, or CMAKE_CUDA_RUNTIME_LIBRARY=Shared), which gpumock replaces");
}

}  // namespace gpumock::cuda
