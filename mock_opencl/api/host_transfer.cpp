#include "mock_opencl/api/host_transfer.hpp"

#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/memory.hpp"

namespace gpumock::opencl {

Result<> HostTransfer::submit(Submission& submission, const Memory& memory,
                              const core::Place& device, const core::Place& host_layout,
                              const core::Extent& extent) const {
  // A null pointer is the error to report first.
  if (pointer) {
    TRY(check_host_access(memory, direction == Direction::to_host,
                          direction != Direction::to_host));
  }
  return submit(submission, device, host_layout, extent);
}

Result<> HostTransfer::submit(Submission& submission, const core::Place& device,
                              const core::Place& host_layout, const core::Extent& extent) const {
  REQUIRE(pointer, CL_INVALID_VALUE, "ptr is null");
  const bool to_host = direction == Direction::to_host;
  const auto* start = reinterpret_cast<const void*>(
      core::saturating_add(reinterpret_cast<std::uintptr_t>(pointer), host_layout.offset));
  core::Place host =
      TRY(resolve_reachable(start, host_layout.span_of(extent), CL_INVALID_VALUE, "ptr"));
  host.row_pitch = host_layout.row_pitch;
  host.slice_pitch = host_layout.slice_pitch;
  core::Command command{to_host ? core::Copy{std::move(host), device, extent}
                                : core::Copy{device, std::move(host), extent}};
  return submission.submit(type, std::move(command), blocking);
}

}  // namespace gpumock::opencl
