#include "runtime_cases/fixture.hpp"

namespace conformance::runtime_memory {

CASE(runtime_allocation) {
  set_up_runtime();
  EACH(size_t, size, 0, 1, huge_size) {
    SEE(cudaMalloc(made, size));
    SEE(cudaMallocAsync(made, size, s));
    SEE(cudaMallocFromPoolAsync(made, size, pool, s));
    SEE(cudaMallocPitch(made, out, 1, size));
  }
  EACH(size_t, size, 0, 1) {
    SEE(cudaMallocHost(made, size));
    SEE(cudaMallocPitch(made, out, size, 2));
    SEE(cudaHostRegister(pageable, size, 0));
    EACH(unsigned, flags, 0, 1, 2, 8) {
      SEE(cudaMallocManaged(made, size, flags));
      SEE(cudaHostAlloc(made, size, flags));
    }
    cudaPitchedPtr box{a, 1, 1, 1};
    SEE(cudaMalloc3D(&box, {100, 3, size}));
    say("box",
        show(box.ptr) + " " + show(box.pitch) + " " + show(box.xsize) + " " + show(box.ysize));
  }
  SEE(cudaHostRegister(pageable, 1, 0));
  SEE(cudaHostUnregister(pageable));
  EACH(void*, pointer, a + 4, pinned + 4, pageable) {
    SEE(cudaHostGetDevicePointer(out, pointer, 0));
    SEE(cudaHostGetFlags(out, pointer));
    SEE(cudaHostUnregister(pointer));
    SEE(cudaFree(pointer));
    SEE(cudaFreeHost(pointer));
  }
  SEE(cudaFree(pinned));
  SEE(cudaFreeHost(a));
  SEE(cudaFreeAsync(nullptr, s));
  SEE(cudaFreeAsync(a, s));
  SEE(cudaMemPrefetchAsync(managed, 4, device_0, 0, s));
  SEE(cudaMemAdvise(managed, usual_size, cudaMemAdviseSetReadMostly, device_0));
  SEE(cudaMemAdvise(managed, 4, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 99}));
  SEE(cudaMemRangeGetAttribute(out.as<int>(), 4, cudaMemRangeAttributeReadMostly, managed, 4));
  SEE(cudaStreamAttachMemAsync(s, managed, 0, cudaMemAttachSingle));
  SEE(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, out.as<size_t>()));
  SEE(cudaMemPoolDestroy(pool));
}

CASE(runtime_pointers) {
  set_up_runtime();
  void* pooled = nullptr;
  cudaMallocAsync(&pooled, 4, s);
  NAME(pooled);
  EACH(void*, pointer, nullptr, a + 4, pinned + 4, managed + 4, pageable + 4, pooled) {
    cudaPointerAttributes p{cudaMemoryTypeHost, 7, b, b};
    SEE(cudaPointerGetAttributes(&p, pointer));
    say("attributes", show(p.type) + " " + show(p.device) + " " + show(p.devicePointer) + " " +
                          show(p.hostPointer));
  }
}

CASE(runtime_copy_directions) {
  set_up_runtime();
  RANGE(kind, 0, 5)
  EACH(char*, to, a, pinned, managed, pageable)
  EACH(char*, from, b, pinned + 512, managed + 512, pageable + 512) {
    cudaMemcpy3DParms p = box_copy();
    p.dstPtr.ptr = to;
    p.srcPtr.ptr = from;
    p.kind = raw{kind};
    cudaGraphNode_t node = nullptr;
    std::string codes;
    for (const cudaError_t result :
         {cudaMemcpy(to, from, 4, p.kind), cudaMemcpyAsync(to, from, 4, p.kind),
          cudaMemcpy2D(to, 64, from, 64, 4, 2, p.kind), cudaMemcpy3D(&p),
          cudaGraphAddMemcpyNode1D(&node, g, nullptr, 0, to, from, 4, p.kind)}) {
      codes += " " + show(static_cast<int>(result));
    }
    say("linear, async, 2D, 3D, node", codes.substr(1));
  }
}

CASE(runtime_copy_edges) {
  set_up_runtime();
  RANGE(kind, 0, 5) {
    SEE(cudaMemcpy(nullptr, nullptr, 0, raw{kind}));
    SEE(cudaMemcpyAsync(nullptr, nullptr, 0, raw{kind}, s));
    SEE(cudaMemcpy2D(nullptr, 0, nullptr, 0, 0, 0, raw{kind}));
    SEE(cudaMemcpy(nullptr, pinned, 4, raw{kind}));
  }
  SEE(cudaMemcpy(a, b, usual_size + 1, D2D));
  EACH(size_t, pitch, 0, 8, 16, 17) EACH(size_t, height, 0, 1, 2) {
    SEE(cudaMemcpy2D(a, pitch, b, 64, 16, height, D2D));
    SEE(cudaMemcpy2DAsync(a, 64, b, pitch, 16, height, D2D, s));
    SEE(cudaMemset2D(a, pitch, 1, 16, height));
  }
  vary<cudaMemcpy3DParms>(
      box_copy(),
      {CHANGE(), CHANGE(p.extent.depth = 0), CHANGE(p.extent.width = 65),
       CHANGE(p.extent.height = 5), CHANGE(p.extent = {65, 1, 1}), CHANGE(p.extent = {16, 5, 1}),
       CHANGE(p.extent = {65, 2, 0}), CHANGE(p.srcPtr.pitch = 0), CHANGE(p.dstPtr.ysize = 0),
       CHANGE(p.dstPtr.xsize = 0), CHANGE(p.srcPos.x = 60), CHANGE(p.dstPos.y = 3),
       CHANGE(p.dstPos.z = 99), CHANGE(p.srcPtr.ptr = nullptr),
       CHANGE(p.dstPtr.ptr = nullptr, p.extent = {}), CHANGE(p.kind = raw{9}, p.extent = {})},
      [](const cudaMemcpy3DParms& p) {
        SEE(cudaMemcpy3D(&p));
        SEE(cudaMemcpy3DAsync(&p, s));
        SEE(cudaGraphAddMemcpyNode(made, g, nullptr, 0, &p));
        SEE(cudaMemset3D(p.dstPtr, 1, p.extent));
      });
  EACH(int, device, 0, 99) {
    SEE(cudaMemcpyPeer(a, 0, b, device, 4));
    SEE(cudaMemcpyPeer(a, device, b, 0, 0));
    SEE(cudaMemcpyPeerAsync(a, device, b, 0, 4, s));
    const cudaMemcpy3DPeerParms p{.srcPtr = {b, 64, 16, 4},
                                  .srcDevice = device,
                                  .dstPtr = {a, 64, 16, 4},
                                  .extent = {16, 2, 2}};
    SEE(cudaMemcpy3DPeer(&p));
  }
}

CASE(runtime_bytes) {
  set_up_runtime();
  SEE(cudaMemset(b, 0x1234, 3));
  SEE(cudaMemset(pageable, 0, 4));
  SEE(cudaMemset(a, 0, usual_size + 1));
  SEE(cudaMemcpy2D(a, 4, b, 2, 2, 2, D2D));
  SEE(bytes(at(a), 8));
  SEE(cudaMemset3D({a, 4, 2, 3}, 7, {2, 2, 2}));
  SEE(bytes(at(a), 24));
  const cudaMemcpy3DParms p{.srcPos = {1, 1, 0},
                            .srcPtr = {a, 4, 2, 3},
                            .dstPos = {0, 0, 1},
                            .dstPtr = {b, 2, 2, 2},
                            .extent = {2, 1, 2},
                            .kind = ANY};
  SEE(cudaMemcpy3D(&p));
  SEE(bytes(at(b), 12));
  void* to = a;
  const void* from = b;
  size_t size = 4, first = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  SEE(cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &first, 1, s));
  SEE(bytes(at(a), 4));
  EACH(size_t, height, 2, 3) EACH(size_t, width, 2, 4) {
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    SEE(cudaMemset3DAsync({a, 4, 2, 3}, 7, {width, height, 2}, s));
    SEE(end_capture(s));
  }
}

// A call that waits for the held stream ends the hold.
CASE(runtime_waiting) {
  set_up_runtime();
  const auto waits = [](const std::function<void()>& call) {
    const Hold hold(s, 150);
    call();
    return hold.expired();
  };
  cudaMemcpyToSymbol(code.table, b, 4, 0, D2D);
  cudaMemcpyPeer(a, 0, b, 0, 4);
  cudaMemset3D({a, 4, 2, 3}, 7, {2, 2, 2});
  SEE(waits([] { cudaMemcpy(a, b, 4, D2D); }));
  SEE(waits([] { cudaMemcpy(a, b, 4, ANY); }));
  SEE(waits([] { cudaMemcpy(a, b, 4, D2H); }));
  SEE(waits([] { cudaMemcpy(a, b, 4, H2D); }));
  SEE(waits([] { cudaMemcpy(pageable, pinned, 4, H2H); }));
  SEE(waits([] { cudaMemcpy(a, pageable, 4, H2D); }));
  SEE(waits([] { cudaMemcpy2D(a, 64, b, 64, 4, 2, D2D); }));
  SEE(waits([] { cudaMemcpyPeer(a, 0, b, 0, 4); }));
  SEE(waits([] { cudaMemcpyToSymbol(code.table, b, 4, 0, D2D); }));
  SEE(waits([] { cudaMemcpyAsync(pageable, pinned, 4, H2H, s); }));
  SEE(waits([] { cudaMemset(a, 0, 4); }));
  SEE(waits([] { cudaMemset3D({a, 4, 2, 3}, 7, {2, 2, 2}); }));
  SEE(waits([] { cudaFree(nullptr); }));
  SEE(waits([] { cudaFree(b); }));
}

CASE(runtime_symbols) {
  set_up_runtime();
  void* table = nullptr;
  SEE(cudaGetSymbolAddress(&table, code.table));
  NAME_RANGE(table, 16);
  SEE(cudaMemcpyFromSymbol(out.as<unsigned>(), code.table, 4, 8));
  for (const void* symbol :
       {static_cast<const void*>(pageable), code.noop, static_cast<const void*>(table)})
    LABELLED(symbol) {
      SEE(cudaGetSymbolAddress(out, symbol));
      SEE(cudaGetSymbolSize(out, symbol));
      SEE(cudaMemcpyToSymbol(symbol, pinned, 4));
      SEE(cudaMemcpyToSymbol(symbol, pinned, 0));
      SEE(cudaGraphAddMemcpyNodeToSymbol(made, g, nullptr, 0, symbol, pinned, 4, 0, H2D));
    }
  RANGE(kind, 0, 5) {
    SEE(cudaMemcpyToSymbol(code.table, pinned, 4, 0, raw{kind}));
    SEE(cudaMemcpyToSymbol(code.table, pinned, 0, 0, raw{kind}));
    SEE(cudaMemcpyFromSymbolAsync(pinned, code.table, 4, 0, raw{kind}, s));
    SEE(cudaGraphAddMemcpyNodeFromSymbol(made, g, nullptr, 0, pinned, code.table, 4, 0, raw{kind}));
  }
  EACH(size_t, offset, 12, 13, 16, ~size_t{0}) {
    SEE(cudaMemcpyToSymbolAsync(code.table, pinned, 4, offset, H2D, s));
    SEE(cudaMemcpyFromSymbol(pinned, code.table, 0, offset));
  }
  SEE(cudaFree(table));
  unsigned* variable = code.managed();
  NAME(variable);
  SEE(*variable);
  SEE(cudaGetSymbolAddress(out, variable));
  SEE(cudaGetSymbolSize(out, variable));
  SEE(cudaMemcpyFromSymbol(out.as<unsigned>(), variable, 4));
}

CASE(runtime_managed_variable_comes_first) {
  find_registered_code();
  SEE(*code.managed());
  *code.managed() = 5;
  SEE(cuCtxGetCurrent(made));
  SEE(cudaDeviceReset());
  SEE(cudaFree(nullptr));
  SEE(cudaMemcpyFromSymbol(out.as<unsigned>(), code.managed(), 4));
}

}  // namespace conformance::runtime_memory
