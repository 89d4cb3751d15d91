// Allocation and free nodes, and what they forbid their graph.
#include "support/graph_tools.hpp"

namespace conformance::graph_memory {

static CUgraphNode alloc_node;

static CUdeviceptr add_alloc(CUgraph graph, size_t size = usual_size) {
  auto params = alloc_params(size);
  cuGraphAddMemAllocNode(&alloc_node, graph, nullptr, 0, &params);
  return params.dptr;
}

static CUresult add_free(CUgraph graph, CUdeviceptr pointer, const Nodes& dependencies = {}) {
  return cuGraphAddMemFreeNode(made, graph, dependencies.data(), dependencies.size(), pointer);
}

static std::string graph_usage() {
  const auto get = [](int attribute) {
    uint64_t value = 0;
    cuDeviceGetGraphMemAttribute(0, raw{attribute}, &value);
    return show(value);
  };
  return "used " + get(0) + " (high " + get(1) + "), reserved " + get(2) + " (high " + get(3) + ")";
}

CASE(adding_memory_nodes) {
  set_up();
  vary(alloc_params(),
       {CHANGE(), CHANGE(p.bytesize = 0), CHANGE(p.bytesize = huge_size),
        CHANGE(p.poolProps.allocType = raw{0}), CHANGE(p.poolProps.location.id = 1),
        CHANGE(p.poolProps.location = on_host), CHANGE(p.poolProps.handleTypes = raw{1})},
       [](auto& p) {
         SEE(cuGraphAddMemAllocNode(made, new_graph(), nullptr, 0, &p));
         SEE(p.dptr != 0);
       });
  const CUdeviceptr p = add_alloc(g, 100);
  NAME_RANGE(p, 100);
  CUDA_MEM_ALLOC_NODE_PARAMS got{};
  SEE(cuGraphMemAllocNodeGetParams(alloc_node, &got));
  SEE(got.dptr);
  SEE(got.bytesize);
  SEE(size_t{p % 512});
  SEE(cuMemGetAddressRange(out, out2, p));
  SEE(cuPointerGetAttribute(out.as<int>(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, p));
  SEE(cuMemFree(p));
  SEE(cuMemFreeAsync(p, s));
  SEE(add_memset(g, p + 96, 1, {alloc_node}) != nullptr);
  SEE(add_memset(g, p + 100, 1, {alloc_node}) != nullptr);
  SEE(add_free(g, 0));
  SEE(add_free(g, d));
  SEE(add_free(g, new_pooled(s)));
  SEE(add_free(g, p + 8, {alloc_node}));
  SEE(add_free(g, p));
  SEE(add_free(g, p, {alloc_node}));
  SEE(add_free(g, p, {alloc_node}));
  SEE(add_free(new_graph(), p));
  const CUdeviceptr kept = add_alloc(g);
  CUgraph second = new_graph();
  SEE(add_free(second, kept));
  SEE(add_free(second, kept));
  SEE(add_free(new_graph(), kept));
  SEE(add_free(g, kept, {alloc_node}));
}

CASE(memory_node_restrictions) {
  set_up();
  CUgraph freeing = new_graph();
  add_free(freeing, add_alloc(g));
  NAME(freeing);
  EACH(CUgraph, graph, g, freeing) {
    const Nodes nodes = {add(graph, "empty"), add(graph, "empty")};
    SEE(cuGraphAddDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
    SEE(cuGraphRemoveDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
    SEE(cuGraphDestroyNode(nodes[1]));
    SEE(cuGraphDestroyNode(nodes_of(graph).at(0)));
    SEE(cuGraphClone(made, graph));
    SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, graph));
    SEE(cuGraphInstantiate(made, graph, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH));
    CUgraphExecUpdateResultInfo info{};
    SEE(cuGraphInstantiate(&x, graph, 0));
    SEE(cuGraphInstantiate(made, graph, 0));
    SEE(cuGraphExecUpdate(x, graph, &info));
    SEE(info.result);
    SEE(cuGraphExecDestroy(x));
    SEE(cuGraphInstantiate(made, graph, 0));
  }
  CUgraph embedded = nullptr;
  cuGraphChildGraphNodeGetGraph(add(new_graph(), "graph"), &embedded);
  auto params = alloc_params();
  SEE(cuGraphAddMemAllocNode(made, embedded, nullptr, 0, &params));
  auto moved = node_params("graph");
  moved.graph = {chain({"alloc"}), CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE};
  SEE(cuGraphAddNode(made, new_graph(), nullptr, nullptr, 0, &moved));
  CUgraphExecUpdateResultInfo info{};
  SEE(cuGraphExecUpdate(instantiate(chain({"alloc"})), chain({"alloc"}), &info));
  SEE(info.result);
}

CASE(allocations_outlive_the_launch) {
  set_up();
  SEE(graph_usage());
  const CUdeviceptr p = add_alloc(g);
  add_memset(g, p, 6, {alloc_node});
  x = instantiate(g);
  SEE(graph_usage());
  SEE(cuGraphLaunch(x, s));
  SEE(word(p));
  SEE(graph_usage());
  SEE(cuMemGetAddressRange(nullptr, out, p));
  SEE(cuPointerGetAttribute(out.as<void*>(), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, p));
  SEE(cuGraphLaunch(x, s));
  SEE(cuMemFreeAsync(p, s));
  SEE(cuMemFreeAsync(p, s));
  SEE(cuGraphLaunch(x, s));
  SEE(cuCtxSynchronize());
  SEE(cuMemFree(p));
  SEE(cuMemGetAddressRange(nullptr, out, p));
  SEE(graph_usage());
  CUgraph freeing = new_graph();
  add_free(freeing, p);
  CUgraphExec release = instantiate(freeing);
  SEE(cuGraphLaunch(release, s));
  SEE(cuGraphLaunch(x, s));
  SEE(cuGraphLaunch(release, s));
  SEE(cuGraphLaunch(release, s));
  SEE(cuCtxSynchronize());
  cuGraphExecDestroy(x);
  x = instantiate(g, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  SEE(cuGraphLaunch(x, s));
  SEE(cuGraphLaunch(x, s));
  SEE(cuCtxSynchronize());
  SEE(cuGraphExecDestroy(x));
  SEE(cuGraphDestroy(g));
  SEE(word(p));
  SEE(cuDeviceGraphMemTrim(0));
  SEE(graph_usage());
  SEE(cuMemFree(p));
  SEE(graph_usage());
  SEE(cuDeviceGraphMemTrim(0));
  SEE(graph_usage());
  RANGE(attribute, 0, 4) {
    EACH(uint64_t, value, 1, 0) { SEE(cuDeviceSetGraphMemAttribute(0, raw{attribute}, &value)); }
    SEE(cuDeviceGetGraphMemAttribute(0, raw{attribute}, out.as<size_t>()));
  }
  SEE(cuDeviceGetGraphMemAttribute(1, raw{0}, pageable));
  SEE(cuDeviceGetGraphMemAttribute(0, raw{0}, nullptr));
  SEE(cuDeviceGraphMemTrim(1));
}

CASE(captured_allocations) {
  set_up();
  cuStreamBeginCapture(s, GLOBAL);
  const CUdeviceptr p = new_pooled(s);
  SEE(cuMemsetD32Async(p, 4, 1, s));
  SEE(cuMemcpyDtoDAsync(d, p, 4, s));
  SEE(cuMemFreeAsync(p, s));
  SEE(cuStreamEndCapture(s, &g));
  SEE(shape(g));
  x = instantiate(g);
  SEE(cuGraphLaunch(x, s));
  SEE(cuGraphLaunch(x, s));
  SEE(word(d));
  SEE(graph_usage());
  SEE(cuMemFree(p));
  SEE(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, out.as<size_t>()));
  const std::vector<Change<CUdeviceptr>> misuses = {
    CHANGE(SEE(cuMemFreeAsync(p, t))),
    CHANGE(SEE(cuMemFree(p))),
    CHANGE(SEE(cuMemFreeAsync(d, s))),
    CHANGE(cuMemFreeAsync(p, s); SEE(cuMemFreeAsync(p, s)))
  };
  for (const auto& misuse : misuses) {
    cuStreamBeginCapture(s, RELAXED);
    CUdeviceptr captured = new_pooled(s);
    misuse.apply(captured);
    SEE(end_capture(s));
  }
}

}  // namespace conformance::graph_memory
