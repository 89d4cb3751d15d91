// The text of cuGraphDebugDotPrint.
#include <regex>
#include <sstream>

#include "support/graph_tools.hpp"

namespace conformance::graph_dot {

static void print_dot(CUgraph graph, unsigned flags) {
  const TemporaryFile file;
  SEE(cuGraphDebugDotPrint(graph, file.path(), flags));
  static const std::regex address("0x[0-9A-Fa-f]{8,}");
  std::istringstream text(std::regex_replace(file.read(), address, "ADDRESS"));
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    // A bar between spaces would be read as a separator of the recording.
    for (size_t bar; (bar = line.find(" | ")) != std::string::npos;) line.replace(bar, 3, " \\| ");
    say("line " + show(++number), '"' + line + '"');
  }
}

CASE(dot_of_every_node_type) {
  set_up();
  load_kernels();
  CUgraph graph = chain(plain_kinds);
  auto params = alloc_params();
  CUgraphNode alloc = nullptr, release = nullptr;
  cuGraphAddMemAllocNode(&alloc, graph, nullptr, 0, &params);
  cuGraphAddMemFreeNode(&release, graph, &alloc, 1, params.dptr);
  EACH(unsigned, flags, 0, CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE) { print_dot(graph, flags); }
}

CASE(dot_flags) {
  set_up();
  load_kernels();
  print_dot(g, 0);
  CUgraphNode root = add(g, "kernel");
  add(g, "empty", {add(g, "memset", {root}), root});
  EACH(unsigned, flags, 0, CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS,
       CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS, CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES,
       CU_GRAPH_DEBUG_DOT_FLAGS_EXTRA_TOPO_INFO) {
    print_dot(g, flags);
  }
  const TemporaryFile file;
  SEE(cuGraphDebugDotPrint(nullptr, file.path(), 0));
  SEE(cuGraphDebugDotPrint(g, nullptr, 0));
  SEE(cuGraphDebugDotPrint(g, "/absent/graph.dot", 0));
  SEE(cuGraphDebugDotPrint(g, file.path(), 1U << 30));
}

}  // namespace conformance::graph_dot
