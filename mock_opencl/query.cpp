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
  return core::reject(Rule::invalid_call, CL_INVALID_VALUE,
                      fmt::format("param_name {:#x} is no query that this object answers", name));
}

}  // namespace gpumock::opencl
