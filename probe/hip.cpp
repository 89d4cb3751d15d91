#include <climits>

#include "mock_hip/abi/declarations.hpp"
#include "probe/answers.hpp"
#include "probe/apis.hpp"
#include "probe/library.hpp"
#include "probe/section.hpp"

namespace gpumock::probe {
namespace {

class HipRuntime {
 public:
  HipRuntime() {
    if (int version = 0; FUNCTION(hip_, hipRuntimeGetVersion)(&version) == hipSuccess) {
      say("version", fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100));
    }
    const hipError_t code = FUNCTION(hip_, hipGetDeviceCount)(&count_);
    if (code != hipSuccess) {
      throw Absent(
          fmt::format("hipGetDeviceCount returned {}", FUNCTION(hip_, hipGetErrorName)(code)));
    }
    if (count_ == 0) throw Absent("the runtime has no device");
    for (int ordinal = 0; ordinal < count_; ++ordinal) {
      char name[256]{};
      CALL(hip_, hipDeviceGetName, name, sizeof name - 1, ordinal);
      say("device", names_.emplace_back(name));
    }
  }

  void exercise() const {
    RoundTrip bytes;
    void* memory = nullptr;
    // The header overloads it.
    check("hipMalloc",
          hip_.function<hipError_t(void**, size_t)>("hipMalloc")(&memory, RoundTrip::size));
    CALL(hip_, hipMemcpy, memory, &bytes.sent, RoundTrip::size, hipMemcpyHostToDevice);
    CALL(hip_, hipMemcpy, &bytes.received, memory, RoundTrip::size, hipMemcpyDeviceToHost);
    bytes.verify();
  }

  void record() const {
    constexpr const char* newer = "hipGetDevicePropertiesR0600";
    if (hip_.find(newer)) return record_with<hipDeviceProp_tR0600>(newer);
    record_with<hipDeviceProp_t>("hipGetDeviceProperties");
  }

 private:
  // HIP gives some figures only as properties, and cuts others off at 32 bits.
  long long figure(int attribute, long long property = 0) const {
    int value = 0;
    const bool is_known =
        FUNCTION(hip_, hipDeviceGetAttribute)(&value, static_cast<hipDeviceAttribute_t>(attribute),
                                              0) == hipSuccess;
    const long long found = is_known ? value : property;
    return found < 0 || found > INT_MAX ? INT_MAX : found;
  }

  template <typename Properties>
  void record_with(const char* function) const {
    Properties properties{};
    check(function, hip_.function<hipError_t(Properties*, int)>(function)(&properties, 0));
    // Every one is written, or it would be inherited.
    Json attributes;
#define PROPERTY(name, member) \
  attributes[#name] = figure(hipDeviceAttribute##name, properties.member);
#define ATTRIBUTE(name) attributes[#name] = figure(hipDeviceAttribute##name);
#define NEWER_ATTRIBUTE(name) attributes[#name] = figure(hip::v6::name);
#define NEWER_PROPERTY(name, member)                                \
  if constexpr (std::is_same_v<Properties, hipDeviceProp_tR0600>) { \
    PROPERTY(name, member)                                          \
  } else {                                                          \
    ATTRIBUTE(name)                                                 \
  }
#include "mock_hip/device_attributes.def"
#undef PROPERTY
#undef NEWER_PROPERTY
#undef ATTRIBUTE
#undef NEWER_ATTRIBUTE
    say_section({{"name", names_[0]},
                 {"target", properties.gcnArchName},
                 {"devices", count_like_first(names_, "HIP_VISIBLE_DEVICES")},
                 {"total_memory", properties.totalGlobalMem},
                 {"attributes", attributes}});
    note_names("no query gives these limits of occupancy, so they stay those of amd-gpu",
               {"simds_per_unit", "vector_registers", "scalar_registers"});
  }

  Library hip_{"libamdhip64.so.6", "libamdhip64.so.5"};
  int count_ = 0;
  std::vector<std::string> names_;
};

}  // namespace

void probe_hip(Task task) {
  const HipRuntime runtime;
  if (task == Task::exercise) runtime.exercise();
  if (task == Task::record) runtime.record();
}

}  // namespace gpumock::probe
