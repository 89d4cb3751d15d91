#include "mock_level_zero/kinds.hpp"

#include "mock_level_zero/build_log.hpp"
#include "mock_level_zero/command_list.hpp"
#include "mock_level_zero/executable_graph.hpp"
#include "mock_level_zero/fence.hpp"
#include "mock_level_zero/kernel.hpp"
#include "mock_level_zero/memory.hpp"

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
