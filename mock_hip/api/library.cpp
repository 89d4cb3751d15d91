// The calls about the library as a whole.
#include <dlfcn.h>

#include "core/os/libraries.hpp"
#include "core/os/lock.hpp"
#include "core/os/sonames.hpp"
#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

void* exported_by_hip_6(const std::string& symbol) {
  // A library's constructor may hold the dynamic linker's lock and wait for the machine's.
  const core::MachineUnlock unlock;
  const std::string path = core::fakes_folder() + "/" + core::sonames::mock_hip_6;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  return library && symbol.starts_with("hip") ? dlsym(library, symbol.c_str()) : nullptr;
}

}  // namespace

// Every call initialises HIP, so this one has only its flags to check.
Result<> init(unsigned flags) {
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  return {};
}

Result<> get_version(int* version) { return give(version, is_hip_6() ? v6::version : HIP_VERSION); }

Result<> get_proc_address(const char* name, void** function, int version, uint64_t /*flags*/,
                          int* status) {
  constexpr int first_with_r0600 = 600;
  std::string symbol = TRY(core::host_string(name, hipErrorInvalidValue, "symbol"));
  TRY(given(function, "pfn"));
  if (version >= first_with_r0600 &&
      (symbol == "hipGetDeviceProperties" || symbol == "hipChooseDevice")) {
    symbol += "R0600";
  }
  *function = exported_by_hip_6(symbol);
  give_if_asked(status, *function ? 0 : 1);
  return *function ? Result<>{} : Failure{hipErrorInvalidValue};
}

// It returns a struct, so it could not say "not supported"; the calls that take one do.
Result<hipChannelFormatDesc> create_channel_desc(int x, int y, int z, int w,
                                                 hipChannelFormatKind kind) {
  return hipChannelFormatDesc{x, y, z, w, kind};
}

}  // namespace gpumock::hip
