#include "level_zero/loader.hpp"

#include <array>
#include <cstdio>

#include "library.hpp"

namespace gpumock::rt::detail::zero {
namespace {

struct loader {
  loader() {
#define GPUMOCK_RT_RESOLVE_ZE(function) \
  table.function = {#function, reinterpret_cast<decltype(&::function)>(library.require(#function))};
    GPUMOCK_RT_LEVEL_ZERO_FUNCTIONS(GPUMOCK_RT_RESOLVE_ZE)
#undef GPUMOCK_RT_RESOLVE_ZE
  }

  driver_library library{"the Level Zero loader", {"libze_loader.so.1"}};
  functions table;
};

const loader& usable_loader() {
  // Never destroyed, since objects end in static destructors.
  static const loader& opened = *new loader;
  opened.library.require_usable();
  return opened;
}

struct known_code {
  std::uint32_t code;
  const char* name;
  errc meaning;
};

// What the calls that the runtime makes can return.
#define CODE(code, meaning) \
  { ZE_RESULT_ERROR_##code, #code, errc::meaning }
constexpr known_code known_codes[] = {
    CODE(DEVICE_LOST, event),
    CODE(UNINITIALIZED, platform),
    CODE(OUT_OF_HOST_MEMORY, memory_allocation),
    CODE(OUT_OF_DEVICE_MEMORY, memory_allocation),
    CODE(UNSUPPORTED_SIZE, memory_allocation),
    CODE(MODULE_BUILD_FAILURE, build),
    CODE(MODULE_LINK_FAILURE, build),
    CODE(INVALID_NATIVE_BINARY, build),
    CODE(INVALID_KERNEL_NAME, kernel),
    CODE(INVALID_MODULE_UNLINKED, kernel),
    CODE(INVALID_KERNEL_ARGUMENT_INDEX, kernel_argument),
    CODE(INVALID_KERNEL_ARGUMENT_SIZE, kernel_argument),
    CODE(INVALID_GROUP_SIZE_DIMENSION, nd_range),
    CODE(INVALID_GLOBAL_WIDTH_DIMENSION, nd_range),
    CODE(UNSUPPORTED_FEATURE, feature_not_supported),
    CODE(UNSUPPORTED_VERSION, feature_not_supported),
    CODE(INVALID_ARGUMENT, invalid),
    CODE(INVALID_NULL_HANDLE, invalid),
    CODE(INVALID_NULL_POINTER, invalid),
    CODE(INVALID_SIZE, invalid),
    CODE(INVALID_ENUMERATION, invalid),
    CODE(INVALID_SYNCHRONIZATION_OBJECT, invalid),
    CODE(INVALID_COMMAND_LIST_TYPE, invalid),
    CODE(HANDLE_OBJECT_IN_USE, invalid),
    CODE(OVERLAPPING_REGIONS, invalid),
    CODE(UNKNOWN, runtime),
    // From version 1.17 on.
    {0x78000024, "INVALID_GRAPH", errc::invalid},
    {0x78000025, "GRAPH_CAPTURE_UNSUPPORTED", errc::invalid},
    {0x78000026, "GRAPH_CAPTURE_INVALIDATED", errc::invalid},
    {0x78000027, "GRAPH_CAPTURE_MERGE_ATTEMPT", errc::invalid},
    {0x78000028, "COMMAND_LIST_NOT_CAPTURING", errc::invalid},
    {0x78000029, "GRAPH_UNJOINED_FORKS", errc::invalid},
};
#undef CODE

}  // namespace

const functions& api() { return usable_loader().table; }
void* find_in_loader(const char* name) { return usable_loader().library.find(name); }

exception call_failure(const char* call, ze_result_t code, const std::string& subject) {
  std::string name = "an unknown code";
  errc meaning = errc::runtime;
  for (const known_code& known : known_codes) {
    if (known.code != static_cast<std::uint32_t>(code)) continue;
    name = std::string("ZE_RESULT_ERROR_") + known.name;
    meaning = known.meaning;
  }
  std::array<char, 16> number{};
  std::snprintf(number.data(), number.size(), " (%#x)", static_cast<unsigned>(code));
  return {
      meaning,
      call + (" failed with " + name) + number.data() + (subject.empty() ? "" : " for " + subject),
      call, code};
}

}  // namespace gpumock::rt::detail::zero
