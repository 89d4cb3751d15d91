// Platforms, their extension functions, and devices.
#include <algorithm>
#include <cstdio>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>

#include "opencl/objects.hpp"

namespace gpumock::rt::detail {
namespace ocl {
namespace {

// Extension functions bypass the loader's dispatch, so an address is good for one platform only.
class opencl_platform final : public platform_impl {
 public:
  opencl_platform(cl_platform_id handle, platform_info facts)
      : platform_impl(identity_of(handle), std::move(facts)), handle_(handle) {}

  void* advertised_function(std::string_view extension, const std::string& name) {
    const auto& look_up = api().clGetExtensionFunctionAddressForPlatform;
    const std::lock_guard lock(mutex_);
    void*& address = addresses_[name];
    if (!address) address = look_up.unchecked(handle_, name.c_str());
    if (address) return address;
    throw exception(errc::runtime,
                    look_up.name + (" found no " + name) + ", although \"" + info.name +
                        "\" advertises " + std::string(extension),
                    look_up.name);
  }

 private:
  cl_platform_id handle_;
  std::mutex mutex_;
  std::map<std::string, void*> addresses_;
};

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

device_type to_device_type(cl_device_type bits) {
  if (bits & CL_DEVICE_TYPE_GPU) return device_type::gpu;
  if (bits & CL_DEVICE_TYPE_CPU) return device_type::cpu;
  if (bits & CL_DEVICE_TYPE_ACCELERATOR) return device_type::accelerator;
  return device_type::custom;
}

bool partitions_equally(cl_device_id handle) {
  const auto ways = api().clGetDeviceInfo.list<cl_device_partition_property>(
      handle, CL_DEVICE_PARTITION_PROPERTIES);
  return std::find(ways.begin(), ways.end(), CL_DEVICE_PARTITION_EQUALLY) != ways.end();
}

}  // namespace

bool is_at_least(const std::string& version, int major, int minor) {
  std::pair<int, int> found;
  return std::sscanf(version.c_str(), "OpenCL %d.%d", &found.first, &found.second) == 2 &&
         found >= std::pair(major, minor);
}

std::optional<platform> wrap_platform(cl_platform_id handle) {
  const auto& query = api().clGetPlatformInfo;
  platform_info facts{
      .name = query.text(handle, CL_PLATFORM_NAME),
      .vendor = query.text(handle, CL_PLATFORM_VENDOR),
      .version = query.text(handle, CL_PLATFORM_VERSION),
      .extensions = split_words(query.text(handle, CL_PLATFORM_EXTENSIONS)),
  };
  if (!is_at_least(facts.version, 1, 2)) return std::nullopt;
  return access::wrap<platform>(std::make_shared<opencl_platform>(handle, std::move(facts)));
}

device wrap_device(reference<cl_device_id> owned, const platform& owner) {
  const auto& query = api().clGetDeviceInfo;
  cl_device_id handle = owned.get();
  device_info facts{
      .owner = owner,
      .name = query.text(handle, CL_DEVICE_NAME),
      .type = to_device_type(query.value<cl_device_type>(handle, CL_DEVICE_TYPE)),
      .compute_units = query.value<cl_uint>(handle, CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory_size = query.value<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_work_group_size = query.value<std::size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .is_sub_device = query.value<cl_device_id>(handle, CL_DEVICE_PARENT_DEVICE) != nullptr,
      .can_partition = partitions_equally(handle),
      .extensions = split_words(query.text(handle, CL_DEVICE_EXTENSIONS)),
  };
  return wrap<device>(std::move(owned), std::move(facts));
}

}  // namespace ocl

// Drivers answer for functions that they do not support, so the advertisement decides.

void* interop<backend::opencl>::extension_function(const platform& target,
                                                   std::string_view extension,
                                                   const std::string& name) {
  if (!target.has_extension(extension)) return nullptr;
  return impl_as<ocl::opencl_platform>(target).advertised_function(extension, name);
}

void* interop<backend::opencl>::extension_function(const device& target, std::string_view extension,
                                                   const std::string& name) {
  if (!target.has_extension(extension)) return nullptr;
  return impl_as<ocl::opencl_platform>(info(target).owner).advertised_function(extension, name);
}

}  // namespace gpumock::rt::detail
