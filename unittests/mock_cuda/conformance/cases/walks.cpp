// Seeded random sequences of calls, which reach states that nobody would think of writing down.
// Each walk is one line: its steps, with their answers.
#include <algorithm>
#include <random>

#include "support/capture_tools.hpp"

namespace conformance::walks {

class Walk {
 public:
  explicit Walk(int seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  const std::string& text() const { return text_; }

  void note(const std::string& step, std::string answer) {
    // Whether real work has finished yet does not repeat.
    if (answer == "CUDA_ERROR_NOT_READY") answer = "CUDA_SUCCESS";
    for (const std::string noise : {"CUDA_", "ERROR_", "STREAM_CAPTURE_"}) {
      if (answer.starts_with(noise)) answer.erase(0, noise.size());
    }
    if (answer.starts_with("SUCCESS")) answer.erase(0, std::strlen("SUCCESS"));
    text_ += (text_.empty() ? "" : "; ") + step + (answer.empty() ? "" : ":" + answer);
  }
  void note(const std::string& step, CUresult result) { note(step, show(result)); }

 private:
  std::mt19937 random_;
  std::string text_;
};

class CaptureWalk : public Walk {
 public:
  explicit CaptureWalk(int seed) : Walk(seed) {
    const size_t origin = below(legacy);
    begin(origin);
    // Half of the walks are left in peace and join their forks, so that they end with a graph.
    const bool is_calm = seed % 2 == 0;
    for (int i = 0; i < 14; ++i) !is_calm&& below(4) == 0 ? disturb() : build();
    for (size_t i = 0; is_calm && i < legacy; ++i) {
      if (i != origin && status(streams_[i]) == "active") join(origin, i);
    }
    // A fork refuses to end the capture, so the stream that began it may come later.
    for (size_t i = 0; i < legacy; ++i) {
      if (status(streams_[i]) != "none") end(i);
    }
    exchange_mode(GLOBAL);
    cuCtxSynchronize();
    for (size_t i = 0; i < legacy; ++i) cuStreamDestroy(streams_[i]);
    for (CUevent event : events_) cuEventDestroy(event);
  }

 private:
  static constexpr size_t legacy = 3;

  static std::string name(size_t stream) { return {"stn0"[stream]}; }
  static void exchange_mode(CUstreamCaptureMode mode) { cuThreadExchangeStreamCaptureMode(&mode); }

  void begin(size_t i) {
    const int mode = static_cast<int>(below(3));
    note("begin" + show(mode) + " " + name(i), cuStreamBeginCapture(streams_[i], raw{mode}));
  }
  void end(size_t i) { note("end " + name(i), end_capture(streams_[i])); }
  void join(size_t waiter, size_t source) {
    note(name(waiter) + " follows " + name(source), follow(streams_[waiter], streams_[source]));
  }

  void build() {
    const size_t i = below(legacy);
    const size_t other = below(legacy);
    const size_t event = below(2);
    const size_t choice = below(16);
    if (choice < 4) return note("fill " + name(i), fill(streams_[i]));
    // An event from outside a capture breaks it, which most walks should be spared.
    const bool is_isolated = status(streams_[i]) == "active" && status(streams_[other]) == "none";
    if (choice < 8) return is_isolated && below(4) != 0 ? join(other, i) : join(i, other);
    if (choice < 10) {
      return note("record" + show(event) + " " + name(i),
                  cuEventRecord(events_[event], streams_[i]));
    }
    if (choice < 12) {
      return note("wait" + show(event) + " " + name(i),
                  cuStreamWaitEvent(streams_[i], events_[event], 0));
    }
    if (choice < 13) return begin(i);
    if (choice < 14) return end(i);
    note("status", status(streams_[0]).substr(0, 1) + status(streams_[1]).substr(0, 1) +
                       status(streams_[2]).substr(0, 1));
  }

  void disturb() {
    const size_t i = below(legacy + 1);
    const size_t event = below(2);
    CUstream stream = streams_[i];
    CUdeviceptr memory = 0;
    const std::vector<std::pair<std::string, std::function<CUresult()>>> calls = {
        {"sync " + name(i), [&] { return cuStreamSynchronize(stream); }},
        {"query " + name(i), [&] { return cuStreamQuery(stream); }},
        {"query" + show(event), [&] { return cuEventQuery(events_[event]); }},
        {"alloc", [&] { return cuMemAlloc(&memory, 4); }},
        {"fill " + name(i), [&] { return fill(stream); }},
        {"record" + show(event) + " " + name(i),
         [&] { return cuEventRecord(events_[event], stream); }},
        {"wait" + show(event) + " " + name(i),
         [&] { return cuStreamWaitEvent(stream, events_[event], 0); }},
        {"host " + name(i), [&] { return cuLaunchHostFunc(stream, nothing, nullptr); }},
        {"mode" + show(i % 3), [&] { return exchange_mode(raw{int(i % 3)}), CUDA_SUCCESS; }},
    };
    const auto& call = calls[below(calls.size())];
    if (below(4) != 0) return note(call.first, call.second());
    on_thread(ctx, [&] { note("thread " + call.first, call.second()); });
  }

  CUstream streams_[4] = {new_stream(), new_stream(), new_stream(CU_STREAM_NON_BLOCKING), nullptr};
  CUevent events_[2] = {new_event(), new_event()};
};

// Edges lead from older nodes to newer ones, so there is never a cycle.
class GraphWalk : public Walk {
 public:
  explicit GraphWalk(int seed) : Walk(seed) {
    for (int i = 0; i < 3; ++i) add_node();
    for (int i = 0; i < 12; ++i) step();
    note("shape", shape(graph_));
    CUgraph clone = nullptr;
    cuGraphClone(&clone, graph_);
    note("clone", shape(clone));
    if (exec_) update(clone);
  }

 private:
  std::string indices(const Nodes& nodes) const {
    std::string text;
    for (CUgraphNode node : nodes) {
      if (node) text += show(std::find(nodes_.begin(), nodes_.end(), node) - nodes_.begin());
    }
    return "[" + text + "]";
  }

  void add_node() {
    const std::string kind = std::vector{"empty", "memset", "memset", "host"}[below(4)];
    Nodes dependencies;
    for (CUgraphNode node : nodes_) {
      if (below(3) == 0)
        dependencies.insert(below(2) ? dependencies.end() : dependencies.begin(), node);
    }
    note("add " + kind + indices(dependencies), "");
    nodes_.push_back(add(graph_, kind, dependencies));
  }

  void update(CUgraph graph) {
    CUgraphExecUpdateResultInfo info{};
    cuGraphExecUpdate(exec_, graph, &info);
    note("update", show(info.result));
  }

  void step() {
    if (nodes_.size() < 2) return add_node();
    const size_t to = 1 + below(nodes_.size() - 1);
    const size_t from = below(to);
    const std::string edge = show(from) + ">" + show(to);
    Nodes found(16);
    size_t count = found.size();
    switch (below(10)) {
      case 0:
        return add_node();
      case 1:
      case 2:
        return note("link " + edge,
                    cuGraphAddDependencies(graph_, &nodes_[from], &nodes_[to], nullptr, 1));
      case 3:
        return note("unlink " + edge,
                    cuGraphRemoveDependencies(graph_, &nodes_[from], &nodes_[to], nullptr, 1));
      case 4:
        note("destroy " + show(from), cuGraphDestroyNode(nodes_[from]));
        nodes_.erase(nodes_.begin() + static_cast<int>(from));
        return;
      case 5:
        cuGraphGetRootNodes(graph_, found.data(), &count);
        return note("roots", indices(found));
      case 6:
        cuGraphNodeGetDependencies(nodes_[to], found.data(), nullptr, &count);
        return note("before " + show(to), indices(found));
      case 7:
        cuGraphNodeGetDependentNodes(nodes_[from], found.data(), nullptr, &count);
        return note("after " + show(from), indices(found));
      default:
        return exec_ ? update(graph_) : note("instantiate", cuGraphInstantiate(&exec_, graph_, 0));
    }
  }

  CUgraph graph_ = new_graph();
  CUgraphExec exec_ = nullptr;
  Nodes nodes_;
};

// It goes on from where the last one stopped. Waking a primary context is slow, so few steps do.
class ContextWalk : public Walk {
 public:
  ContextWalk(int seed, CUcontext other) : Walk(seed) {
    for (int i = 0; i < 20; ++i) step(below(3) == 0 ? other : ctx);
  }

 private:
  void step(CUcontext context) {
    CUcontext found = nullptr;
    CUdeviceptr memory = 0;
    CUstream stream = nullptr;
    unsigned value = 9;
    int number = 9;
    const auto with = [](CUresult result, const auto& output) {
      return show(result) + (result == CUDA_SUCCESS ? show(output) : "");
    };
    const unsigned flags = 1U << below(3);
    switch (below(17)) {
      case 0:
      case 1:
        return note("retain", cuDevicePrimaryCtxRetain(&found, 0));
      case 2:
      case 3:
        return note("release", cuDevicePrimaryCtxRelease(0));
      case 4:
        return note("reset", cuDevicePrimaryCtxReset(0));
      case 5:
        return note("push " + show(context), cuCtxPushCurrent(context));
      case 6:
        return note("pop", with(cuCtxPopCurrent(&found), found));
      case 7:
        return note("set " + show(context), cuCtxSetCurrent(context));
      case 8:
        return note("set null", cuCtxSetCurrent(nullptr));
      case 9:
        return note("current", with(cuCtxGetCurrent(&found), found));
      case 10:
        cuDevicePrimaryCtxGetState(0, &value, &number);
        return note("state", show(value) + "," + show(number));
      case 11:
        return note("primary flags " + show(flags), cuDevicePrimaryCtxSetFlags(0, flags));
      case 12:
        return note("flags", with(cuCtxGetFlags(&value), value));
      case 13:
        return note("alloc", cuMemAlloc(&memory, 4));
      case 14:
        return note("stream", cuStreamCreate(&stream, 0));
      case 15:
        return note("device", cuCtxGetDevice(&number));
      default:
        return note("sync", cuCtxSynchronize());
    }
  }
};

static void walk_captures(int first) {
  set_up();
  RANGE(seed, first, first + 99) { SEE(CaptureWalk(seed).text()); }
}

static void walk_contexts(int first) {
  set_up();
  CUcontext other = new_context();
  NAME(other);
  RANGE(seed, first, first + 2) { SEE(ContextWalk(seed, other).text()); }
}

CASE(captures_1) { walk_captures(100); }
CASE(captures_2) { walk_captures(200); }
CASE(captures_3) { walk_captures(300); }
CASE(captures_4) { walk_captures(400); }
CASE(contexts_1) { walk_contexts(10); }
CASE(contexts_2) { walk_contexts(20); }
CASE(contexts_3) { walk_contexts(30); }

CASE(graphs) {
  set_up();
  RANGE(seed, 1, 120) { SEE(GraphWalk(seed).text()); }
}

}  // namespace conformance::walks
