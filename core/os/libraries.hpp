// The libraries of this process, and where gpumock's own are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

struct dl_phdr_info;  // NOLINT(readability-identifier-naming): glibc's

namespace gpumock::core {

struct Library {
  std::string path;
  bool is_driver_side = false;  // a loader, a fake or core: no part of the application
  std::string build_id;  // of what was loaded, whose file may have been replaced since; or empty
};

struct CodeAddress {
  const Library* library = nullptr;  // lives for ever; null if no library holds the address
  std::uintptr_t offset = 0;

  bool operator==(const CodeAddress&) const = default;
};

bool is_loader(std::string_view path);
bool has_mapped(const dl_phdr_info& library, std::uintptr_t address);

// Changes whenever a library is unloaded, after which its addresses may be another's.
std::uint64_t unload_count();

// These need the machine's lock.
CodeAddress locate_code(const void* address);
// False for code that came with the program, and for the driver's side.
bool may_be_unloaded(const void* address);

// The private folder that holds core and the fakes.
const std::string& fakes_folder();
std::string fake_opencl_path();
// Whether GPUMOCK_DRIVER says so.
bool wants_real_drivers();

// Makes every fake's entry points known by name. It must not be called under the machine's lock.
// Throws InputError.
void load_fakes();

}  // namespace gpumock::core
