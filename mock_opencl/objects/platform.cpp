#include "mock_opencl/objects/platform.hpp"

#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"
#include "mock_opencl/abi/extensions.hpp"
#include "mock_opencl/objects/device.hpp"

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

}  // namespace gpumock::opencl
