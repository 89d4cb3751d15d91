// Instantiating, launching and updating executable graphs.
#include "support/graph_tools.hpp"

namespace conformance::graph_exec {

static std::string index_of(CUgraph graph, CUgraphNode node) {
  const Nodes nodes = nodes_of(graph);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i] == node) return show(i);
  }
  return node ? "foreign" : "null";
}

static std::string instantiate_with(CUgraph graph, cuuint64_t flags, CUstream upload = nullptr) {
  CUDA_GRAPH_INSTANTIATE_PARAMS params{flags, upload, nullptr, raw{7}};
  const CUresult result = cuGraphInstantiateWithParams(made, graph, &params);
  return show(result) + " result " + show(params.result_out) + " node " +
         index_of(graph, params.hErrNode_out);
}

static std::string update(CUgraphExec exec, CUgraph graph) {
  CUgraphExecUpdateResultInfo info{raw{15}};
  const CUresult result = cuGraphExecUpdate(exec, graph, &info);
  return show(result) + " result " + show(info.result) + " node " +
         index_of(graph, info.errorNode) + " from " + index_of(graph, info.errorFromNode);
}

CASE(instantiation) {
  set_up();
  load_kernels();
  CUgraph filled = chain({"memset"});
  EACH(unsigned, flags, 0, 1, 2, 4, 5, 8, 9, 16) {
    x = nullptr;
    SEE(cuGraphInstantiate(&x, filled, flags));
    SEE(cuGraphExecGetFlags(x, out));
    SEE(instantiate_with(filled, flags, s));
    SEE(instantiate_with(g, flags));
  }
  SEE(cuGraphInstantiateWithParams(&x, filled, nullptr));
  SEE(cuGraphInstantiate(nullptr, g, 0));
  SEE(cuGraphInstantiate(made, nullptr, 0));
  SEE(instantiate_with(nullptr, 0));
  EACH_KIND(kind) {
    SEE(instantiate_with(chain({"kernel", kind}), CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH));
  }
  CUgraph cyclic = chain({"empty", "memset", "host"});
  const Nodes nodes = nodes_of(cyclic);
  cuGraphAddDependencies(cyclic, &nodes.at(2), &nodes.at(1), nullptr, 1);
  SEE(instantiate_with(cyclic, 0));
  SEE(cuGraphInstantiate(made, cyclic, 0));
  SEE(cuGraphClone(made, cyclic));
  x = instantiate(g);
  SEE(cuGraphLaunch(x, s));
  SEE(cuGraphLaunch(nullptr, s));
  SEE(cuGraphUpload(nullptr, s));
  SEE(cuGraphExecDestroy(nullptr));
  SEE(cuGraphExecGetFlags(x, nullptr));
  SEE(cuGraphExecGetFlags(nullptr, out));
  SEE(cuGraphAddChildGraphNode(made, g, nullptr, 0, cyclic));
  SEE(instantiate_with(g, 0));
}

CASE(launching) {
  set_up();
  CUgraphNode node = add_memset(g, d, 1);
  x = instantiate(g);
  const auto second = memset_params(d, 2), third = memset_params(d2, 3);
  SEE(cuGraphUpload(x, s));
  SEE(word(d));
  SEE(cuGraphMemsetNodeSetParams(node, &second));
  SEE(cuGraphLaunch(x, nullptr));
  SEE(word(d));
  cuMemsetD32(d, 0, 1);
  {
    const Hold hold(s);
    SEE(cuGraphLaunch(x, s));
    SEE(cuGraphExecMemsetNodeSetParams(x, node, &third, ctx));
    SEE(cuGraphLaunch(x, nb));
    SEE(cuStreamQuery(nb));
    SEE(cuGraphExecDestroy(x));
  }
  SEE(word(d));
  SEE(word(d2));
  CUDA_MEMSET_NODE_PARAMS kept{};
  cuGraphMemsetNodeGetParams(node, &kept);
  SEE(kept.value);
  x = instantiate(g);
  SEE(cuGraphDestroy(g));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
}

CASE(exec_node_changes) {
  set_up();
  load_kernels();
  const auto fill = memset_params();
  const auto kernel = kernel_params();
  const CUDA_HOST_NODE_PARAMS callback{nothing}, no_function{};
  EACH_KIND(kind) {
    CUgraph graph = chain({kind}), clone = nullptr;
    CUgraphNode node = nodes_of(graph).at(0);
    x = instantiate(graph);
    cuGraphClone(&clone, graph);
    auto params = node_params(kind);
    SEE(cuGraphExecNodeSetParams(x, node, &params));
    SEE(cuGraphExecNodeSetParams(x, add(graph, kind), &params));
    SEE(cuGraphExecNodeSetParams(x, nodes_of(clone).at(0), &params));
    SEE(cuGraphExecMemsetNodeSetParams(x, node, &fill, ctx));
    SEE(cuGraphExecKernelNodeSetParams(x, node, &kernel));
    SEE(cuGraphExecHostNodeSetParams(x, node, &callback));
    SEE(cuGraphExecEventRecordNodeSetEvent(x, node, e));
    SEE(cuGraphExecEventWaitNodeSetEvent(x, node, f));
    SEE(cuGraphExecChildGraphNodeSetParams(x, node, chain({"memset"})));
    SEE(cuGraphNodeGetEnabled(x, node, out));
    SEE(cuGraphNodeSetEnabled(x, node, 0));
    SEE(cuGraphNodeGetEnabled(x, node, out));
  }
  g = chain({"memset", "host", "graph", "record"});
  const Nodes nodes = nodes_of(g);
  x = instantiate(g);
  SEE(cuGraphExecMemsetNodeSetParams(nullptr, nodes.at(0), &fill, ctx));
  SEE(cuGraphExecMemsetNodeSetParams(x, nullptr, &fill, ctx));
  SEE(cuGraphExecMemsetNodeSetParams(x, nodes[0], nullptr, ctx));
  SEE(cuGraphExecMemsetNodeSetParams(x, nodes[0], &fill, nullptr));
  SEE(cuGraphExecHostNodeSetParams(x, nodes.at(1), &no_function));
  SEE(cuGraphExecEventRecordNodeSetEvent(x, nodes.at(3), nullptr));
  SEE(cuGraphExecChildGraphNodeSetParams(x, nodes[2], chain({"host"})));
  SEE(cuGraphExecChildGraphNodeSetParams(x, nodes[2], chain({"memset", "memset"})));
  SEE(cuGraphExecChildGraphNodeSetParams(x, nodes[2], nullptr));
  CUgraph embedded = nullptr;
  cuGraphChildGraphNodeGetGraph(nodes[2], &embedded);
  SEE(cuGraphExecMemsetNodeSetParams(x, nodes_of(embedded).at(0), &fill, ctx));
  SEE(cuGraphNodeSetEnabled(x, nodes_of(embedded).at(0), 0));
}

CASE(disabled_nodes) {
  set_up();
  CUgraphNode node = add_memset(g, d, 1);
  add_memset(g, d2, 2, {node});
  x = instantiate(g);
  const auto changed = memset_params(d, 5);
  SEE(cuGraphNodeSetEnabled(x, node, 0));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
  SEE(word(d2));
  SEE(update(x, g));
  SEE(cuGraphNodeGetEnabled(x, node, out));
  SEE(cuGraphExecMemsetNodeSetParams(x, node, &changed, ctx));
  SEE(cuGraphNodeGetEnabled(x, node, out));
  SEE(cuGraphNodeSetEnabled(x, node, 7));
  SEE(cuGraphNodeGetEnabled(x, node, out));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
  SEE(cuGraphNodeSetEnabled(nullptr, node, 0));
  SEE(cuGraphNodeSetEnabled(x, nullptr, 0));
  SEE(cuGraphNodeGetEnabled(x, node, nullptr));
  SEE(cuGraphNodeSetEnabled(x, add(g, "memset"), 0));
}

// Memset nodes, each with the dependencies that its entry lists.
static CUgraph wired(const std::vector<std::vector<int>>& dependencies) {
  CUgraph graph = new_graph();
  Nodes nodes;
  for (const auto& indices : dependencies) {
    Nodes before;
    before.reserve(indices.size());
    for (const int index : indices) before.push_back(nodes.at(index));
    nodes.push_back(add(graph, "memset", before));
  }
  return graph;
}

CASE(update_topology) {
  set_up();
  load_kernels();
  EACH_KIND(kind) {
    SEE(update(instantiate(chain({"memset", kind})), chain({"memset", kind})));
    SEE(update(instantiate(chain({"memset", kind})), chain({"memset", "host"})));
  }
  x = instantiate(wired({{}, {}, {0, 1}}));
  SEE(update(x, wired({{}, {}, {0, 1}})));
  SEE(update(x, wired({{}, {}, {1, 0}})));
  SEE(update(x, wired({{}, {}, {0}})));
  SEE(update(x, wired({{}, {0}, {1}})));
  SEE(update(x, wired({{}, {0}, {0, 1}})));
  SEE(update(x, wired({{}, {}})));
  SEE(update(x, wired({{}, {}, {0, 1}, {}})));
  SEE(update(x, g));
  x = instantiate(wired({{}, {}, {0}}));
  SEE(update(x, wired({{}, {}, {1}})));
  SEE(update(x, wired({{}, {0}, {}})));
  x = instantiate(wired({{}, {}, {0}, {1}}));
  SEE(update(x, wired({{}, {}, {1}, {0}})));
  SEE(update(x, wired({{}, {}, {0}, {0}})));
  SEE(update(x, wired({{}, {}, {0, 1}, {2}})));
  SEE(update(x, wired({{}, {}, {}, {}})));
  x = instantiate(wired({{}, {}, {0}, {0, 1}}));
  SEE(update(x, wired({{}, {}, {1}, {0, 1}})));
  SEE(update(x, wired({{}, {}, {0}, {1, 0}})));
  SEE(update(x, wired({{}, {}, {1}, {1, 0}})));
  const auto unconnected = [](const std::vector<std::string>& kinds) {
    CUgraph graph = new_graph();
    for (const auto& kind : kinds) add(graph, kind);
    return graph;
  };
  SEE(update(instantiate(unconnected({"memset", "host"})), unconnected({"host", "memset"})));
  SEE(update(instantiate(chain({"memset", "host"})), chain({"host", "memset"})));
  SEE(update(instantiate(g), new_graph()));
  SEE(update(nullptr, g));
  SEE(update(x, nullptr));
  SEE(cuGraphExecUpdate(x, g, nullptr));
  EACH(std::string, inner, "memset", "host") {
    CUgraph parent = new_graph();
    cuGraphAddChildGraphNode(made, parent, nullptr, 0, chain({inner}));
    SEE(update(instantiate(chain({"graph"})), parent));
  }
  CUgraph parent = new_graph();
  cuGraphAddChildGraphNode(made, parent, nullptr, 0, chain({"memset", "memset"}));
  SEE(update(instantiate(chain({"graph"})), parent));
}

static void update_node(const std::string& kind,
                        const std::vector<Change<CUgraphNodeParams>>& changes) {
  vary(node_params(kind), changes, [&](auto& p) {
    CUgraph graph = new_graph();
    CUgraphNode node = nullptr;
    cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &p);
    SEE(update(instantiate(chain({kind})), graph));
  });
}

CASE(update_parameters) {
  set_up();
  load_kernels();
  update_node("kernel", {CHANGE(p.kernel.gridDimX = 9), CHANGE(p.kernel.sharedMemBytes = 64),
                         CHANGE(p.kernel.func = function("bare"))});
  update_node(
      "memset",
      {CHANGE(p.memset.dst = d2), CHANGE(p.memset.width = 9), CHANGE(p.memset.elementSize = 1),
       CHANGE(p.memset.height = 2, p.memset.pitch = 8), CHANGE(p.memset.dst = at(pinned))});
  update_node("memcpy",
              {CHANGE(p.memcpy.copyParams.WidthInBytes = 8), CHANGE(p.memcpy.copyParams.Height = 2),
               CHANGE(p.memcpy.copyParams.srcDevice = at(pinned)),
               CHANGE(p.memcpy.copyParams.srcMemoryType = CU_MEMORYTYPE_UNIFIED)});
  update_node("record", {CHANGE(p.eventRecord.event = e)});
  EACH(int, attribute, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_PRIORITY) {
    CUgraph graph = chain({"kernel"});
    CUkernelNodeAttrValue value{};
    value.priority = -1;
    cuGraphKernelNodeSetAttribute(nodes_of(graph).at(0), raw{attribute}, &value);
    EACH(unsigned, flags, 0, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) {
      SEE(update(instantiate(chain({"kernel"}), flags), graph));
    }
  }
  CUgraph original = chain({"memset", "host"}), rejected = new_graph(), accepted = new_graph();
  x = instantiate(original);
  add(rejected, "empty", {add_memset(rejected, d, 7)});
  add(accepted, "host", {add_memset(accepted, d, 8)});
  SEE(update(x, rejected));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
  SEE(update(x, accepted));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
  SEE(cuGraphNodeSetEnabled(x, nodes_of(accepted).at(0), 0));
  SEE(cuGraphNodeSetEnabled(x, nodes_of(original).at(0), 0));
  new_context();
  load_kernels();
  CUgraph foreign = chain({"kernel"});
  cuCtxPopCurrent(nullptr);
  load_kernels();
  SEE(update(instantiate(chain({"kernel"})), foreign));
}

}  // namespace conformance::graph_exec
