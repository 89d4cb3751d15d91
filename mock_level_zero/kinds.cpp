#include "mock_level_zero/kinds.hpp"

#include "mock_level_zero/objects/build_log.hpp"
#include "mock_level_zero/objects/command_list.hpp"
#include "mock_level_zero/objects/executable_graph.hpp"
#include "mock_level_zero/objects/fence.hpp"
#include "mock_level_zero/objects/kernel.hpp"
#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {

std::span<const core::Kind* const> owned_kinds() {
  static constexpr const core::Kind* kinds[] = {
      &Context::kind,   &CommandQueue::kind, &CommandList::kind,     &Fence::kind,
      &EventPool::kind, &Event::kind,        &Module::kind,          &BuildLog::kind,
      &Kernel::kind,    &Graph::kind,        &ExecutableGraph::kind, &host_memory,
      &device_memory,   &shared_memory};
  return kinds;
}

}  // namespace gpumock::level_zero
