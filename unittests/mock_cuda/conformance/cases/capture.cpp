// The life of a capture: how it begins, ends and is broken, and what it records.
#include "support/capture_tools.hpp"

namespace conformance::capture {

CASE(begin_and_end) {
  set_up();
  EACH(CUstream, stream, nullptr, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, s, nb) {
    SEE(cuStreamBeginCapture(stream, raw{3}));
    SEE(end_capture(stream));
    SEE(cuStreamEndCapture(stream, nullptr));
    SEE(info(stream));
    SEE(cuStreamBeginCapture(stream, GLOBAL));
    SEE(cuStreamBeginCapture(stream, RELAXED));
    SEE(cuStreamBeginCapture(stream, raw{3}));
    SEE(info(stream));
    SEE(info(nullptr));
    SEE(cuStreamIsCapturing(nullptr, out));
    SEE(cuStreamBeginCapture(nullptr, GLOBAL));
    SEE(status(stream));
    SEE(end_capture(nullptr));
    SEE(status(stream));
    SEE(end_capture(stream));
  }
  begin_with_fill(s);
  SEE(cuStreamIsCapturing(s, nullptr));
  SEE(cuStreamGetCaptureInfo(s, nullptr, made, nullptr, nullptr, nullptr, nullptr));
  SEE(cuStreamGetCaptureInfo(s, out, nullptr, nullptr, made, nullptr, nullptr));
  SEE(cuStreamGetCaptureInfo(s, out, nullptr, nullptr, nullptr, made, out2));
  SEE(cuStreamEndCapture(s, nullptr));
  SEE(status(s));
  SEE(end_capture(s));
  SEE(cuStreamGetCaptureInfo(s, out, nullptr, out2, made, nullptr, out3));
  begin_with_fill(s);
  cuStreamQuery(s);
  SEE(info(s));
  SEE(cuStreamGetCaptureInfo(s, out, nullptr, made, nullptr, nullptr, nullptr));
  SEE(cuStreamBeginCapture(s, GLOBAL));
  SEE(status(nullptr));
  SEE(fill(nullptr));
  SEE(end_capture(s));
  {
    const Hold hold(s);
    SEE(cuStreamBeginCapture(s, GLOBAL));
    SEE(end_capture(s));
    SEE(cuStreamQuery(s));
  }
}

CASE(capture_threads) {
  set_up();
  EACH(int, wanted, 1, 2, 3, 0, 2) {
    CUstreamCaptureMode mode = raw{wanted};
    SEE(cuThreadExchangeStreamCaptureMode(&mode));
    SEE(mode);
  }
  on_thread(nullptr, [] {
    auto mode = RELAXED;
    SEE(cuThreadExchangeStreamCaptureMode(&mode));
    SEE(mode);
  });
  auto restored = GLOBAL;
  cuThreadExchangeStreamCaptureMode(&restored);
  EACH(CUstreamCaptureMode, mode, GLOBAL, THREAD_LOCAL, RELAXED) {
    begin_with_fill(s, mode);
    on_thread(ctx, [] {
      SEE(status(s));
      SEE(status(nullptr));
      SEE(end_capture(s));
    });
    SEE(status(s));
    SEE(cuMemAlloc(made, 4));
    begin_with_fill(s, mode);
    cuStreamQuery(s);
    on_thread(ctx, [] {
      const Label label("invalidated");
      SEE(end_capture(s));
    });
    begin_with_fill(CU_STREAM_PER_THREAD, mode);
    on_thread(ctx, [] {
      SEE(status(CU_STREAM_PER_THREAD));
      SEE(fill(CU_STREAM_PER_THREAD));
      SEE(status(nullptr));
    });
    SEE(end_capture(CU_STREAM_PER_THREAD));
  }
}

CASE(destroying_during_capture) {
  set_up();
  begin_with_fill(s);
  follow(t, s);
  fill(t);
  follow(s, t);
  SEE(cuStreamDestroy(t));
  SEE(status(s));
  SEE(end_capture(s));
  t = new_stream();
  begin_with_fill(s);
  follow(t, s);
  fill(t);
  SEE(cuStreamDestroy(t));
  SEE(status(s));
  SEE(end_capture(s));
  begin_with_fill(s);
  SEE(cuGraphDestroy(graph_in(s)));
  SEE(status(s));
  SEE(cuGraphClone(made, graph_in(s)));
  SEE(status(s));
  SEE(cuGraphAddChildGraphNode(made, g, nullptr, 0, graph_in(s)));
  SEE(status(s));
  SEE(cuGraphInstantiate(made, graph_in(s), 0));
  SEE(end_capture(s));
  begin_with_fill(s, RELAXED);
  SEE(cuGraphInstantiate(made, graph_in(s), 0));
  SEE(end_capture(s));
  begin_with_fill(s);
  follow(nb, s);
  SEE(cuStreamDestroy(s));
  SEE(status(nb));
  SEE(status(nullptr));
  SEE(cuMemAlloc(made, 4));
  SEE(fill(nb));
  SEE(end_capture(nb));
}

CASE(contexts_during_capture) {
  set_up();
  begin_with_fill(s);
  CUcontext other = nullptr;
  SEE(cuDevicePrimaryCtxRetain(out, 0));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(cuCtxPushCurrent(ctx));
  SEE(cuCtxPopCurrent(out));
  SEE(status(s));
  SEE(cuCtxCreate(&other, nullptr, 0, 0));
  SEE(end_capture(s));
  if (!other) other = new_context();
  CUstream foreign = new_stream();
  EACH(CUstreamCaptureMode, mode, GLOBAL, RELAXED) {
    begin_with_fill(s, mode);
    SEE(fill(nullptr));
    SEE(cuCtxSynchronize());
    SEE(status(s));
    SEE(cuMemAlloc(made, 4));
    SEE(end_capture(s));
  }
  cuCtxSetCurrent(ctx);
  begin_with_fill(s);
  SEE(follow(foreign, s));
  SEE(status(foreign));
  SEE(cuCtxDestroy(other));
  SEE(end_capture(s));
}

CASE(capture_into_graph) {
  set_up();
  const Nodes roots = {add(g, "empty"), add(g, "host")}, twice = {roots[0], roots[0]},
              outsider = nodes_of(chain({"empty"}));
  const auto attempt = [](CUgraph graph, const CUgraphNode* dependencies, size_t count) {
    const CUresult result =
        cuStreamBeginCaptureToGraph(s, graph, dependencies, nullptr, count, GLOBAL);
    if (result != CUDA_SUCCESS) return show(result);
    const std::string start = frontier(s);
    fill(s);
    return start + " " + end_capture(s);
  };
  SEE(attempt(nullptr, nullptr, 0));
  SEE(attempt(g, nullptr, 1));
  SEE(attempt(g, roots.data(), 2));
  SEE(attempt(g, nullptr, 0));
  SEE(attempt(g, roots.data(), 1));
  SEE(attempt(g, outsider.data(), 1));
  SEE(attempt(g, twice.data(), 2));
  SEE(cuStreamBeginCaptureToGraph(nullptr, g, nullptr, nullptr, 0, GLOBAL));
  SEE(cuStreamBeginCaptureToGraph(s, g, nullptr, nullptr, 0, raw{3}));
  CUgraph target = new_graph();
  NAME(target);
  SEE(cuStreamBeginCaptureToGraph(s, target, nullptr, nullptr, 0, GLOBAL));
  SEE(graph_in(s));
  const cuuint64_t first_id = id_of(s);
  SEE(cuStreamBeginCaptureToGraph(s, g, nullptr, nullptr, 0, GLOBAL));
  SEE(cuStreamBeginCaptureToGraph(t, target, nullptr, nullptr, 0, GLOBAL));
  SEE(end_capture(t));
  SEE(cuStreamEndCapture(s, nullptr));
  SEE(status(s));
  cuStreamBeginCaptureToGraph(s, target, nullptr, nullptr, 0, GLOBAL);
  SEE(id_of(s) > first_id);
  fill(s);
  cuStreamQuery(s);
  SEE(cuStreamEndCapture(s, out));
}

CASE(captured_work_replays) {
  set_up();
  load_kernels();
  static std::atomic<int> runs;
  *pinned = 1;
  *pageable = 1;
  count_argument = 5;
  cuStreamBeginCapture(s, GLOBAL);
  cuMemcpyHtoDAsync(d, pinned, 4, s);
  cuMemcpyHtoDAsync(d + 4, pageable, 4, s);
  cuMemcpyDtoHAsync(pageable + 8, d, 4, s);
  cuLaunchHostFunc(s, increment, &runs);
  launch(k, s);
  cuMemsetD16Async(d2, 0x1234, 3, s);
  cuMemsetD8Async(d2 + 8, 0x56, 8, s);
  cuEventRecordWithFlags(e, s, CU_EVENT_RECORD_EXTERNAL);
  cuStreamEndCapture(s, &g);
  count_argument = 6;
  *pinned = 2;
  *pageable = 2;
  x = instantiate(g);
  *pinned = 3;
  *pageable = 3;
  SEE(shape(g));
  SEE(runs.load());
  SEE(cuEventQuery(e));
  SEE(cuGraphLaunch(x, s));
  SEE(cuGraphLaunch(x, t));
  SEE(bytes(d, 8));
  SEE(pageable[8]);
  SEE(runs.load());
  SEE(cuEventElapsedTime(made, e, e));
  const Nodes nodes = nodes_of(g);
  RANGE(index, 0, 2) {
    CUDA_MEMCPY3D p{};
    cuGraphMemcpyNodeGetParams(nodes.at(index), &p);
    SEE(p.srcMemoryType);
    SEE(p.dstMemoryType);
    SEE(p.srcHost);
    SEE(p.srcDevice);
    SEE(p.dstDevice);
    SEE(p.srcPitch);
    SEE(p.dstHeight);
    SEE(p.WidthInBytes);
    SEE(p.Height);
    SEE(p.Depth);
  }
  RANGE(index, 5, 6) {
    CUDA_MEMSET_NODE_PARAMS p{};
    cuGraphMemsetNodeGetParams(nodes.at(index), &p);
    SEE(p.dst);
    SEE(p.pitch);
    SEE(p.value);
    SEE(p.elementSize);
    SEE(p.width);
    SEE(p.height);
  }
  CUDA_KERNEL_NODE_PARAMS p{};
  cuGraphKernelNodeGetParams(nodes.at(4), &p);
  SEE(*static_cast<unsigned*>(p.kernelParams[1]));
}

CASE(capture_ids) {
  set_up();
  const auto next_id = [] {
    cuStreamBeginCapture(s, GLOBAL);
    const cuuint64_t id = id_of(s);
    end_capture(s);
    return id;
  };
  const cuuint64_t first = next_id(), second = next_id();
  SEE(second - first);
  new_graph();
  SEE(next_id() - second);
  cuStreamBeginCaptureToGraph(s, g, nullptr, nullptr, 0, GLOBAL);
  SEE(id_of(s) > second);
}

CASE(bad_arguments_during_capture) {
  set_up();
  load_kernels();
  const std::vector<Change<CUresult>> calls = {
      CHANGE(p = cuLaunchKernel(k, 1, 1, 1, 1025, 1, 1, 0, s, args, nullptr)),
      CHANGE(p = cuLaunchKernel(k, 1, 1, 1, 32, 1, 1, 49153, s, args, nullptr)),
      CHANGE(p = cuLaunchKernel(k, 1, 1, 1, 32, 1, 1, 0, s, nullptr, nullptr)),
      CHANGE(p = cuLaunchCooperativeKernel(k, 5000, 1, 1, 32, 1, 1, 0, s, args)),
      CHANGE(p = cuLaunchHostFunc(s, nullptr, nullptr)),
      CHANGE(p = cuEventRecord(nullptr, s)),
      CHANGE(p = cuStreamWaitEvent(s, nullptr, 0)),
      CHANGE(p = cuStreamWaitEvent(s, e, 2)),
      CHANGE(p = cuMemsetD8Async(d, 1, usual_size + 1, s)),
      CHANGE(p = cuMemsetD8Async(0, 1, 1, s)),
      CHANGE(p = cuMemcpyHtoDAsync(0, pinned, 4, s)),
      CHANGE(p = cuMemAllocAsync(nullptr, 4, s)),
      CHANGE(p = cuMemAllocAsync(made, huge_size, s)),
      CHANGE(p = cuStreamWriteValue32(s, d + 1, 0, 0)),
      CHANGE(p = cuGraphLaunch(nullptr, s)),
      CHANGE(p = cuStreamAddCallback(s, nullptr, nullptr, 0))};
  for (const auto& call : calls) {
    CUresult result{};
    cuStreamBeginCapture(s, GLOBAL);
    OBSERVE(call.text + std::strlen("p = "), (call.apply(result), result));
    SEE(end_capture(s));
  }
}

CASE(captured_memsets_are_checked_late) {
  set_up();
  EACH(CUdeviceptr, p, 0, d + usual_size - 4, at(pageable)) {
    cuStreamBeginCapture(s, GLOBAL);
    SEE(cuMemsetD8Async(p, 1, 8, s));
    SEE(cuStreamEndCapture(s, &g));
    SEE(cuGraphInstantiate(made, g, 0));
  }
}

CASE(capture_outlives_its_context) {
  set_up();
  CUcontext other = new_context();
  cuStreamBeginCapture(new_stream(), GLOBAL);
  SEE(cuCtxDestroy(other));
  SEE(cuMemAlloc(made, 4));
}

CASE(capture_outlives_its_thread) {
  set_up();
  EACH(CUstreamCaptureMode, mode, RELAXED, THREAD_LOCAL, GLOBAL) {
    on_thread(ctx, [&] { begin_with_fill(s, mode); });
    SEE(status(s));
    SEE(cuMemAlloc(made, 4));
    SEE(end_capture(s));
  }
}

}  // namespace conformance::capture
