// The `level_zero` section of a profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::core {
class Setting;
}

namespace gpumock::level_zero {

// `gpumock profile` leaves out any other.
inline constexpr std::string_view modelled_extensions[] = {
    "ZE_experimental_event_pool_counter_based",
    "ZE_experimental_event_query_timestamps",
    "ZE_experimental_global_offset",
    "ZE_experimental_image_memory_properties",
    "ZE_experimental_immediate_command_list_append",
    "ZE_experimental_module_program",
    "ZE_experimental_mutable_command_list",
    "ZE_experimental_record_replay_graph",
    "ZE_experimental_relaxed_allocation_limits",
    "ZE_experimental_scheduling_hints",
    "ZE_extension_device_ip_version",
    "ZE_extension_device_memory_properties",
    "ZE_extension_device_usablemem_size_properties",
    "ZE_extension_device_vector_sizes",
    "ZE_extension_eu_count",
    "ZE_extension_event_query_kernel_timestamps",
    "ZE_extension_image_copy",
    "ZE_extension_image_query_alloc_properties",
    "ZE_extension_image_view",
    "ZE_extension_kernel_max_group_size_properties",
    "ZE_extension_linkage_inspection",
    "ZE_extension_memory_free_policies",
    "ZE_extension_pci_properties",
    "ZE_extension_record_replay_graph",
};

// What zeDeviceGet lists: cards, tiles that stand alone, or tiles that lead to their cards.
enum class Hierarchy : std::uint8_t { composite, flat, combined };
// By a value of ZE_FLAT_DEVICE_HIERARCHY.
std::optional<Hierarchy> hierarchy_named(std::string_view name);

struct QueueGroup {
  bool computes = false;
  std::uint32_t queues = 0;
  std::size_t max_fill_pattern = 0;
};

// The figures are a root device's. Its sub-devices share out the slices and the memory.
struct Profile {
  std::uint32_t driver_version = 0;
  std::uint32_t api_version = 0;
  std::vector<std::string> extensions;
  unsigned devices = 0;
  unsigned sub_devices = 0;
  Hierarchy hierarchy{};  // unless the environment chooses
  bool has_images = false;
  bool has_graphs = false;
  std::string name;
  std::uint32_t vendor_id = 0;
  std::uint32_t device_id = 0;
  std::uint32_t ip_version = 0;
  std::uint32_t clock_mhz = 0;
  std::uint32_t slices = 0;
  std::uint32_t sub_slices_per_slice = 0;
  std::uint32_t units_per_sub_slice = 0;
  std::uint32_t threads_per_unit = 0;
  std::uint64_t total_memory = 0;
  std::uint64_t max_allocation = 0;
  std::uint64_t cache_size = 0;
  std::uint32_t local_memory = 0;
  std::uint32_t max_group_size = 0;
  std::vector<std::uint32_t> sub_group_sizes;  // ascending
  std::vector<QueueGroup> queue_groups;

  std::string driver_version_text() const;
  bool advertises(std::string_view extension) const;
};

// Needs the machine's lock. The first call fixes the machine's shape.
const Profile& profile();
// Throws InputError.
void check_profile(const core::Setting& section);

}  // namespace gpumock::level_zero
