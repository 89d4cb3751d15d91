#include "support/graph_tools.hpp"

#include <algorithm>
#include <regex>
#include <sstream>

namespace conformance {
namespace {

// Indexed by CUgraphNodeType.
const std::vector<std::string> type_names = {
    "kernel", "memcpy",           "memset",         "host",  "graph", "empty", "wait",
    "record", "signal_semaphore", "wait_semaphore", "alloc", "free",  "memop", "conditional"};

template <class T>
int index_in(const std::vector<T>& list, const T& item) {
  return static_cast<int>(std::find(list.begin(), list.end(), item) - list.begin());
}

std::string show_edge_data(const CUgraphEdgeData& data) {
  if (!data.from_port && !data.to_port && !data.type) return "";
  return "(from " + show(data.from_port) + " to " + show(data.to_port) + " type " +
         show(data.type) + ")";
}

}  // namespace

CUgraph new_graph() {
  CUgraph graph = nullptr;
  cuGraphCreate(&graph, 0);
  return graph;
}

CUgraphExec instantiate(CUgraph graph, unsigned long long flags) {
  CUgraphExec exec = nullptr;
  cuGraphInstantiate(&exec, graph, flags);
  return exec;
}

Nodes nodes_of(CUgraph graph) {
  size_t count = 0;
  cuGraphGetNodes(graph, nullptr, &count);
  Nodes nodes(count);
  if (count) cuGraphGetNodes(graph, nodes.data(), &count);
  return nodes;
}

std::string shape(CUgraph graph) {
  if (!graph) return "null";
  const Nodes nodes = nodes_of(graph);
  std::string text;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type{};
    cuGraphNodeGetType(node, &type);
    text += (text.empty() ? "" : " ") + type_names.at(type);
  }
  size_t count = 0;
  cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count);
  Nodes from(count), to(count);
  std::vector<CUgraphEdgeData> data(count);
  if (count) cuGraphGetEdges(graph, from.data(), to.data(), data.data(), &count);
  for (size_t i = 0; i < count; ++i) {
    text += (i ? " " : "; ") + show(index_in(nodes, from[i])) + ">" + show(index_in(nodes, to[i])) +
            show_edge_data(data[i]);
  }
  return "{" + text + "}";
}

void say_dot(CUgraph graph, unsigned flags) {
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

CUDA_KERNEL_NODE_PARAMS kernel_params() { return {k, 1, 1, 1, 32, 1, 1, 0, args}; }

CUDA_MEMSET_NODE_PARAMS memset_params(CUdeviceptr address, unsigned value) {
  return {address, 0, value, 4, 1, 1};
}

CUDA_MEM_ALLOC_NODE_PARAMS alloc_params(size_t size) {
  return {.poolProps = pool_properties(), .bytesize = size};
}

CUgraphNodeParams node_params(const std::string& kind) {
  static CUstreamBatchMemOpParams op;
  CUgraphNodeParams params{};
  params.type = raw{index_in(type_names, kind)};
  if (kind == "kernel") params.kernel = {k, 1, 1, 1, 32, 1, 1, 0, args};
  if (kind == "memset") params.memset = {d, 0, 1, 4, 1, 1, ctx};
  if (kind == "host") params.host = {nothing, nullptr};
  if (kind == "graph") params.graph.graph = chain({"memset"});
  if (kind == "wait") params.eventWait.event = e;
  if (kind == "record") params.eventRecord.event = f;
  if (kind == "alloc") params.alloc = {.poolProps = pool_properties(), .bytesize = usual_size};
  if (kind == "memcpy") {
    params.memcpy = {.copyCtx = ctx, .copyParams = copy_3d()};
    params.memcpy.copyParams.Height = params.memcpy.copyParams.Depth = 1;
  }
  if (kind == "memop") {
    op = write_op(d + 64, 1);
    params.memOp = {ctx, 1, &op, 0};
  }
  return params;
}

CUgraphNode add(CUgraph graph, const std::string& kind, const Nodes& dependencies) {
  CUgraphNodeParams params = node_params(kind);
  CUgraphNode node = nullptr;
  cuGraphAddNode(&node, graph, dependencies.data(), nullptr, dependencies.size(), &params);
  return node;
}

CUgraphNode add_memset(CUgraph graph, CUdeviceptr address, unsigned value,
                       const Nodes& dependencies) {
  const auto params = memset_params(address, value);
  CUgraphNode node = nullptr;
  cuGraphAddMemsetNode(&node, graph, dependencies.data(), dependencies.size(), &params, ctx);
  return node;
}

CUgraph chain(const std::vector<std::string>& kinds) {
  CUgraph graph = new_graph();
  Nodes last;
  for (const auto& kind : kinds) last = {add(graph, kind, last)};
  return graph;
}

std::string status(CUstream stream) {
  CUstreamCaptureStatus value{};
  const CUresult result = cuStreamIsCapturing(stream, &value);
  if (result != CUDA_SUCCESS) return show(result);
  if (value == CU_STREAM_CAPTURE_STATUS_NONE) return "none";
  return value == CU_STREAM_CAPTURE_STATUS_ACTIVE ? "active" : "invalidated";
}

std::string end_capture(CUstream stream) {
  static char marker;
  const auto untouched = reinterpret_cast<CUgraph>(&marker);
  CUgraph graph = untouched;
  const CUresult result = cuStreamEndCapture(stream, &graph);
  return show(result) + " " + (graph == untouched ? "untouched" : shape(graph));
}

std::string frontier(CUstream stream) {
  CUstreamCaptureStatus state{};
  CUgraph graph = nullptr;
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* data = nullptr;
  size_t count = 0;
  const CUresult result =
      cuStreamGetCaptureInfo(stream, &state, nullptr, &graph, &last, &data, &count);
  if (result != CUDA_SUCCESS || state != CU_STREAM_CAPTURE_STATUS_ACTIVE) return status(stream);
  const Nodes nodes = nodes_of(graph);
  std::string text;
  for (size_t i = 0; i < count; ++i)
    text += (i ? " " : "") + show(index_in(nodes, last[i])) + (data ? show_edge_data(data[i]) : "");
  return "[" + text + "]";
}

CUresult follow(CUstream waiter, CUstream source) {
  CUevent event = new_event();
  cuEventRecord(event, source);
  return cuStreamWaitEvent(waiter, event, 0);
}

}  // namespace conformance
