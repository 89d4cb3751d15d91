#include <cuda.h>

#include <algorithm>
#include <cstdlib>

#include "mock_cuda/driver/profile_names.hpp"
#include "probe/answers.hpp"
#include "probe/apis.hpp"
#include "probe/library.hpp"
#include "probe/nvml.hpp"
#include "probe/section.hpp"

namespace gpumock::probe {
namespace {

// What these promise is answered with CUDA_ERROR_NOT_SUPPORTED and an unsupported-call warning.
constexpr std::pair<int, const char*> unmodelled_cuda_promises[] = {
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, "textures and arrays"},
    {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, "virtual memory management"},
    {CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED, "IPC"},
    {CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED, "external semaphores"},
    {CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, "tensor maps"},
    {CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, "multicast"}};

class CudaDriver {
 public:
  CudaDriver() {
    if (FUNCTION(cuda_, cuDriverGetVersion)(&version_) == CUDA_SUCCESS) {
      say("version", fmt::format("CUDA {}.{}", version_ / 1000, version_ % 1000 / 10));
    }
    if (const CUresult code = FUNCTION(cuda_, cuInit)(0); code != CUDA_SUCCESS) {
      const char* name = nullptr;
      FUNCTION(cuda_, cuGetErrorName)(code, &name);
      throw Absent(fmt::format("cuInit returned {} ({})", static_cast<int>(code),
                               code == CUDA_ERROR_STUB_LIBRARY ? "this is the toolkit's link stub"
                               : name                          ? name
                                                               : "unknown"));
    }
    int count = 0;
    CALL(cuda_, cuDeviceGetCount, &count);
    if (count == 0) throw Absent("the driver has no device");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      char name[256]{};
      CALL(cuda_, cuDeviceGet, &device_, ordinal);
      CALL(cuda_, cuDeviceGetName, name, sizeof name - 1, device_);
      say("device", names_.emplace_back(name));
    }
    CALL(cuda_, cuDeviceGet, &device_, 0);
  }

  void exercise() const {
    enter_context();
    RoundTrip bytes;
    CUdeviceptr memory = 0;
    CALL(cuda_, cuMemAlloc, &memory, RoundTrip::size);
    CALL(cuda_, cuMemcpyHtoD, memory, &bytes.sent, RoundTrip::size);
    CALL(cuda_, cuMemcpyDtoH, &bytes.received, memory, RoundTrip::size);
    bytes.verify();
  }

  void record() const {
    enter_context();
    size_t total = 0;
    size_t free = 0;
    int greatest_priority = 0;
    int least_priority = 0;
    CALL(cuda_, cuMemGetInfo, &free, &total);
    CALL(cuda_, cuDeviceTotalMem, &total, device_);
    CALL(cuda_, cuCtxGetStreamPriorityRange, &least_priority, &greatest_priority);
    const Json all_attributes = attributes();
    Json section({{"name", names_[0]},
                  {"devices", count_like_first(names_, "CUDA_VISIBLE_DEVICES")},
                  {"driver_version", version_},
                  {"newest_ptx", newest_ptx()},
                  {"last_attribute", std::prev(all_attributes.end()).key()},
                  {"total_memory", total},
                  {"context_memory", total - std::min(free, total)},
                  {"greatest_stream_priority", greatest_priority},
                  {"limits", limits()},
                  {"attributes", all_attributes}});
    char address[32]{};
    CALL(cuda_, cuDeviceGetPCIBusId, address, sizeof address, device_);
    add_nvml_keys(section, address, total);
    say_section(section);
    note_shortfalls();
  }

 private:
  void enter_context() const {
    CUcontext context = nullptr;
    CALL(cuda_, cuDevicePrimaryCtxRetain, &context, device_);
    CALL(cuda_, cuCtxSetCurrent, context);
  }

  bool ask_attribute(int attribute, int& value) const {
    return FUNCTION(cuda_, cuDeviceGetAttribute)(&value, static_cast<CUdevice_attribute>(attribute),
                                                 device_) == CUDA_SUCCESS;
  }

  int attribute(int which) const {
    int value = 0;
    return ask_attribute(which, value) ? value : 0;
  }

  // Up to the last that the driver knows. A gap is 0, or it would be inherited.
  Json attributes() const {
    Json all;
    Json known;
    for (const auto& [name, number] : cuda::named_attributes) {
      int value = 0;
      const bool is_known = ask_attribute(number, value);
      all[std::string(name)] = is_known ? value : 0;
      if (is_known) known = all;
    }
    if (known.empty()) throw std::runtime_error("the device has no attributes");
    return known;
  }

  Json limits() const {
    Json limits;
    for (const auto& [name, number] : cuda::named_limits) {
      size_t value = 0;
      const CUresult code = FUNCTION(cuda_, cuCtxGetLimit)(&value, static_cast<CUlimit>(number));
      limits[std::string(name)] = code == CUDA_SUCCESS ? Json(value) : Json("unsupported");
    }
    return limits;
  }

  // No query gives it, so this offers the driver an empty module of each version.
  int newest_ptx() const {
    constexpr int oldest_with_targets = 63;
    const bool is_recent = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 8;
    // PTX 9 came with CUDA 13.
    for (int ptx = (version_ / 1000 - 4) * 10 + 9; ptx >= oldest_with_targets; --ptx) {
      const std::string text = fmt::format(
          ".version {}.{}\n.target sm_{}\n.address_size 64\n.entry probe() {{ ret; }}\n", ptx / 10,
          ptx % 10, is_recent ? 75 : 50);
      CUmodule module = nullptr;
      if (FUNCTION(cuda_, cuModuleLoadData)(&module, text.c_str()) == CUDA_SUCCESS) return ptx;
    }
    say("note", "the driver compiles no PTX, so newest_ptx is that of its CUDA version");
    return std::max((version_ / 1000 - 4) * 10 + version_ % 1000 / 10, oldest_with_targets);
  }

  void note_shortfalls() const {
    std::vector<std::string> promised;
    for (const auto& [number, feature] : unmodelled_cuda_promises) {
      if (attribute(number) != 0) promised.emplace_back(feature);
    }
    note_names("the attributes promise these, whose calls raise unsupported-call", promised);
    if (version_ / 1000 < CUDA_VERSION / 1000) {
      say("note", "the fake CUDA runtime needs a driver_version of at least 13000");
    }
  }

  Library cuda_{"libcuda.so.1"};
  int version_ = 0;
  CUdevice device_ = 0;
  std::vector<std::string> names_;
};

}  // namespace

void probe_cuda(Task task) {
  // Otherwise the driver would keep the probe's modules in the user's home folder.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const CudaDriver driver;
  if (task == Task::exercise) driver.exercise();
  if (task == Task::record) driver.record();
}

}  // namespace gpumock::probe
