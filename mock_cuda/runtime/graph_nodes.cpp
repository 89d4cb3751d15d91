// The nodes whose parameters differ from the driver's: kernels, copies and memsets.
#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/copies.hpp"
#include "mock_cuda/runtime/registry.hpp"

namespace gpumock::cudart {
namespace {

using Dependencies = const cudaGraphNode_t*;

// The driver has two versions of the struct, with the same members.
template <typename Node = CUDA_KERNEL_NODE_PARAMS, typename Runtime>
Result<Node> kernel_node(const Runtime* parameters) {
  const Runtime& p = TRY(given(parameters, "pNodeParams"));
  return Node{nullptr,        p.gridDim.x,  p.gridDim.y,           p.gridDim.z,
              p.blockDim.x,   p.blockDim.y, p.blockDim.z,          p.sharedMemBytes,
              p.kernelParams, p.extra,      TRY(kernel_of(p.func))};
}

// The bytes that the type does not use are passed on, for the driver to check.
Result<CUgraphNodeParams> any_node(const cudaGraphNodeParams* parameters) {
  const cudaGraphNodeParams& p = TRY(given(parameters, "nodeParams"));
  CUgraphNodeParams node;
  static_assert(sizeof node == sizeof p);
  std::memcpy(&node, &p, sizeof node);
  if (number(p.type) == cudaGraphNodeTypeKernel) {
    node.kernel = TRY(kernel_node<CUDA_KERNEL_NODE_PARAMS_v3>(&p.kernel));
  } else if (number(p.type) == cudaGraphNodeTypeMemcpy) {
    node.memcpy.copyParams = TRY(box_copy(&p.memcpy.copyParams));
    node.memcpy.copyCtx = TRY(ask(&Driver::cuCtxGetCurrent));
  } else if (number(p.type) == cudaGraphNodeTypeMemset) {
    node.memset.ctx = TRY(ask(&Driver::cuCtxGetCurrent));
  } else if (number(p.type) == cudaGraphNodeTypeConditional) {
    node.conditional.ctx = TRY(ask(&Driver::cuCtxGetCurrent));
  }
  return node;
}

Result<> add_copy(cudaGraphNode_t* node, cudaGraph_t graph, Dependencies after, size_t count,
                  const CUDA_MEMCPY3D& copy) {
  return driver(&Driver::cuGraphAddMemcpyNode, node, graph, after, count, &copy,
                TRY(ask(&Driver::cuCtxGetCurrent)));
}

Result<> set_copy(cudaGraphNode_t node, const CUDA_MEMCPY3D& copy) {
  return driver(&Driver::cuGraphMemcpyNodeSetParams, node, &copy);
}

Result<> set_copy(cudaGraphExec_t exec, cudaGraphNode_t node, const CUDA_MEMCPY3D& copy) {
  return driver(&Driver::cuGraphExecMemcpyNodeSetParams, exec, node, &copy,
                TRY(ask(&Driver::cuCtxGetCurrent)));
}

}  // namespace

Result<> graph_add_node(cudaGraphNode_t* node, cudaGraph_t graph, Dependencies after,
                        const cudaGraphEdgeData* edges, size_t count,
                        cudaGraphNodeParams* parameters) {
  CUgraphNodeParams p = TRY(any_node(parameters));
  TRY(driver(&Driver::cuGraphAddNode, node, graph, after, edges, count, &p));
  if (p.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) parameters->alloc.dptr = as<void*>(p.alloc.dptr);
  if (p.type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    parameters->conditional.phGraph_out = p.conditional.phGraph_out;
  return {};
}

Result<> graph_conditional_handle_create(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                         unsigned first_value, unsigned flags) {
  return driver(&Driver::cuGraphConditionalHandleCreate, handle, graph,
                TRY(ask(&Driver::cuCtxGetCurrent)), first_value, flags);
}

Result<> graph_node_set_params(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  CUgraphNodeParams p = TRY(any_node(parameters));
  return driver(&Driver::cuGraphNodeSetParams, node, &p);
}

Result<> graph_exec_node_set_params(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    cudaGraphNodeParams* parameters) {
  CUgraphNodeParams p = TRY(any_node(parameters));
  return driver(&Driver::cuGraphExecNodeSetParams, exec, node, &p);
}

Result<> graph_add_kernel_node(cudaGraphNode_t* node, cudaGraph_t graph, Dependencies after,
                               size_t count, const cudaKernelNodeParams* parameters) {
  const auto p = TRY(kernel_node(parameters));
  return driver(&Driver::cuGraphAddKernelNode, node, graph, after, count, &p);
}

Result<> graph_kernel_node_set_params(cudaGraphNode_t node,
                                      const cudaKernelNodeParams* parameters) {
  const auto p = TRY(kernel_node(parameters));
  return driver(&Driver::cuGraphKernelNodeSetParams, node, &p);
}

Result<> graph_exec_kernel_node_set_params(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaKernelNodeParams* parameters) {
  const auto p = TRY(kernel_node(parameters));
  return driver(&Driver::cuGraphExecKernelNodeSetParams, exec, node, &p);
}

Result<> graph_kernel_node_get_params(cudaGraphNode_t node, cudaKernelNodeParams* output) {
  CUDA_KERNEL_NODE_PARAMS p{};
  TRY(driver(&Driver::cuGraphKernelNodeGetParams, node, &p));
  const void* function = stub_of(gpumock_cuda_driver.kernel_behind(p.func));
  if (!function) function = p.kern;
  // No finding: programs try this on every kernel node, and ask the driver about those it refuses.
  if (!function) return Failure{cudaErrorInvalidDeviceFunction};
  return give(output, {const_cast<void*>(function),
                       {p.gridDimX, p.gridDimY, p.gridDimZ},
                       {p.blockDimX, p.blockDimY, p.blockDimZ},
                       p.sharedMemBytes,
                       p.kernelParams,
                       p.extra});
}

Result<> graph_add_memset_node(cudaGraphNode_t* node, cudaGraph_t graph, Dependencies after,
                               size_t count, const cudaMemsetParams* parameters) {
  return driver(&Driver::cuGraphAddMemsetNode, node, graph, after, count, parameters,
                TRY(ask(&Driver::cuCtxGetCurrent)));
}

Result<> graph_exec_memset_node_set_params(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaMemsetParams* parameters) {
  return driver(&Driver::cuGraphExecMemsetNodeSetParams, exec, node, parameters,
                TRY(ask(&Driver::cuCtxGetCurrent)));
}

Result<> graph_memcpy_node_get_params(cudaGraphNode_t node, cudaMemcpy3DParms* output) {
  CUDA_MEMCPY3D copy{};
  TRY(driver(&Driver::cuGraphMemcpyNodeGetParams, node, &copy));
  return give(output, TRY(runtime_form(copy)));
}

// A copy node has four spellings, each for adding it, changing it, and changing its instance.
#define DEFINE_COPY_NODE(suffix, copy, ...)                                                      \
  Result<> graph_add_memcpy_node##suffix(cudaGraphNode_t* node, cudaGraph_t graph,               \
                                         Dependencies after, size_t count, __VA_ARGS__) {        \
    return add_copy(node, graph, after, count, TRY(copy));                                       \
  }                                                                                              \
  Result<> graph_memcpy_node_set_params##suffix(cudaGraphNode_t node, __VA_ARGS__) {             \
    return set_copy(node, TRY(copy));                                                            \
  }                                                                                              \
  Result<> graph_exec_memcpy_node_set_params##suffix(cudaGraphExec_t exec, cudaGraphNode_t node, \
                                                     __VA_ARGS__) {                              \
    return set_copy(exec, node, TRY(copy));                                                      \
  }

DEFINE_COPY_NODE(, box_copy(parameters), const cudaMemcpy3DParms* parameters)
DEFINE_COPY_NODE(_1d, linear_copy(to, from, size, kind), void* to, const void* from, size_t size,
                 cudaMemcpyKind kind)
DEFINE_COPY_NODE(_to_symbol, copy_to_symbol(symbol, from, size, offset, kind), const void* symbol,
                 const void* from, size_t size, size_t offset, cudaMemcpyKind kind)
DEFINE_COPY_NODE(_from_symbol, copy_from_symbol(to, symbol, size, offset, kind), void* to,
                 const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind)

#undef DEFINE_COPY_NODE

}  // namespace gpumock::cudart
