// Memory that is allocated and freed in the order of a stream, or by the nodes of a graph.
#pragma once

#include "core/streams/executable.hpp"
#include "core/streams/stream.hpp"
#include "cuda_hip/pool.hpp"

namespace gpumock::cuda_hip {

// The address exists at once, but only work that follows this in order may use it.
Result<> allocate_in_order(Stream& stream, const Ref<Memory>& memory);
// As on the real drivers, the address ends with the call; queued work keeps the bytes.
void free_in_order(Stream& stream, Memory& memory);

// Gives new memory of a pool its address, which it keeps for every launch.
Result<Work> allocation_work(const Graph& graph, const Ref<Memory>& memory);
Result<Work> free_work(const Driver& driver, const Graph& graph, const void* address);

// The gauges of a device's graph memory. Only their high-water marks can be set.
struct GraphGauges {
  Pool::Gauge& used;
  Pool::Gauge& reserved;

  Result<> get_attribute(int attribute, void* value) const;
  Result<> set_attribute(int attribute, const void* value) const;
};

Result<> require_no_memory_nodes(const Graph& graph);
// Also allocates and frees what its nodes do.
Result<> launch_graph(Executable& executable, Stream& stream, bool frees_automatically);

}  // namespace gpumock::cuda_hip
