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
    {backend::opencl, "opencl", &detail::opencl_driver},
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

const detail::driver& detail::driver_for(backend which) { return entry_for(which).get_driver(); }

}  // namespace gpumock::rt
