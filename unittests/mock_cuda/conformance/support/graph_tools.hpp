// Builds and describes graphs.
#pragma once
#include "support/fixture.hpp"

namespace conformance {

using Nodes = std::vector<CUgraphNode>;

// The node types that the suite builds. Those with memory nodes restrict their graph.
inline const std::vector<std::string> plain_kinds = {"kernel", "memcpy", "memset", "host", "graph",
                                                     "empty",  "wait",   "record", "memop"};

CUgraph new_graph();
CUgraphExec instantiate(CUgraph graph, unsigned long long flags = 0);
Nodes nodes_of(CUgraph graph);
// The types and edges, in the driver's order: "{memset kernel; 0>1}".
std::string shape(CUgraph graph);
// Observes each line of cuGraphDebugDotPrint.
void say_dot(CUgraph graph, unsigned flags);

CUDA_KERNEL_NODE_PARAMS kernel_params();
CUDA_MEMSET_NODE_PARAMS memset_params(CUdeviceptr address = d, unsigned value = 1);  // one word
CUDA_MEM_ALLOC_NODE_PARAMS alloc_params(size_t size = usual_size);
// Valid parameters for one of plain_kinds, or for "alloc".
CUgraphNodeParams node_params(const std::string& kind);

CUgraphNode add(CUgraph graph, const std::string& kind, const Nodes& dependencies = {});
CUgraphNode add_memset(CUgraph graph, CUdeviceptr address, unsigned value,
                       const Nodes& dependencies = {});
// Each node depends on the one before it.
CUgraph chain(const std::vector<std::string>& kinds);

// The capture status as a word, or the error that asking for it gives.
std::string status(CUstream stream);
// Ends a capture, and gives the code and the graph's shape.
std::string end_capture(CUstream stream);
// The nodes that the next captured node will depend on, by index.
std::string frontier(CUstream stream);
// Makes `waiter` wait for what `source` holds now.
CUresult follow(CUstream waiter, CUstream source);

}  // namespace conformance

#define EACH_KIND(kind) \
  for (const std::string& kind : plain_kinds) LABELLED(kind)
