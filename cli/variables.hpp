// A process's environment as a value.
#pragma once

#include <map>
#include <string>

namespace gpumock::cli {

using Variables = std::map<std::string, std::string, std::less<>>;

Variables current_variables();

// Those by which loaders and the dynamic linker are led to the fakes, and compilers to PTX.
inline constexpr const char* selecting_variables[] = {"OCL_ICD_VENDORS",
                                                      "OCL_ICD_FILENAMES",
                                                      "OCL_ICD_PLATFORM_SORT",
                                                      "ZE_ENABLE_ALT_DRIVERS",
                                                      "LD_LIBRARY_PATH",
                                                      "SYCL_DEVICE_ALLOWLIST",
                                                      "LD_PRELOAD",
                                                      "ASAN_OPTIONS",
                                                      "CUPY_COMPILE_WITH_PTX",
                                                      "GPUMOCK_PTX_ARCHITECTURE"};

}  // namespace gpumock::cli
