// The text of cuGraphDebugDotPrint.
#include "support/graph_tools.hpp"

namespace conformance::graph_dot {

CASE(dot_of_every_node_type) {
  set_up();
  load_kernels();
  CUgraph graph = chain(plain_kinds);
  auto params = alloc_params();
  CUgraphNode alloc = nullptr, release = nullptr;
  cuGraphAddMemAllocNode(&alloc, graph, nullptr, 0, &params);
  cuGraphAddMemFreeNode(&release, graph, &alloc, 1, params.dptr);
  EACH(unsigned, flags, 0, CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE) { say_dot(graph, flags); }
}

CASE(dot_flags) {
  set_up();
  load_kernels();
  say_dot(g, 0);
  CUgraphNode root = add(g, "kernel");
  add(g, "empty", {add(g, "memset", {root}), root});
  EACH(unsigned, flags, 0, CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS,
       CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS, CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES,
       CU_GRAPH_DEBUG_DOT_FLAGS_EXTRA_TOPO_INFO) {
    say_dot(g, flags);
  }
  const TemporaryFile file;
  SEE(cuGraphDebugDotPrint(nullptr, file.path(), 0));
  SEE(cuGraphDebugDotPrint(g, nullptr, 0));
  SEE(cuGraphDebugDotPrint(g, "/absent/graph.dot", 0));
  SEE(cuGraphDebugDotPrint(g, file.path(), 1U << 30));
}

}  // namespace conformance::graph_dot
