#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

Result<std::vector<Link>> read_links(const Graph& graph, const CUgraphNode* handles,
                                     const CUgraphEdgeData* data, size_t count) {
  std::vector<Link> links = TRY(cuda_hip::read_nodes(graph, handles, count));
  if (!data) return links;
  TRY(given_array(data, count, "the edge data"));
  for (size_t i = 0; i < count; ++i) {
    REQUIRE_VALID(is_all_zero(data[i].reserved), "the reserved bytes of edge {} are not 0", i);
    links[i].data = {data[i].from_port, data[i].to_port, data[i].type};
  }
  return links;
}

Result<> check_edge(const Link& from, WorkType to) {
  const auto [port, to_port, type] = from.data;
  if (from.data == core::EdgeData{}) return {};
  const bool is_valid =
      type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC
          ? to == WorkType::kernel && (port == CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC ||
                                       port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER)
          : type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT &&
                port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER;
  REQUIRE_VALID(is_valid && to_port == 0 && from.node->work.type == WorkType::kernel,
                "an edge from {} cannot have type {}, from port {} to port {}",
                from.node->describe(), type, port, to_port);
  return {};
}

CUgraphEdgeData to_cuda(core::EdgeData data) { return {data.from_port, data.to_port, data.type}; }

Result<> require_no_lost_edge_data(std::span<const Link> links, bool data_is_asked_for) {
  const auto is_plain = [](const Link& link) { return link.data == core::EdgeData{}; };
  REQUIRE(data_is_asked_for || std::ranges::all_of(links, is_plain), CUDA_ERROR_LOSSY_QUERY,
          "an edge has data, but no array is given for it");
  return {};
}

}  // namespace gpumock::cuda
