#include <dlfcn.h>
#include <level_zero/loader/ze_loader.h>

#include <algorithm>

#include "mock_level_zero/newer_api.hpp"
#include "mock_level_zero/profile.hpp"
#include "probe/answers.hpp"
#include "probe/apis.hpp"
#include "probe/library.hpp"
#include "probe/section.hpp"

namespace gpumock::probe {
namespace {

// For the functions that take a handle, a count and an array. `blank` has the struct's type.
template <typename Handle, typename Item>
std::vector<Item> ze_items(ze_result_t (*ask)(Handle, uint32_t*, Item*), Handle handle,
                           const std::type_identity_t<Item>& blank = {}) {
  uint32_t count = 0;
  if (ask(handle, &count, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::vector<Item> items(count, blank);
  if (count != 0 && ask(handle, &count, items.data()) != ZE_RESULT_SUCCESS) return {};
  items.resize(count);
  return items;
}

uint64_t at_least_one(uint64_t count) { return std::max<uint64_t>(count, 1); }

class LevelZeroLoader {
 public:
  LevelZeroLoader() {
    const ze_result_t code = FUNCTION(loader_, zeInit)(0);
    say_version();
    if (code != ZE_RESULT_SUCCESS) {
      throw Absent(
          fmt::format("no driver starts: zeInit returned {:#x}", static_cast<uint32_t>(code)));
    }
    say_driver_files();
    uint32_t count = 0;
    CALL(loader_, zeDriverGet, &count, nullptr);
    std::vector<ze_driver_handle_t> drivers(count);
    CALL(loader_, zeDriverGet, &count, drivers.data());
    for (ze_driver_handle_t driver : drivers) add_devices_of(driver);
    if (!device_) throw Absent("no driver has a GPU");
  }

  void exercise() const {
    const ze_context_desc_t context_wanted{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    const ze_command_queue_desc_t queue_wanted{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                               .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    const ze_device_mem_alloc_desc_t memory_wanted{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_context_handle_t context = nullptr;
    ze_command_list_handle_t list = nullptr;
    void* memory = nullptr;
    CALL(loader_, zeContextCreate, driver_, &context_wanted, &context);
    CALL(loader_, zeCommandListCreateImmediate, context, device_, &queue_wanted, &list);
    CALL(loader_, zeMemAllocDevice, context, &memory_wanted, RoundTrip::size, 0, device_, &memory);
    const auto copy = [&](void* to, const void* from) {
      CALL(loader_, zeCommandListAppendMemoryCopy, list, to, from, RoundTrip::size, nullptr, 0,
           nullptr);
    };
    RoundTrip bytes;
    copy(memory, &bytes.sent);
    copy(&bytes.received, memory);
    bytes.verify();
  }

  void record() const {
    ze_driver_properties_t driver{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ze_api_version_t api{};
    level_zero::OneValue graphs{level_zero::ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXP_PROPERTIES};
    level_zero::OneValue ip_version{level_zero::ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT, &graphs};
    ze_device_image_properties_t images{ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
    ze_device_properties_t device{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &ip_version};
    ze_device_compute_properties_t compute{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    CALL(loader_, zeDriverGetProperties, driver_, &driver);
    CALL(loader_, zeDriverGetApiVersion, driver_, &api);
    CALL(loader_, zeDeviceGetProperties, device_, &device);
    CALL(loader_, zeDeviceGetComputeProperties, device_, &compute);
    CALL(loader_, zeDeviceGetImageProperties, device_, &images);
    const uint32_t version = driver.driverVersion;
    const auto api_number = __builtin_bit_cast(uint32_t, api);
    std::vector<uint64_t> sub_group_sizes(
        std::clamp<uint32_t>(compute.numSubGroupSizes, 1, ZE_SUBGROUPSIZE_COUNT));
    std::transform(compute.subGroupSizes, compute.subGroupSizes + sub_group_sizes.size(),
                   sub_group_sizes.begin(), at_least_one);
    const size_t sub_devices = ze_items(FUNCTION(loader_, zeDeviceGetSubDevices), device_).size();
    say_section({{"driver_version",
                  fmt::format("{}.{}.{}", version >> 24, version >> 16 & 0xff, version & 0xffff)},
                 {"api_version", fmt::format("{}.{}", api_number >> 16, api_number & 0xffff)},
                 {"extensions", extensions()},
                 {"devices", count_like_first(names_, "ZE_AFFINITY_MASK")},
                 {"sub_devices", sub_devices},
                 // Whatever the driver's is, this one shows the devices as they were seen.
                 {"hierarchy", "COMPOSITE"},
                 {"images", images.maxImageDims2D != 0},
                 {"graphs", graphs.value != 0},
                 {"name", device.name},
                 {"vendor_id", device.vendorId},
                 {"device_id", device.deviceId},
                 {"ip_version", ip_version.value},
                 {"clock_mhz", device.coreClockRate},
                 {"slices", at_least_one(device.numSlices)},
                 {"sub_slices_per_slice", at_least_one(device.numSubslicesPerSlice)},
                 {"units_per_sub_slice", at_least_one(device.numEUsPerSubslice)},
                 {"threads_per_unit", at_least_one(device.numThreadsPerEU)},
                 {"total_memory", total_memory()},
                 {"max_allocation", device.maxMemAllocSize},
                 {"cache_size", largest_cache()},
                 {"local_memory", compute.maxSharedLocalMemory},
                 {"max_group_size", at_least_one(compute.maxTotalGroupSize)},
                 {"sub_group_sizes", sub_group_sizes},
                 {"queue_groups", queue_groups()}});
  }

 private:
  void say_version() const {
    if (!loader_.find("zelLoaderGetVersions")) return;
    size_t count = 0;
    FUNCTION(loader_, zelLoaderGetVersions)(&count, nullptr);
    std::vector<zel_component_version_t> components(count);
    FUNCTION(loader_, zelLoaderGetVersions)(&count, components.data());
    for (const zel_component_version_t& component : components) {
      if (std::string_view(component.component_name) != "loader") continue;
      const zel_version_t& version = component.component_lib_version;
      say("version", fmt::format("{}.{}.{}", version.major, version.minor, version.patch));
    }
  }

  // The loader does not tell, but they are the libraries with tables, but for it and its layers.
  void say_driver_files() const {
    constexpr const char* getter = "zeGetGlobalProcAddrTable";
    for (const std::string& file : loaded_files()) {
      void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
      void* own = library ? dlsym(library, getter) : nullptr;
      if (own && own != loader_.find(getter) && file_of(own) == file &&
          file.find("_layer.so") == std::string::npos) {
        say("driver", file);
      }
    }
  }

  void add_devices_of(ze_driver_handle_t driver) {
    for (ze_device_handle_t device : ze_items(FUNCTION(loader_, zeDeviceGet), driver)) {
      ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
      CALL(loader_, zeDeviceGetProperties, device, &properties);
      say("device", properties.name);
      if (properties.type != ZE_DEVICE_TYPE_GPU) continue;
      names_.emplace_back(properties.name);
      if (device_) continue;
      driver_ = driver;
      device_ = device;
    }
  }

  Json extensions() const {
    std::vector<std::string> kept;
    std::vector<std::string> left_out;
    for (const auto& item : ze_items(FUNCTION(loader_, zeDriverGetExtensionProperties), driver_)) {
      const bool is_modelled =
          std::ranges::count(level_zero::modelled_extensions, std::string_view(item.name)) != 0;
      (is_modelled ? kept : left_out).emplace_back(item.name);
    }
    note_names("left out, as gpumock does not model them", left_out);
    return kept;
  }

  uint64_t total_memory() const {
    uint64_t total = 0;
    for (const auto& memory : ze_items(FUNCTION(loader_, zeDeviceGetMemoryProperties), device_,
                                       {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES})) {
      total += memory.totalSize;
    }
    return total;
  }

  size_t largest_cache() const {
    size_t largest = 0;
    for (const auto& cache : ze_items(FUNCTION(loader_, zeDeviceGetCacheProperties), device_,
                                      {ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES})) {
      largest = std::max(largest, cache.cacheSize);
    }
    return largest;
  }

  Json queue_groups() const {
    std::vector<Json> groups;
    for (const auto& group :
         ze_items(FUNCTION(loader_, zeDeviceGetCommandQueueGroupProperties), device_,
                  {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES})) {
      const bool computes = (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
      groups.push_back({{"compute", computes},
                        {"queues", at_least_one(group.numQueues)},
                        {"max_fill_pattern", at_least_one(group.maxMemoryFillPatternSize)}});
    }
    return groups;
  }

  Library loader_{"libze_loader.so.1"};
  ze_driver_handle_t driver_ = nullptr;  // of the first GPU
  ze_device_handle_t device_ = nullptr;
  std::vector<std::string> names_;  // of every GPU
};

}  // namespace

void probe_level_zero(Task task) {
  const LevelZeroLoader loader;
  if (task == Task::exercise) loader.exercise();
  if (task == Task::record) loader.record();
}

}  // namespace gpumock::probe
