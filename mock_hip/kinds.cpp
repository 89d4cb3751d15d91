#include "mock_hip/kinds.hpp"

#include "mock_hip/event.hpp"
#include "mock_hip/graph.hpp"
#include "mock_hip/memory.hpp"
#include "mock_hip/module.hpp"

namespace gpumock::hip {

std::span<const core::Kind* const> owned_kinds() {
  static constexpr const core::Kind* kinds[] = {
      &Stream::kind,      &Event::kind,       &Module::kind,  &Pool::kind,
      &graph_kinds.graph, &GraphExec::kind,   &device_memory, &managed_memory,
      &pinned_memory,     &registered_memory, &pool_memory,   &graph_memory};
  return kinds;
}

}  // namespace gpumock::hip
