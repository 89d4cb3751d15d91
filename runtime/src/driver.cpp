// The list of back ends.
#include <ostream>

#include "backend.hpp"

namespace gpumock::rt {
namespace {

struct backend_entry {
  backend which;
  std::string_view name;
  const detail::driver& (*get_driver)();
};

constexpr backend_entry backend_table[] = {
#ifdef GPUMOCK_RT_HAS_OPENCL
    {backend::opencl, "opencl", &detail::opencl_driver},
#else
    {backend::opencl, "opencl", nullptr},
#endif
#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
    {backend::level_zero, "level_zero", &detail::level_zero_driver},
#else
    {backend::level_zero, "level_zero", nullptr},
#endif
    {backend::cuda, "cuda", &detail::cuda_driver},
    {backend::hip, "hip", &detail::hip_driver},
};

const backend_entry& entry_for(backend which) {
  for (const backend_entry& entry : backend_table) {
    if (entry.which == which) return entry;
  }
  throw exception(errc::invalid, std::to_string(static_cast<int>(which)) + " is not a back end");
}

}  // namespace

std::string_view to_string(backend which) { return entry_for(which).name; }

std::ostream& operator<<(std::ostream& out, backend which) { return out << to_string(which); }

std::vector<backend> detail::all_backends() {
  std::vector<backend> all;
  for (const backend_entry& entry : backend_table) all.push_back(entry.which);
  return all;
}

const detail::driver& detail::driver_for(backend which) {
  const backend_entry& entry = entry_for(which);
  if (entry.get_driver) return entry.get_driver();
  throw exception(errc::platform, "the runtime was built without this back end's headers");
}

std::vector<device> detail::driver::partition(const device& /*whole*/,
                                              std::uint32_t /*units_each*/) const {
  throw exception(errc::feature_not_supported, "this back end partitions no device");
}

std::unique_ptr<detail::native_recording> detail::driver::create_recording(
    const graph_info& /*where*/) const {
  throw exception(errc::feature_not_supported, "this back end has no native recording");
}

}  // namespace gpumock::rt
