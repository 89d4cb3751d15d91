#include "mock_opencl/query.hpp"

#include <cstring>

namespace gpumock::opencl {

Result<> Query::answer_bytes(const void* bytes, size_t size) const {
  if (value && size > 0) {
    REQUIRE(capacity >= size, CL_INVALID_VALUE, "param_value_size is {}, but query {:#x} needs {}",
            capacity, name, size);
    TRY(core::require_host_range(value, size, CL_INVALID_VALUE, "param_value"));
    std::memcpy(value, bytes, size);
  }
  if (size_out) *size_out = size;
  return {};
}

Failure Query::unknown() const {
  // Programs ask these to find out whether an extension is there. The ranges are the registry's:
  // Khronos's device queries, those of command buffers, and all other extensions.
  const auto is_in = [&](cl_uint first, cl_uint last) { return first <= name && name <= last; };
  if (is_in(0x106A, 0x106E) || is_in(0x1073, 0x107F) || is_in(0x12A9, 0x12AD) ||
      is_in(0x2000, 0x4FFF))
    return {CL_INVALID_VALUE};
  return core::reject(Rule::invalid_call, CL_INVALID_VALUE,
                      fmt::format("param_name {:#x} is no query that this object answers", name));
}

}  // namespace gpumock::opencl
