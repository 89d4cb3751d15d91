// Conditional nodes, whose kernels choose what runs.
#include <utility>

#include "support/array_tools.hpp"

namespace conformance::conditional_nodes {

constexpr auto IF = CU_GRAPH_COND_TYPE_IF;
constexpr auto WHILE = CU_GRAPH_COND_TYPE_WHILE;
constexpr auto SWITCH = CU_GRAPH_COND_TYPE_SWITCH;
constexpr unsigned DEFAULT = CU_GRAPH_COND_ASSIGN_DEFAULT;
using Condition = CUgraphConditionalHandle;

// "step" adds to a word. Unless the handle is 0, it sets that to `limit` less the word, or to 0.
static CUfunction step;
static void set_up_steps() {
  set_up();
  load_kernels();
  cuModuleLoadData(&mod, ptx(R"(
    .extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);
    .entry step(.param .u64 word, .param .u32 amount, .param .u64 handle, .param .u32 limit) {
      .reg .b64 p, h; .reg .b32 r, n; .reg .pred none;
      ld.param.u64 p, [word]; ld.param.u32 n, [amount]; ld.param.u64 h, [handle];
      ld.global.u32 r, [p]; add.u32 r, r, n; st.global.u32 [p], r;
      setp.eq.u64 none, h, 0; @none ret;
      ld.param.u32 n, [limit]; sub.s32 r, n, r; max.s32 r, r, 0;
      { .param .b64 a; .param .b32 b; st.param.b64 [a], h; st.param.b32 [b], r;
        call.uni cudaGraphSetConditional, (a, b); }
    })")
                             .c_str());
  step = function("step");
}

struct Step {
  CUdeviceptr word;
  unsigned amount;
  Condition handle = 0;
  unsigned limit = 0;
  void* arguments[4] = {&word, &amount, &handle, &limit};
  CUDA_KERNEL_NODE_PARAMS params{step, 1, 1, 1, 1, 1, 1, 0, arguments};
};

static CUgraphNode add_step(CUgraph graph, const Step& what, const Nodes& after = {}) {
  CUgraphNode node = nullptr;
  cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &what.params);
  return node;
}

static Condition new_condition(CUgraph graph, unsigned value = 0, unsigned flags = DEFAULT) {
  Condition handle = 0;
  cuGraphConditionalHandleCreate(&handle, graph, ctx, value, flags);
  return handle;
}

static CUgraphNodeParams params_of(Condition handle, CUgraphConditionalNodeType type = IF,
                                   unsigned size = 1) {
  CUgraphNodeParams params{};
  params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  params.conditional = {handle, type, size, nullptr, ctx};
  return params;
}

struct Conditional {
  CUgraphNode node = nullptr;
  CUgraph* bodies = nullptr;
  CUresult result{};
};

static Conditional add_conditional(CUgraph graph, CUgraphNodeParams params,
                                   const Nodes& after = {}) {
  Conditional added;
  added.result = cuGraphAddNode(&added.node, graph, after.data(), nullptr, after.size(), &params);
  added.bodies = params.conditional.phGraph_out;
  return added;
}

static Conditional add_if(CUgraph graph, unsigned value = 1) {
  return add_conditional(graph, params_of(new_condition(graph, value)));
}

static std::string try_instance(CUgraph graph, cuuint64_t flags = 0) {
  CUDA_GRAPH_INSTANTIATE_PARAMS params{flags};
  CUgraphExec exec = nullptr;
  const CUresult result = cuGraphInstantiateWithParams(&exec, graph, &params);
  if (exec) cuGraphExecDestroy(exec);
  return listed(result, params.result_out, params.hErrNode_out);
}

// The first two words, after a launch that found them 0.
static std::string run(CUgraphExec exec) {
  cuMemsetD32Async(d, 0, 2, s);
  const CUresult result = cuGraphLaunch(exec, s);
  return listed(result, word(d), word(d + 4));
}

CASE(condition_handles) {
  set_up_steps();
  SEE(cuGraphConditionalHandleCreate(nullptr, g, ctx, 0, 0));
  SEE(cuGraphConditionalHandleCreate(made, nullptr, ctx, 0, 0));
  SEE(cuGraphConditionalHandleCreate(made, new_graph(), nullptr, 0, 0));
  SEE(cuGraphConditionalHandleCreate(made, new_graph(), ctx, 5, 0));
  SEE(cuGraphConditionalHandleCreate(made, new_graph(), ctx, 5, 2));
  const Condition handle = new_condition(g);
  SEE(try_instance(g));
  SEE(cuGraphClone(made, g));
  SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, g));
  SEE(add_conditional(new_graph(), params_of(handle)).result);
  const Conditional first = add_conditional(g, params_of(handle));
  SEE(try_instance(g));
  SEE(add_conditional(g, params_of(handle)).result);
  SEE(cuGraphDestroyNode(first.node));
  SEE(try_instance(g));
  SEE(cuGraphClone(made, g));
  SEE(add_conditional(g, params_of(handle)).result);
  SEE(try_instance(g));
  CUgraph outer = new_graph();
  CUgraph body = add_if(outer).bodies[0];
  SEE(add_conditional(body, params_of(new_condition(outer))).result);
  SEE(add_conditional(body, params_of(new_condition(body))).result);
  SEE(try_instance(outer));
  SEE(add_conditional(outer, params_of(new_condition(body))).result);
  SEE(try_instance(outer));
  CUgraph parent = chain({"graph"}), child = nullptr;
  cuGraphChildGraphNodeGetGraph(nodes_of(parent).at(0), &child);
  Condition in_child = 0;
  SEE(cuGraphConditionalHandleCreate(&in_child, child, ctx, 0, 0));
  SEE(add_conditional(child, params_of(in_child)).result);
  SEE(try_instance(parent));
}

CASE(conditional_parameters) {
  set_up_steps();
  EACH(int, type, 0, 1, 2, 3) {
    EACH(unsigned, size, 0, 1, 2, 3, 1000) {
      CUgraph graph = new_graph();
      SEE(add_conditional(graph, params_of(new_condition(graph), raw{type}, size)).result);
    }
  }
  static CUcontext other = new_context();
  static CUgraph own[1];
  cuCtxSetCurrent(ctx);
  vary(params_of(0),
       {CHANGE(p.conditional.handle = 0), CHANGE(p.conditional.ctx = nullptr),
        CHANGE(p.conditional.ctx = other), CHANGE(p.conditional.phGraph_out = own)},
       [first = true](CUgraphNodeParams p) mutable {
         CUgraph graph = new_graph();
         if (!std::exchange(first, false)) p.conditional.handle = new_condition(graph);
         const Conditional added = add_conditional(graph, p);
         SEE(listed(added.result, added.bodies == own));
       });
  const Condition handle = new_condition(g);
  const Conditional added = add_conditional(g, params_of(handle));
  CUgraph body = added.bodies[0];
  auto params = params_of(handle);
  SEE(shape(g));
  SEE(shape(body));
  SEE(cuGraphChildGraphNodeGetGraph(added.node, made));
  SEE(cuGraphNodeSetParams(added.node, &params));
  SEE(cuGraphClone(made, g));
  SEE(cuGraphClone(made, body));
  SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, g));
  SEE(cuGraphAddChildGraphNode(made, new_graph(), nullptr, 0, body));
  SEE(try_instance(body));
  EACH(int, flags, 1, 4, 8) { SEE(try_instance(g, flags)); }
  x = instantiate(g);
  SEE(try_instance(g));
  SEE(cuGraphExecNodeSetParams(x, added.node, &params));
  SEE(cuGraphNodeSetEnabled(x, added.node, 0));
  SEE(cuGraphAddEmptyNode(made, g, nullptr, 0));
  SEE(cuGraphAddEmptyNode(made, body, nullptr, 0));
  SEE(cuGraphDestroyNode(add(g, "empty")));
  SEE(cuGraphConditionalHandleCreate(made, g, ctx, 0, 0));
  SEE(cuGraphDestroy(body));
  CUgraph moved = new_graph();
  add_if(moved);
  CUgraphNodeParams move{};
  move.type = CU_GRAPH_NODE_TYPE_GRAPH;
  move.graph = {moved, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE};
  SEE(cuGraphAddNode(made, new_graph(), nullptr, nullptr, 0, &move));
}

CASE(conditional_bodies) {
  set_up_steps();
  auto kinds = plain_kinds;
  kinds.emplace_back("alloc");
  for (const std::string& kind : kinds) LABELLED(kind) {
      CUgraph graph = new_graph();
      auto params = node_params(kind);
      CUgraphNode node = nullptr;
      const Conditional outer = add_if(graph);
      give_name("outer", at(outer.node));
      SEE(cuGraphAddNode(&node, outer.bodies[0], nullptr, nullptr, 0, &params));
      NAME(node);
      SEE(try_instance(graph));
      graph = new_graph();
      add_if(graph);
      SEE(cuGraphAddNode(made, graph, nullptr, nullptr, 0, &params));
      SEE(try_instance(graph));
    }
  static CUarray array = new_array(16, 4, 2);
  vary(copy_3d(),
       {CHANGE(), CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pinned),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pageable),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = array)},
       [](auto& p) {
         CUgraph graph = new_graph();
         CUgraphNode node = nullptr;
         SEE(cuGraphAddMemcpyNode(&node, add_if(graph).bodies[0], nullptr, 0, &p, ctx));
         NAME(node);
         SEE(try_instance(graph));
       });
  CUgraph graph = new_graph();
  SEE(cuGraphAddChildGraphNode(made, add_if(graph).bodies[0], nullptr, 0, chain({"host"})));
  SEE(try_instance(graph));
}

CASE(conditional_runs) {
  set_up_steps();
  for (const auto& [type, size] : {std::pair{IF, 1U}, {IF, 2U}, {SWITCH, 3U}}) {
    EACH(unsigned, value, 0, 1, 2, 3) {
      const Label label(listed(type, size));
      CUgraph graph = new_graph();
      const Condition handle = new_condition(graph, 1);
      const Conditional added = add_conditional(graph, params_of(handle, type, size),
                                                {add_step(graph, {d, 0, handle, value})});
      for (unsigned i = 0; i < size; ++i) add_step(added.bodies[i], {d, 10U << i});
      add_step(graph, {d, 1}, {added.node});
      SEE(run(instantiate(graph)));
    }
  }
  EACH(unsigned, flags, 0, DEFAULT) {
    EACH(unsigned, value, 0, 1) {
      CUgraph graph = new_graph();
      const Condition handle = new_condition(graph, value, flags);
      const Conditional loop = add_conditional(graph, params_of(handle, WHILE));
      if (!loop.node) continue;
      add_step(loop.bodies[0], {d, 1, handle, 5});
      add_step(graph, {d + 4, 1, handle, 2}, {loop.node});
      x = instantiate(graph);
      cuGraphDestroy(graph);
      SEE(run(x));
      SEE(run(x));
    }
  }
  // Is the default of an inner condition given again in each turn of the loop around it?
  EACH(int, is_made_in_body, 0, 1) {
    CUgraph graph = new_graph();
    const Condition handle = new_condition(graph, 1);
    CUgraph body = add_conditional(graph, params_of(handle, WHILE)).bodies[0];
    const Condition inner = new_condition(is_made_in_body ? body : graph, 1);
    const Conditional once = add_conditional(body, params_of(inner));
    if (!once.node) continue;
    add_step(once.bodies[0], {d + 4, 1, inner, 0});
    add_step(body, {d, 1, handle, 3}, {once.node});
    x = instantiate(graph);
    SEE(run(x));
    SEE(run(x));
  }
}

CASE(conditional_updates) {
  set_up_steps();
  struct Shape {
    CUgraphConditionalNodeType type = IF;
    unsigned size = 1, value = 1, flags = DEFAULT, amount = 10, steps = 1;
    int set_to = -1;
  };
  CUgraphNode inner = nullptr;
  const auto build = [&](const Shape& p) {
    CUgraph graph = new_graph();
    const Condition handle = new_condition(graph, p.value, p.flags);
    CUgraphNode first =
        add_step(graph, {d, 0, p.set_to < 0 ? 0 : handle, static_cast<unsigned>(p.set_to)});
    const Conditional added = add_conditional(graph, params_of(handle, p.type, p.size), {first});
    give_name("conditional", at(added.node));
    for (unsigned i = 0; i < p.steps; ++i)
      inner = add_step(added.bodies[0], {d + sizeof(int) * i, p.amount});
    NAME(inner);
    return graph;
  };
  vary(Shape{},
       {CHANGE(), CHANGE(p.amount = 20), CHANGE(p.value = 0), CHANGE(p.set_to = 0),
        CHANGE(p.value = 0, p.set_to = 1), CHANGE(p.value = p.flags = 0, p.set_to = 1),
        CHANGE(p.size = 2), CHANGE(p.type = SWITCH), CHANGE(p.steps = 2)},
       [&](const Shape& p) {
         x = instantiate(build({}));
         CUgraphExecUpdateResultInfo info{};
         SEE(cuGraphExecUpdate(x, build(p), &info));
         SEE(listed(info.result, info.errorNode));
         SEE(run(x));
       });
  CUgraph graph = build({});
  x = instantiate(graph);
  const Step larger{d, 30};
  SEE(cuGraphExecKernelNodeSetParams(x, inner, &larger.params));
  SEE(run(x));
  SEE(cuGraphNodeSetEnabled(x, inner, 0));
  SEE(run(x));
  SEE(cuGraphExecUpdate(x, graph, nullptr));
  CUgraph other = build({});
  SEE(cuGraphExecUpdate(x, other, nullptr));
  SEE(try_instance(other));
  SEE(try_instance(graph));
}

CASE(conditional_capture) {
  set_up_steps();
  CUgraph graph = nullptr;
  const CUgraphNode* after = nullptr;
  size_t count = 0;
  CUstreamCaptureStatus state{};
  cuStreamBeginCapture(s, GLOBAL);
  cuMemsetD32Async(d, 2, 1, s);
  cuStreamGetCaptureInfo(s, &state, nullptr, &graph, &after, nullptr, &count);
  const Condition handle = new_condition(graph, 1);
  Conditional loop = add_conditional(graph, params_of(handle, WHILE), {after, after + count});
  SEE(loop.result);
  SEE(cuStreamUpdateCaptureDependencies(s, &loop.node, nullptr, 1, 1));
  SEE(cuStreamBeginCaptureToGraph(t, loop.bodies[0], nullptr, nullptr, 0, GLOBAL));
  Step turn{d, 3, handle, 10};
  SEE(cuLaunchKernel(step, 1, 1, 1, 1, 1, 1, 0, t, turn.arguments, nullptr));
  SEE(end_capture(t));
  cuMemcpyDtoDAsync(d + 4, d, 4, s);
  SEE(end_capture(s));
  SEE(run(instantiate(graph)));
  SEE(cuStreamBeginCaptureToGraph(t, add_if(g).bodies[0], nullptr, nullptr, 0, GLOBAL));
  SEE(cuLaunchHostFunc(t, nothing, nullptr));
  SEE(end_capture(t));
}

CASE(conditional_dot) {
  set_up_steps();
  CUgraphNode first = add(g, "empty");
  for (const auto& [type, size] : {std::pair{IF, 2U}, {WHILE, 1U}, {SWITCH, 1U}}) {
    const Conditional added = add_conditional(g, params_of(new_condition(g), type, size), {first});
    add(added.bodies[0], "empty");
  }
  EACH(unsigned, flags, 0, 1, CU_GRAPH_DEBUG_DOT_FLAGS_CONDITIONAL_NODE_PARAMS) {
    say_dot(g, flags);
  }
}

CASE(condition_set_outside_graph) {
  set_up_steps();
  const Condition handle = new_condition(g, 0, 0);
  add_step(add_conditional(g, params_of(handle)).bodies[0], {d, 10});
  x = instantiate(g);
  Step outside{d2, 0, handle, 1};
  SEE(cuLaunchKernel(step, 1, 1, 1, 1, 1, 1, 0, s, outside.arguments, nullptr));
  SEE(cuCtxSynchronize());
  SEE(run(x));
}

}  // namespace conformance::conditional_nodes
