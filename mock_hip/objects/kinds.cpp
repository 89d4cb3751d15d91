#include "mock_hip/objects/kinds.hpp"

#include "mock_hip/objects/array.hpp"
#include "mock_hip/objects/event.hpp"
#include "mock_hip/objects/graph.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/module.hpp"
#include "mock_hip/objects/physical_memory.hpp"
#include "mock_hip/objects/rtc.hpp"

namespace gpumock::hip {

std::span<const core::Kind* const> owned_kinds() {
  static constexpr const core::Kind* kinds[] = {&Stream::kind,
                                                &Event::kind,
                                                &Module::kind,
                                                &Pool::kind,
                                                &graph_kinds.graph,
                                                &GraphExec::kind,
                                                &memory_kinds.device,
                                                &memory_kinds.managed,
                                                &memory_kinds.pinned,
                                                &memory_kinds.registered,
                                                &memory_kinds.pool,
                                                &memory_kinds.graph,
                                                &user_objects.kind,
                                                &RtcProgram::kind,
                                                &RtcLink::kind,
                                                &PhysicalMemory::kind,
                                                &memory_kinds.address_range,
                                                &memory_kinds.mapping,
                                                &memory_kinds.imported,
                                                &array_kinds.array,
                                                &array_kinds.mipmapped_array,
                                                &texture_kind,
                                                &surface_kind};
  return kinds;
}

}  // namespace gpumock::hip
