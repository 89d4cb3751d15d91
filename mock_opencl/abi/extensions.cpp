#include "mock_opencl/abi/extensions.hpp"

#include "core/ledger/handles.hpp"
#include "core/support/immortal.hpp"
#include "mock_opencl/api/platform.hpp"

namespace gpumock::opencl {
namespace {

struct ExtensionFunctions : std::vector<ExtensionFunction> {};

constexpr int no_platform = -1;
// LeakSanitizer can crash on the small block that the default model allocates for a thread.
[[gnu::tls_model("initial-exec")]] thread_local int calling_platform = no_platform;

// A platform without the extension hands out the latest revision, or nothing.
bool is_offered_by(const Platform& platform, const ExtensionFunction& function) {
  return platform.advertises(function.extension)
             ? platform.version_of(function.extension) >= function.since
             : platform.profile().resolves_unadvertised;
}

}  // namespace

void add_extension_function(const ExtensionFunction& function) {
  core::immortal<ExtensionFunctions>().push_back(function);
}

void choose_originals_for(const Platform& platform) {
  for (const ExtensionFunction& function : core::immortal<ExtensionFunctions>()) {
    if (is_offered_by(platform, function)) function.entry->original = function.original;
  }
}

ThroughPlatform::ThroughPlatform(unsigned platform_index)
    : outer_(std::exchange(calling_platform, static_cast<int>(platform_index))) {}

ThroughPlatform::~ThroughPlatform() { calling_platform = outer_; }

Result<> check_extension_call(const void* subject, std::string_view extension) {
  const core::HandleSlot* slot = core::find_handle(subject);
  const Platform* owner = slot ? ancestor<Platform>(slot->object) : nullptr;
  const Platform* called = calling_platform == no_platform ? owner : platforms()[calling_platform];
  if (owner && owner != called) {
    return core::reject(
        Rule::wrong_platform, CL_INVALID_OPERATION,
        fmt::format("this address was fetched from {}, but {} belongs to {}", called->describe(),
                    slot->object->describe(), owner->describe()),
        {slot->object});
  }
  if (!called || called->advertises(extension)) return {};
  return core::reject(
      Rule::wrong_platform, CL_INVALID_OPERATION,
      fmt::format("{} does not advertise {}; an address that is not null does not mean support",
                  called->describe(), extension));
}

Result<void*> get_extension_function_address_for_platform(cl_platform_id handle,
                                                          const char* function_name) {
  const Platform& platform = TRY(lookup_platform(handle));
  const std::string name = TRY(core::host_string(function_name, CL_INVALID_VALUE, "func_name"));
  if (name == "clIcdGetPlatformIDsKHR") return loader_function(name);
  void* address = nullptr;
  for (const ExtensionFunction& function : core::immortal<ExtensionFunctions>()) {
    if (function.entry->name == name && is_offered_by(platform, function)) {
      address = function.by_platform[platform.index()];
    }
  }
  return address;
}

Result<void*> get_extension_function_address(const char* function_name) {
  return get_extension_function_address_for_platform(nullptr, function_name);
}

}  // namespace gpumock::opencl
