// Lists of events, and waiting for them.
#pragma once

#include "mock_opencl/api/context.hpp"
#include "mock_opencl/objects/event.hpp"

namespace gpumock::opencl {

// The tasks behind a list of events, all of which must be in the context of `peer`.
template <typename Peer>
Result<Tasks> lookup_events(const Peer& peer, cl_uint count, const cl_event* handles,
                            const char* list_name, cl_int code) {
  Tasks tasks;
  for (cl_uint i = 0; i < count; ++i) {
    TRY(core::host_array(handles + i, 1, code, list_name));
    tasks.emplace_back(&TRY(lookup_beside<Event>(peer, handles[i], {list_name, i}, code)).task());
  }
  return tasks;
}

// Fails, with no finding, if any of them did: that is an answer, not a mistake in the call.
Result<> wait_for(std::span<const Ref<core::Task>> tasks);

}  // namespace gpumock::opencl
