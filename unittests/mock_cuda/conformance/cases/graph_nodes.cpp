// Adding each type of node, and reading and changing its parameters.
#include <unistd.h>

#include "support/graph_tools.hpp"

namespace conformance::graph_nodes {

CASE(accessors_on_each_type) {
  set_up();
  load_kernels();
  auto kernel = kernel_params();
  auto fill = memset_params();
  auto copy = copy_3d();
  auto op = write_op(d, 1);
  const CUDA_HOST_NODE_PARAMS callback{nothing};
  const CUDA_BATCH_MEM_OP_NODE_PARAMS ops{ctx, 1, &op, 0};
  CUDA_KERNEL_NODE_PARAMS got_kernel;
  CUDA_MEMSET_NODE_PARAMS got_fill;
  CUDA_MEMCPY3D got_copy;
  CUDA_HOST_NODE_PARAMS got_callback;
  CUDA_BATCH_MEM_OP_NODE_PARAMS got_ops;
  CUDA_MEM_ALLOC_NODE_PARAMS got_alloc;
  CUkernelNodeAttrValue value;
  EACH(std::string, kind, "kernel", "memcpy", "memset", "host", "graph", "empty", "wait", "record",
       "memop", "alloc", "null") {
    CUgraphNode node = kind == "null" ? nullptr : add(g, kind);
    SEE(cuGraphNodeGetType(node, out));
    SEE(cuGraphKernelNodeGetParams(node, &got_kernel));
    SEE(cuGraphMemsetNodeGetParams(node, &got_fill));
    SEE(cuGraphMemcpyNodeGetParams(node, &got_copy));
    SEE(cuGraphHostNodeGetParams(node, &got_callback));
    SEE(cuGraphBatchMemOpNodeGetParams(node, &got_ops));
    SEE(cuGraphMemAllocNodeGetParams(node, &got_alloc));
    SEE(cuGraphMemFreeNodeGetParams(node, made));
    SEE(cuGraphChildGraphNodeGetGraph(node, made));
    SEE(cuGraphEventRecordNodeGetEvent(node, out));
    SEE(cuGraphEventWaitNodeGetEvent(node, out));
    SEE(cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value));
    SEE(cuGraphKernelNodeSetParams(node, &kernel));
    SEE(cuGraphMemsetNodeSetParams(node, &fill));
    SEE(cuGraphMemcpyNodeSetParams(node, &copy));
    SEE(cuGraphHostNodeSetParams(node, &callback));
    SEE(cuGraphBatchMemOpNodeSetParams(node, &ops));
    SEE(cuGraphEventRecordNodeSetEvent(node, e));
    SEE(cuGraphEventWaitNodeSetEvent(node, f));
    auto same = node_params(kind == "null" ? "empty" : kind),
         other = node_params(kind == "host" ? "memset" : "host");
    SEE(cuGraphNodeSetParams(node, &same));
    SEE(cuGraphNodeSetParams(node, &other));
    SEE(cuGraphNodeSetParams(node, nullptr));
  }
}

CASE(node_null_arguments) {
  set_up();
  load_kernels();
  SEE(cuGraphAddKernelNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddMemsetNode(made, g, nullptr, 0, nullptr, ctx));
  SEE(cuGraphAddMemcpyNode(made, g, nullptr, 0, nullptr, ctx));
  SEE(cuGraphAddHostNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddEventRecordNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddEventWaitNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddBatchMemOpNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddMemAllocNode(made, g, nullptr, 0, nullptr));
  SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, nullptr));
  const auto fill = memset_params();
  const auto copy = copy_3d();
  const CUDA_HOST_NODE_PARAMS no_function{};
  SEE(cuGraphAddMemsetNode(made, g, nullptr, 0, &fill, nullptr));
  SEE(cuGraphAddMemcpyNode(made, g, nullptr, 0, &copy, nullptr));
  SEE(cuGraphAddHostNode(made, g, nullptr, 0, &no_function));
  SEE(cuGraphHostNodeSetParams(add(g, "host"), &no_function));
  SEE(cuGraphKernelNodeGetParams(add(g, "kernel"), nullptr));
  SEE(cuGraphKernelNodeSetParams(add(g, "kernel"), nullptr));
  SEE(cuGraphMemsetNodeGetParams(add(g, "memset"), nullptr));
  SEE(cuGraphMemcpyNodeSetParams(add(g, "memcpy"), nullptr));
  SEE(cuGraphEventRecordNodeSetEvent(add(g, "record"), nullptr));
  SEE(cuGraphEventWaitNodeGetEvent(add(g, "wait"), nullptr));
  EACH_KIND(kind) {
    auto valid = node_params(kind);
    CUgraphNodeParams zeroed{};
    zeroed.type = valid.type;
    SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, &zeroed));
    SEE(cuGraphAddNode(nullptr, g, nullptr, nullptr, 0, &valid));
    // The driver crashes on a kernel node with no context.
    if (kind == "kernel") continue;
    on_thread(nullptr, [&] {
      const Label label("no context");
      SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, &valid));
    });
  }
  vary(node_params("memset"),
       {CHANGE(p.type = raw{99}), CHANGE(p.reserved0[0] = 1), CHANGE(p.reserved1[28] = 1),
        CHANGE(p.reserved2 = 1), CHANGE(p.memset.ctx = nullptr)},
       [](auto& p) { SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, &p)); });
  vary(node_params("memcpy"),
       {CHANGE(p.memcpy.flags = 1), CHANGE(p.memcpy.reserved = 1),
        CHANGE(p.memcpy.copyCtx = nullptr)},
       [](auto& p) { SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, &p)); });
  vary(node_params("memop"),
       {CHANGE(p.memOp.flags = 1), CHANGE(p.memOp.count = 0), CHANGE(p.memOp.ctx = nullptr)},
       [](auto& p) { SEE(cuGraphAddNode(made, g, nullptr, nullptr, 0, &p)); });
  cuCtxSetCurrent(nullptr);
  SEE(cuGraphAddMemsetNode(made, g, nullptr, 0, &fill, nullptr));
}

CASE(memset_nodes) {
  set_up();
  CUgraphNode node = add(g, "memset");
  x = instantiate(g);
  vary(memset_params(),
       {CHANGE(),
        CHANGE(p.dst = 0),
        CHANGE(p.dst = d2),
        CHANGE(p.dst += 1),
        CHANGE(p.dst = at(pinned)),
        CHANGE(p.dst = at(pageable)),
        CHANGE(p.elementSize = 0),
        CHANGE(p.elementSize = 1),
        CHANGE(p.elementSize = 3),
        CHANGE(p.elementSize = 8),
        CHANGE(p.elementSize = 1, p.value = 256),
        CHANGE(p.elementSize = 2, p.value = 65536),
        CHANGE(p.width = 0),
        CHANGE(p.width = 1024),
        CHANGE(p.width = 1025),
        CHANGE(p.height = 0),
        CHANGE(p.pitch = 1),
        CHANGE(p.height = 2),
        CHANGE(p.height = 2, p.pitch = 4),
        CHANGE(p.height = 2, p.pitch = 6),
        CHANGE(p.height = 2, p.pitch = usual_size - 4),
        CHANGE(p.height = 2, p.pitch = usual_size)},
       [&](auto& p) {
         SEE(cuGraphAddMemsetNode(made, new_graph(), nullptr, 0, &p, ctx));
         SEE(cuGraphMemsetNodeSetParams(node, &p));
         SEE(cuGraphExecMemsetNodeSetParams(x, node, &p, ctx));
       });
  const CUDA_MEMSET_NODE_PARAMS rows{d, 8, 0x1234, 2, 3, 2};
  cuGraphMemsetNodeSetParams(node, &rows);
  x = instantiate(g);
  SEE(cuGraphLaunch(x, s));
  SEE(bytes(d, 16));
  vary(rows,
       {CHANGE(p.value = 1), CHANGE(p.dst = d2), CHANGE(p.width = 2), CHANGE(p.height = 1),
        CHANGE(p.height = 3), CHANGE(p.pitch = 16), CHANGE(p.elementSize = 1, p.value = 1)},
       [&](auto& p) { SEE(cuGraphExecMemsetNodeSetParams(x, node, &p, ctx)); });
}

CASE(memcpy_nodes) {
  set_up();
  CUgraphNode node = add(g, "memcpy");
  x = instantiate(g);
  vary(node_params("memcpy").memcpy.copyParams,
       {CHANGE(), CHANGE(p.WidthInBytes = 32), CHANGE(p.WidthInBytes = 0), CHANGE(p.Height = 2),
        CHANGE(p.Depth = 2), CHANGE(p.srcXInBytes = 4), CHANGE(p.srcDevice = new_memory()),
        CHANGE(p.srcDevice = 0), CHANGE(p.dstDevice += usual_size - 8),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_UNIFIED), CHANGE(p.srcDevice = at(pinned)),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pinned),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pageable)},
       [&](auto& p) {
         SEE(cuGraphExecMemcpyNodeSetParams(x, node, &p, ctx));
         SEE(cuGraphMemcpyNodeSetParams(add(new_graph(), "memcpy"), &p));
       });
  auto given = copy_3d();
  given.srcXInBytes = 4;
  given.dstY = 1;
  CUDA_MEMCPY3D p{};
  cuGraphMemcpyNodeSetParams(node, &given);
  cuGraphMemcpyNodeGetParams(node, &p);
  SEE(p.srcDevice);
  SEE(p.srcXInBytes);
  SEE(p.dstY);
  SEE(p.srcHeight);
  SEE(cuGraphExecMemcpyNodeSetParams(instantiate(g), node, &given, ctx));
}

CASE(kernel_nodes) {
  set_up();
  load_kernels();
  vary(kernel_params(),
       {CHANGE(), CHANGE(p.func = nullptr, p.kern = kern),
        CHANGE(p.func = nullptr, p.kern = kern, p.ctx = ctx), CHANGE(p.kern = kern)},
       [&](auto& given) {
         CUgraphNode node = nullptr;
         CUDA_KERNEL_NODE_PARAMS p{};
         SEE(cuGraphAddKernelNode(&node, g, nullptr, 0, &given));
         SEE(cuGraphKernelNodeGetParams(node, &p));
         SEE(p.func);
         SEE(p.kern);
         SEE(p.ctx);
         SEE(p.extra);
         SEE(p.kernelParams == args);
         SEE(*static_cast<CUdeviceptr*>(p.kernelParams[0]));
       });
  CUgraphNode node = add(g, "kernel"), other = add(g, "kernel");
  x = instantiate(g);
  vary(
      kernel_params(),
      {CHANGE(p.gridDimX = 7), CHANGE(p.gridDimX = 0), CHANGE(p.blockDimX = 1025),
       CHANGE(p.sharedMemBytes = 49153), CHANGE(p.func = nullptr), CHANGE(p.kernelParams = nullptr),
       CHANGE(p.func = function("bare")), CHANGE(p.func = nullptr, p.kern = kern)},
      [&](auto& p) {
        SEE(cuGraphKernelNodeSetParams(node, &p));
        SEE(cuGraphExecKernelNodeSetParams(x, node, &p));
      });
  const auto get = [](CUgraphNode of, int attribute) {
    CUkernelNodeAttrValue value{};
    const CUresult result = cuGraphKernelNodeGetAttribute(of, raw{attribute}, &value);
    return show(result) + " " + show(value.priority);
  };
  const auto set = [](CUgraphNode of, int attribute, int number) {
    CUkernelNodeAttrValue value{};
    value.priority = number;
    return cuGraphKernelNodeSetAttribute(of, raw{attribute}, &value);
  };
  RANGE(attribute, 0, 17) {
    CUgraphNode fresh = add(new_graph(), "kernel");
    SEE(get(fresh, attribute));
    SEE(set(fresh, attribute, 0));
  }
  EACH(int, attribute, 2, 5, 8, 10, 14) {
    EACH(int, number, 101, -9, 1) {
      SEE(set(node, attribute, number));
      SEE(get(node, attribute));
    }
  }
  SEE(cuGraphKernelNodeCopyAttributes(other, node));
  SEE(get(other, 2));
  SEE(get(node, 2));
  SEE(cuGraphKernelNodeCopyAttributes(add(g, "empty"), node));
}

CASE(event_nodes) {
  set_up();
  x = instantiate(chain({"record"}));
  CUgraphExec waiter = instantiate(chain({"wait"}));
  {
    const Hold hold(s);
    SEE(cuGraphLaunch(x, s));
    SEE(cuEventQuery(f));
    cuEventRecord(e, s);
    SEE(cuGraphLaunch(waiter, nb));
    SEE(cuStreamQuery(nb));
  }
  SEE(cuEventSynchronize(f));
  SEE(cuStreamSynchronize(nb));
  SEE(cuEventElapsedTime(made, f, f));
}

CASE(user_objects) {
  set_up();
  static std::atomic<int> destroyed;
  // Destructors run on a driver thread, some time after the last release.
  const auto destructor_runs = [] {
    cuCtxSynchronize();
    for (int i = 0; i < 200 && !destroyed; ++i) usleep(1000);
    return destroyed.exchange(0);
  };
  const auto create = [](unsigned count) {
    CUuserObject object = nullptr;
    cuUserObjectCreate(&object, &destroyed, increment, count, 1);
    return object;
  };
  SEE(cuUserObjectCreate(nullptr, pageable, nothing, 1, 1));
  SEE(cuUserObjectCreate(made, nullptr, nothing, 1, 1));
  SEE(cuUserObjectCreate(made, pageable, nullptr, 1, 1));
  SEE(cuUserObjectRetain(nullptr, 1));
  SEE(cuUserObjectRelease(nullptr, 1));
  RANGE(flags, 0, 3) { SEE(cuUserObjectCreate(made, pageable, nothing, 1, flags)); }
  CUuserObject object = nullptr;
  cuUserObjectCreate(&object, pageable, nothing, 2, 1);
  EACH(unsigned, count, 0, 0x80000000) {
    if (count == 0) SEE(cuUserObjectCreate(made, pageable, nothing, count, 1));
    SEE(cuUserObjectRetain(object, count));
    SEE(cuUserObjectRelease(object, count));
    SEE(cuGraphRetainUserObject(g, object, count, 0));
    SEE(cuGraphReleaseUserObject(g, object, count));
  }
  SEE(cuGraphRetainUserObject(g, object, 1, 2));
  SEE(cuGraphRetainUserObject(nullptr, object, 1, 0));
  SEE(cuGraphRetainUserObject(g, nullptr, 1, 0));
  object = create(1);
  SEE(cuUserObjectRetain(object, 2));
  SEE(cuUserObjectRelease(object, 2));
  SEE(destructor_runs());
  SEE(cuUserObjectRelease(object, 1));
  SEE(destructor_runs());
  object = create(1);
  SEE(cuGraphRetainUserObject(g, object, 2, 0));
  SEE(cuUserObjectRelease(object, 1));
  SEE(cuGraphReleaseUserObject(g, object, 1));
  SEE(destructor_runs());
  SEE(cuGraphReleaseUserObject(g, object, 1));
  SEE(destructor_runs());
  CUgraph clone = nullptr;
  add(g, "memset");
  SEE(cuGraphRetainUserObject(g, create(1), 1, CU_GRAPH_USER_OBJECT_MOVE));
  cuGraphClone(&clone, g);
  x = instantiate(clone);
  SEE(cuGraphDestroy(g));
  SEE(destructor_runs());
  SEE(cuGraphDestroy(clone));
  SEE(destructor_runs());
  {
    const Hold hold(s);
    cuGraphLaunch(x, s);
    SEE(cuGraphExecDestroy(x));
    SEE(destroyed.load());
  }
  SEE(destructor_runs());
}

}  // namespace conformance::graph_nodes
