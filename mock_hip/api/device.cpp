// Choosing, configuring, synchronising and resetting devices.
#include "mock_hip/objects/device.hpp"

#include <bit>

#include "core/sim/executor.hpp"
#include "cuda_hip/value_operations.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"
#include "mock_hip/objects/thread_state.hpp"
#include "mock_hip/objects/visible_devices.hpp"

namespace gpumock::hip {
namespace {

constexpr int xgmi_link = 4;

Result<Device&> lookup_peer(int ordinal) {
  Device& peer = TRY(lookup_device(ordinal));
  REQUIRE(&peer != &current_device(), hipErrorInvalidDevice, "device {} is the current one",
          ordinal);
  return peer;
}

bool ends_with_reset(const core::Object& object) {
  const core::Kind* kind = object.identity().kind;
  return kind == &Stream::kind || kind == &Pool::kind || kind == &memory_kinds.device ||
         kind == &memory_kinds.pool;
}

}  // namespace

Result<> get_device_count(int* count) {
  if (has_devices()) return give(count, static_cast<int>(devices().size()));
  TRY(give(count, 0));
  return Failure{hipErrorNoDevice};
}

Result<> get_device(int* ordinal) { return give(ordinal, this_thread().device); }

Result<> set_device(int ordinal) {
  this_thread().device = TRY(lookup_device(ordinal)).ordinal();
  return {};
}

Result<> device_get(hipDevice_t* device, int ordinal) {
  TRY(given(device, "device"));
  return give(device, TRY(lookup_device(ordinal)).ordinal());
}

Result<> get_device_flags(unsigned* flags) { return give(flags, current_device().flags); }

Result<> set_device_flags(unsigned flags) {
  const unsigned schedule = flags & hipDeviceScheduleMask;
  REQUIRE_VALID(
      std::popcount(schedule) <= 1 &&
          (flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)) == 0,
      "flags is {:#x}", flags);
  current_device().flags = schedule;
  return {};
}

static Result<> require_supported_limit(int limit) {
  if (limit < 0 || limit == hipLimitPrintfFifoSize) return Failure{hipErrorUnsupportedLimit};
  return require_between("limit", limit, v6::stack_size_limit, hipLimitMallocHeapSize);
}

Result<> device_get_limit(size_t* value, hipLimit_t which) {
  TRY(given(value, "pValue"));
  TRY(require_supported_limit(number(which)));
  return give(value, number(which) == hipLimitMallocHeapSize ? profile().total_memory
                                                             : current_device().stack_bytes);
}

// The heap's size is only its first, and cannot be read back.
Result<> device_set_limit(hipLimit_t which, size_t value) {
  TRY(require_supported_limit(number(which)));
  if (number(which) == v6::stack_size_limit) current_device().stack_bytes = value;
  return {};
}

// AMD devices have nothing to configure here, so HIP keeps none of these settings.

Result<> device_set_cache_config(hipFuncCache_t /*config*/) { return {}; }

Result<> device_get_cache_config(hipFuncCache_t* config) {
  return give(config, hipFuncCachePreferNone);
}

Result<> device_set_shared_mem_config(hipSharedMemConfig config) {
  return require_between("config", number(config), 0, hipSharedMemBankSizeEightByte);
}

Result<> device_get_shared_mem_config(hipSharedMemConfig* config) {
  return give(config, hipSharedMemBankSizeFourByte);
}

Result<> device_synchronize() {
  TRY(break_every_capture(hipErrorStreamCaptureUnsupported));
  Device& device = current_device();
  return device.synchronize(device.streams.unfinished());
}

// HIP documents that a reset ends everything on the device, but its code ends only streams, pools
// and device memory. So the rest stays usable, and is no leak.
Result<> device_reset() {
  Device& device = current_device();
  // It is how a program recovers from a failure, so the outcome does not matter.
  cuda_hip::wait_or_give_up(device.streams.unfinished());
  std::vector<Ref<core::Object>> owned;
  for (core::Object* object : core::Object::all_live()) {
    if (!object->is_driver_owned() && std::ranges::count(object->parents(), &device) != 0) {
      owned.emplace_back(object);
    }
  }
  for (const Ref<core::Object>& object : owned) {
    if (ends_with_reset(*object)) {
      object->destroy();
    } else {
      object->allow_leak();
    }
  }
  device.health.recover(device.streams);
  cuda_hip::release_unused_pool_memory(driver);
  device.flags = hipDeviceScheduleSpin;
  device.enabled_peers.clear();
  return {};
}

Result<> device_can_access_peer(int* can_access, int ordinal, int peer) {
  TRY(given(can_access, "canAccessPeer"));
  if (ordinal == peer) return give(can_access, 0);
  TRY(lookup_device(ordinal));
  TRY(lookup_device(peer));
  return give(can_access, 1);
}

Result<> device_get_p2p_attribute(int* value, hipDeviceP2PAttr given_attribute, int source,
                                  int destination) {
  const int attribute = number(given_attribute);
  TRY(given(value, "value"));
  TRY(lookup_device(source));
  TRY(lookup_device(destination));
  REQUIRE(source != destination, hipErrorInvalidDevice, "both devices are {}", source);
  TRY(require_between("attr", attribute, hipDevP2PAttrPerformanceRank,
                      hipDevP2PAttrHipArrayAccessSupported));
  return give(value, attribute == hipDevP2PAttrPerformanceRank ? xgmi_link : 1);
}

Result<> ext_get_link_type_and_hop_count(int first, int second, uint32_t* type, uint32_t* hops) {
  REQUIRE_VALID(first != second && first >= 0 && second >= 0, "the devices are {} and {}", first,
                second);
  TRY(lookup_device(std::max(first, second)));
  TRY(give(type, xgmi_link, "linktype"));
  return give(hops, 1, "hopcount");
}

// All devices are alike, and the first of the best is chosen.
Result<> choose_device(int* ordinal, const hipDeviceProp_t* properties) {
  REQUIRE_VALID(properties, "prop is null");
  return give(ordinal, 0);
}

// Programs enable every pair and ignore "already enabled", so that is no finding.
Result<> device_enable_peer_access(int peer, unsigned flags) {
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  const bool is_new = current_device().enabled_peers.insert(&TRY(lookup_peer(peer))).second;
  return is_new ? Result<>{} : Failure{hipErrorPeerAccessAlreadyEnabled};
}

Result<> device_disable_peer_access(int peer) {
  const size_t erased = current_device().enabled_peers.erase(&TRY(lookup_peer(peer)));
  REQUIRE(erased != 0, hipErrorPeerAccessNotEnabled, "access to device {} is not enabled", peer);
  return {};
}

}  // namespace gpumock::hip
