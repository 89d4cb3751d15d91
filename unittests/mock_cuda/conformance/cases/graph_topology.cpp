// Nodes, edges, clones and child graphs.
#include "support/graph_tools.hpp"

namespace conformance::graph_topology {

static CUgraphNode a, b, c, z;

static void make_four_nodes() {
  a = add(g, "empty");
  b = add(g, "empty");
  c = add(g, "empty");
  z = add(g, "empty");
  NAME(a);
  NAME(b);
  NAME(c);
  NAME(z);
}

static CUresult connect(const Nodes& from, const Nodes& to, const CUgraphEdgeData* data = nullptr) {
  return cuGraphAddDependencies(g, from.data(), to.data(), data, from.size());
}

static CUresult disconnect(const Nodes& from, const Nodes& to,
                           const CUgraphEdgeData* data = nullptr) {
  return cuGraphRemoveDependencies(g, from.data(), to.data(), data, from.size());
}

// Shows the count and every entry that the query wrote.
static std::string listed(size_t room,
                          const std::function<CUresult(CUgraphNode*, size_t*)>& query) {
  const auto untouched = reinterpret_cast<CUgraphNode>(pageable);
  Nodes nodes(8, untouched);
  std::string text = show(query(nodes.data(), &room));
  text += " count " + show(room) + ":";
  for (CUgraphNode node : nodes) {
    if (node != untouched) text += " " + show(node);
  }
  return text;
}

static void list_everything(size_t room) {
  CUgraphNode unused[8];
  OBSERVE("nodes",
          listed(room, [](auto list, auto count) { return cuGraphGetNodes(g, list, count); }));
  OBSERVE("roots",
          listed(room, [](auto list, auto count) { return cuGraphGetRootNodes(g, list, count); }));
  OBSERVE("edge starts", listed(room, [&](auto list, auto count) {
            return cuGraphGetEdges(g, list, unused, nullptr, count);
          }));
  OBSERVE("edge ends", listed(room, [&](auto list, auto count) {
            return cuGraphGetEdges(g, unused, list, nullptr, count);
          }));
  OBSERVE("dependencies of z", listed(room, [](auto list, auto count) {
            return cuGraphNodeGetDependencies(z, list, nullptr, count);
          }));
  OBSERVE("dependents of c", listed(room, [](auto list, auto count) {
            return cuGraphNodeGetDependentNodes(c, list, nullptr, count);
          }));
}

CASE(query_order_and_room) {
  set_up();
  make_four_nodes();
  connect({c, b, a, c}, {z, z, z, a});
  EACH(size_t, room, 0, 1, 4, 6) { list_everything(room); }
  CUgraph clone = nullptr;
  cuGraphClone(&clone, g);
  SEE(shape(g));
  SEE(shape(clone));
  {
    const Label label("first edge removed and added");
    disconnect({c}, {z});
    list_everything(6);
    connect({c}, {z});
    list_everything(6);
  }
  {
    const Label label("a destroyed, another added");
    SEE(cuGraphDestroyNode(a));
    list_everything(6);
    a = add(g, "host");
    NAME(a);
    list_everything(6);
  }
}

CASE(topology_null_arguments) {
  set_up();
  make_four_nodes();
  CUgraphNode list[4];
  CUgraphEdgeData data[4];
  size_t count = 4;
  connect({a}, {b});
  SEE(cuGraphCreate(nullptr, 0));
  SEE(cuGraphCreate(made, 1));
  SEE(cuGraphDestroy(nullptr));
  SEE(cuGraphDestroyNode(nullptr));
  SEE(cuGraphClone(made, nullptr));
  SEE(cuGraphClone(nullptr, g));
  SEE(cuGraphGetNodes(nullptr, nullptr, out));
  SEE(cuGraphGetNodes(g, list, nullptr));
  SEE(cuGraphGetRootNodes(nullptr, nullptr, out));
  SEE(cuGraphGetRootNodes(g, nullptr, nullptr));
  SEE(cuGraphGetRootNodes(g, nullptr, out));
  SEE(cuGraphGetEdges(nullptr, nullptr, nullptr, nullptr, out));
  SEE(cuGraphGetEdges(g, list, nullptr, nullptr, &count));
  SEE(cuGraphGetEdges(g, nullptr, list, nullptr, &count));
  SEE(cuGraphGetEdges(g, nullptr, nullptr, data, &count));
  SEE(cuGraphGetEdges(g, nullptr, nullptr, nullptr, nullptr));
  SEE(cuGraphNodeGetDependencies(nullptr, nullptr, nullptr, out));
  SEE(cuGraphNodeGetDependencies(b, nullptr, data, &count));
  SEE(cuGraphNodeGetDependencies(b, nullptr, nullptr, nullptr));
  SEE(cuGraphNodeGetDependentNodes(nullptr, nullptr, nullptr, out));
  SEE(cuGraphNodeGetType(nullptr, out));
  SEE(cuGraphNodeGetType(a, nullptr));
  SEE(cuGraphAddEmptyNode(nullptr, g, nullptr, 0));
  SEE(cuGraphAddEmptyNode(made, nullptr, nullptr, 0));
  SEE(cuGraphAddEmptyNode(made, g, nullptr, 1));
  SEE(cuGraphAddEmptyNode(made, g, &a, 0));
  SEE(cuGraphAddDependencies(nullptr, &a, &c, nullptr, 1));
  SEE(cuGraphAddDependencies(g, nullptr, &c, nullptr, 1));
  SEE(cuGraphAddDependencies(g, nullptr, nullptr, nullptr, 0));
  SEE(cuGraphAddDependencies(g, &a, &c, nullptr, 0));
  SEE(cuGraphRemoveDependencies(g, nullptr, nullptr, nullptr, 0));
  SEE(cuGraphRemoveDependencies(g, &a, nullptr, nullptr, 1));
  SEE(shape(g));
}

CASE(changing_edges) {
  set_up();
  make_four_nodes();
  CUgraphNode outsider = add(new_graph(), "empty");
  NAME(outsider);
  EACH(CUgraphNode, second, a, outsider, nullptr, b) {
    const Nodes list = {a, second};
    SEE(cuGraphAddEmptyNode(made, g, list.data(), 2));
    SEE(shape(g));
  }
  SEE(connect({a}, {outsider}));
  SEE(connect({outsider}, {a}));
  SEE(connect({a}, {nullptr}));
  SEE(connect({a, a}, {b, b}));
  SEE(shape(g));
  SEE(connect({b, c}, {c, c}));
  SEE(shape(g));
  SEE(connect({a, a}, {z, outsider}));
  SEE(shape(g));
  SEE(connect({c}, {z}));
  SEE(disconnect({z}, {c}));
  SEE(disconnect({a}, {outsider}));
  SEE(disconnect({c, z}, {z, a}));
  SEE(shape(g));
  SEE(connect({c}, {z}));
  SEE(disconnect({c, c}, {z, z}));
  SEE(shape(g));
}

CASE(edge_data) {
  set_up();
  load_kernels();
  EACH(std::string, from, "kernel", "memset") {
    EACH(std::string, to, "kernel", "memset") {
      vary(CUgraphEdgeData{},
           {CHANGE(), CHANGE(p.type = 1), CHANGE(p.type = 2), CHANGE(p.from_port = 1),
            CHANGE(p.from_port = 2), CHANGE(p.from_port = 3), CHANGE(p.from_port = 1, p.type = 1),
            CHANGE(p.from_port = 2, p.type = 1), CHANGE(p.to_port = 1), CHANGE(p.reserved[0] = 1)},
           [&](auto& p) {
             g = new_graph();
             a = add(g, from);
             b = add(g, to);
             SEE(connect({a}, {b}, &p));
           });
    }
  }
  g = new_graph();
  a = add(g, "kernel");
  b = add(g, "kernel");
  const CUgraphEdgeData programmatic{1, 0, 1};
  size_t count = 1;
  SEE(connect({a}, {b}, &programmatic));
  SEE(connect({a}, {b}));
  SEE(shape(g));
  SEE(cuGraphGetEdges(g, nullptr, nullptr, nullptr, out));
  SEE(cuGraphGetEdges(g, &c, &z, nullptr, &count));
  SEE(cuGraphNodeGetDependencies(b, &c, nullptr, &count));
  SEE(cuGraphNodeGetDependentNodes(a, &c, nullptr, &count));
  SEE(cuGraphNodeGetDependencies(b, nullptr, nullptr, out));
  SEE(cuGraphInstantiate(made, g, 0));
  SEE(disconnect({a}, {b}));
  SEE(shape(g));
  SEE(disconnect({a}, {b}, &programmatic));
  SEE(shape(g));
}

CASE(clones) {
  set_up();
  load_kernels();
  g = chain(plain_kinds);
  CUgraph clone = nullptr, second = nullptr;
  a = nodes_of(g).at(2);
  SEE(cuGraphClone(&clone, g));
  SEE(shape(clone));
  cuGraphClone(&second, clone);
  CUgraphNode twin = nodes_of(clone).at(2), later = add(g, "empty");
  NAME(twin);
  SEE(cuGraphNodeFindInClone(out, a, clone));
  SEE(cuGraphNodeFindInClone(out, a, g));
  SEE(cuGraphNodeFindInClone(out, a, second));
  SEE(cuGraphNodeFindInClone(made, twin, second));
  SEE(cuGraphNodeFindInClone(out, twin, g));
  SEE(cuGraphNodeFindInClone(out, later, clone));
  SEE(cuGraphNodeFindInClone(nullptr, a, clone));
  SEE(cuGraphNodeFindInClone(out, nullptr, clone));
  SEE(cuGraphNodeFindInClone(out, a, nullptr));
  SEE(cuGraphDestroyNode(twin));
  SEE(cuGraphNodeFindInClone(out, a, clone));
  SEE(shape(clone));
  SEE(cuGraphDestroy(g));
  SEE(cuGraphLaunch(instantiate(second), s));
  SEE(word(d));
}

CASE(child_graphs) {
  set_up();
  CUgraph child = chain({"memset"}), embedded = nullptr;
  NAME(child);
  SEE(cuGraphAddChildGraphNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, new_graph()));
  SEE(cuGraphAddChildGraphNode(&a, g, nullptr, 0, child));
  SEE(cuGraphChildGraphNodeGetGraph(a, &embedded));
  SEE(embedded);
  NAME(embedded);
  SEE(cuGraphChildGraphNodeGetGraph(a, out));
  SEE(cuGraphNodeFindInClone(made, nodes_of(child).at(0), embedded));
  add(child, "empty");
  add_memset(embedded, d2, 7);
  SEE(shape(embedded));
  SEE(cuGraphLaunch(instantiate(g), s));
  SEE(word(d2));
  SEE(cuGraphInstantiate(made, embedded, 0));
  SEE(cuGraphClone(made, embedded));
  SEE(cuStreamBeginCaptureToGraph(s, embedded, nullptr, nullptr, 0, GLOBAL));
  SEE(end_capture(s));
  SEE(cuGraphDestroy(embedded));
  auto moved = node_params("graph");
  moved.graph = {child, raw{2}};
  SEE(cuGraphAddNode(made, new_graph(), nullptr, nullptr, 0, &moved));
  moved.graph.ownership = CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
  CUgraph parent = new_graph();
  SEE(cuGraphAddNode(&b, parent, nullptr, nullptr, 0, &moved));
  SEE(cuGraphChildGraphNodeGetGraph(b, out));
  SEE(cuGraphAddNode(made, new_graph(), nullptr, nullptr, 0, &moved));
  SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, child));
  SEE(cuGraphInstantiate(made, child, 0));
  SEE(cuGraphClone(made, child));
  SEE(cuGraphClone(made, parent));
  SEE(cuGraphDestroy(child));
}

CASE(root_order) {
  set_up();
  make_four_nodes();
  const auto roots = [] {
    return listed(4, [](auto list, auto count) { return cuGraphGetRootNodes(g, list, count); });
  };
  SEE(roots());
  SEE(connect({z, z}, {a, b}));
  SEE(roots());
  SEE(disconnect({z}, {a}));
  SEE(roots());
  SEE(cuGraphDestroyNode(z));
  SEE(roots());
}

}  // namespace conformance::graph_topology
