#include "mock_cuda/driver/objects/kinds.hpp"

#include "mock_cuda/driver/objects/array.hpp"
#include "mock_cuda/driver/objects/event.hpp"
#include "mock_cuda/driver/objects/graph_exec.hpp"
#include "mock_cuda/driver/objects/library.hpp"
#include "mock_cuda/driver/objects/physical_memory.hpp"
#include "mock_cuda/driver/objects/pool.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {

std::span<const core::Kind* const> owned_kinds() {
  static constexpr const core::Kind* kinds[] = {&Context::kind,        &Stream::kind,
                                                &Event::kind,          &Module::kind,
                                                &Library::kind,        &Pool::kind,
                                                &graph_kinds.graph,    &GraphExec::kind,
                                                &link_state_kind,      &user_objects.kind,
                                                &memory_kinds.device,  &memory_kinds.managed,
                                                &memory_kinds.pinned,  &memory_kinds.registered,
                                                &memory_kinds.pool,    &memory_kinds.graph,
                                                &array_kinds.array,    &array_kinds.mipmapped_array,
                                                &texture_kind,         &surface_kind,
                                                &PhysicalMemory::kind, &memory_kinds.address_range,
                                                &memory_kinds.mapping, &memory_kinds.imported};
  return kinds;
}

}  // namespace gpumock::cuda
