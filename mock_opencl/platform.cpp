#include "mock_opencl/platform.hpp"

#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/abi/extensions.hpp"
#include "mock_opencl/device.hpp"

namespace gpumock::opencl {
namespace {

struct Platforms : std::vector<Platform*> {
  Platforms() {
    for (PlatformProfile& profile : read_platform_profiles(core::fix_machine_shape())) {
      push_back(&create<Platform>(size(), std::move(profile)));
      back()->create_devices();
    }
    choose_originals_for(*front());
  }
};

Platform* find_platform(cl_platform_id handle) {
  const auto found = std::ranges::find(platforms(), handle, &Platform::address);
  return found == platforms().end() ? nullptr : *found;
}

}  // namespace

Platform::Platform(unsigned index, PlatformProfile profile)
    : Object(kind),
      index_(index),
      profile_(std::move(profile)),
      extensions_(profile_.device.list<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
  make_permanent();
  set_name(profile_.platform.text(CL_PLATFORM_NAME));
}

void Platform::create_devices() {
  while (devices_.size() < profile_.devices)
    devices_.push_back(&create<Device>(*this, static_cast<cl_uint>(devices_.size())));
}

bool Platform::advertises(std::string_view extension) const {
  return std::ranges::any_of(extensions_, [&](const auto& item) { return item.name == extension; });
}

cl_version Platform::version_of(std::string_view extension) const {
  for (const cl_name_version& item : extensions_) {
    if (item.name == extension) return item.version;
  }
  return 0;
}

Result<std::vector<Device*>> Platform::devices_of_type(cl_device_type type) const {
  constexpr cl_device_type known_types = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                         CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                         CL_DEVICE_TYPE_CUSTOM;
  REQUIRE(type == CL_DEVICE_TYPE_ALL || (type != 0 && has_only(type, known_types)),
          CL_INVALID_DEVICE_TYPE, "device_type is {:#x}", type);
  if (has_any(type, profile_.device.get<cl_device_type>(CL_DEVICE_TYPE))) return devices_;
  if (has_any(type, CL_DEVICE_TYPE_DEFAULT)) return std::vector{devices_.front()};
  return Failure{CL_DEVICE_NOT_FOUND};
}

const std::vector<Platform*>& platforms() { return core::immortal<Platforms>(); }

Result<Platform&> lookup_platform(cl_platform_id handle) {
  if (!handle) return *platforms().front();
  return lookup<Platform>(handle);
}

bool is_being_introduced(cl_platform_id handle) {
  const core::MachineLock lock;
  const Platform* platform = find_platform(handle);
  return platform && !platform->is_known_to_loader;
}

Result<> introduce_platform(cl_platform_id handle, cl_platform_info name, size_t capacity,
                            void* value, size_t* size_out) {
  Platform* platform = find_platform(handle);
  if (!platform) return Failure{CL_INVALID_PLATFORM};
  if (name == CL_PLATFORM_ICD_SUFFIX_KHR && value) platform->is_known_to_loader = true;
  if (!platform->profile().platform.has(name)) return Failure{CL_INVALID_VALUE};
  return platform->profile().platform.answer({name, capacity, value, size_out});
}

Result<> get_platform_ids(cl_uint capacity, cl_platform_id* handles, cl_uint* count) {
  REQUIRE(handles || count, CL_INVALID_VALUE, "platforms and num_platforms are both null");
  return give_items(handles_of(platforms()), capacity, handles, count);
}

Result<> get_platform_info(cl_platform_id handle, cl_platform_info name, size_t capacity,
                           void* value, size_t* size_out) {
  return TRY(lookup_platform(handle)).profile().platform.answer({name, capacity, value, size_out});
}

// Both are hints, and libclang cannot safely be unloaded.
Result<> unload_compiler() { return {}; }

Result<> unload_platform_compiler(cl_platform_id handle) {
  TRY(lookup<Platform>(handle));
  return {};
}

}  // namespace gpumock::opencl
