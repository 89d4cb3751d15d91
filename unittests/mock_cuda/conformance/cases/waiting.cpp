// Which calls wait for a busy stream, and which return at once.
#include "support/api_table.hpp"

namespace conformance::waiting {

template <class Call>
static std::string while_busy(CUstream stream, Call call) {
  cuCtxSynchronize();
  const Hold hold(stream, 400);
  const CUresult result = call();
  return show(result) + (hold.expired() ? " after waiting" : " at once");
}
#define WHILE_BUSY(stream, ...)                      \
  OBSERVE(#__VA_ARGS__ " while " #stream " is busy", \
          while_busy(stream, [&] { return __VA_ARGS__; }))

static void copy_between_kinds(const std::function<void(CUdeviceptr, CUdeviceptr)>& copy) {
  set_up();
  const CUdeviceptr managed = new_managed();
  NAME(managed);
  EACH(CUdeviceptr, to, d, at(pinned), at(pageable), managed) {
    EACH(CUdeviceptr, from, d, at(pinned), at(pageable), managed) { copy(to + 64, from); }
  }
}

CASE(synchronous_copies_wait) {
  copy_between_kinds(
      [](CUdeviceptr to, CUdeviceptr from) { WHILE_BUSY(s, cuMemcpy(to, from, 4)); });
}

CASE(asynchronous_copies_wait) {
  copy_between_kinds(
      [](CUdeviceptr to, CUdeviceptr from) { WHILE_BUSY(s, cuMemcpyAsync(to, from, 4, s)); });
}

CASE(typed_copies_wait) {
  set_up();
  char* registered = new_registered();
  WHILE_BUSY(s, cuMemcpyHtoD(d, pageable, 4));
  WHILE_BUSY(s, cuMemcpyHtoD(d, pinned, 4));
  WHILE_BUSY(s, cuMemcpyHtoD(d, pinned, 0));
  WHILE_BUSY(s, cuMemcpyDtoH(pageable, d, 4));
  WHILE_BUSY(s, cuMemcpyDtoD(d, d2, 4));
  WHILE_BUSY(s, cuMemcpyPeer(d, ctx, d2, ctx, 4));
  WHILE_BUSY(nb, cuMemcpyHtoD(d, pageable, 4));
  WHILE_BUSY(nb, cuMemcpyDtoH(pageable, d, 4));
  WHILE_BUSY(s, cuMemcpyHtoDAsync(d, pageable, 4, s));
  WHILE_BUSY(s, cuMemcpyDtoHAsync(pageable, d, 4, s));
  WHILE_BUSY(s, cuMemcpyDtoHAsync(pageable, d, 4, t));
  WHILE_BUSY(s, cuMemcpyDtoHAsync(registered, d, 4, s));
  WHILE_BUSY(s, cuMemcpyHtoD(d, registered, 4));
}

CASE(large_and_pitched_copies_wait) {
  set_up();
  const CUdeviceptr large = new_memory(MiB);
  char* source = new_pages(MiB);
  EACH(size_t, size, 65537, MiB) {
    WHILE_BUSY(s, cuMemcpyHtoDAsync(large, source, size, s));
    WHILE_BUSY(s, cuMemcpyHtoD(large, source, size));
  }
  auto rows = copy_2d();
  WHILE_BUSY(s, cuMemcpy2D(&rows));
  rows.srcMemoryType = CU_MEMORYTYPE_HOST;
  EACH(char*, from, pageable, pinned) {
    rows.srcHost = from;
    WHILE_BUSY(s, cuMemcpy2D(&rows));
    WHILE_BUSY(s, cuMemcpy2DAsync(&rows, s));
  }
}

CASE(memsets_wait) {
  set_up();
  const CUdeviceptr managed = new_managed();
  NAME(managed);
  EACH(CUdeviceptr, to, d, at(pinned), managed) {
    WHILE_BUSY(s, cuMemsetD32(to, 1, 1));
    WHILE_BUSY(s, cuMemsetD2D8(to, 64, 1, 4, 2));
    WHILE_BUSY(s, cuMemsetD32Async(to, 1, 1, s));
  }
  const unsigned enabled = 1;
  SEE(cuPointerSetAttribute(&enabled, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, d));
  WHILE_BUSY(s, cuMemsetD32(d, 1, 1));
  WHILE_BUSY(s, cuMemcpyDtoD(d, d2, 4));
  WHILE_BUSY(s, cuMemsetD32Async(d, 1, 1, s));
}

CASE(frees_wait) {
  set_up();
  const CUdeviceptr device = new_memory(), managed = new_managed(), pooled = new_pooled(t),
                    plain = new_memory();
  char* allocated = new_pinned();
  char* registered = new_registered();
  WHILE_BUSY(nb, cuMemFree(device));
  WHILE_BUSY(nb, cuMemFree(managed));
  WHILE_BUSY(nb, cuMemFree(pooled));
  WHILE_BUSY(nb, cuMemFree(0));
  WHILE_BUSY(nb, cuMemFree(d + 8));
  WHILE_BUSY(nb, cuMemFreeHost(allocated));
  WHILE_BUSY(nb, cuMemHostUnregister(registered));
  WHILE_BUSY(nb, cuMemFreeAsync(plain, nb));
  WHILE_BUSY(s, cuMemAlloc(made, 4));
  WHILE_BUSY(s, cuMemAllocHost(made, 4));
  WHILE_BUSY(s, cuMemAllocAsync(made, 4, s));
  WHILE_BUSY(s, cuMemHostRegister(pageable, usual_size, 0));
}

CASE(synchronisation_waits) {
  set_up();
  WHILE_BUSY(s, cuStreamSynchronize(s));
  WHILE_BUSY(s, cuStreamSynchronize(t));
  WHILE_BUSY(s, cuStreamSynchronize(nullptr));
  WHILE_BUSY(nb, cuStreamSynchronize(nullptr));
  WHILE_BUSY(nullptr, cuStreamSynchronize(s));
  WHILE_BUSY(nullptr, cuStreamSynchronize(nb));
  WHILE_BUSY(nb, cuCtxSynchronize());
  WHILE_BUSY(CU_STREAM_PER_THREAD, cuStreamSynchronize(nullptr));
  WHILE_BUSY(nullptr, cuStreamSynchronize(CU_STREAM_PER_THREAD));
  WHILE_BUSY(s, (cuEventRecord(e, s), cuEventSynchronize(e)));
  WHILE_BUSY(s, (cuEventRecord(e, s), cuEventDestroy(e)));
  WHILE_BUSY(t, cuStreamDestroy(t));
}

CASE(code_and_graphs_wait) {
  set_up_api_table();
  WHILE_BUSY(s, launch(k, s));
  WHILE_BUSY(s, cuGraphLaunch(x, s));
  WHILE_BUSY(s, cuGraphInstantiate(made, g, 0));
  WHILE_BUSY(s, (cuGraphLaunch(x, s), cuGraphExecDestroy(x)));
  WHILE_BUSY(nb, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  WHILE_BUSY(nb, cuModuleUnload(mod));
  WHILE_BUSY(nb, cuLibraryUnload(lib));
}

CASE(streams_order_each_other) {
  set_up();
  EACH(CUstream, busy, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, s, nb) {
    EACH(CUstream, asked, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, t, nb) {
      cuCtxSynchronize();
      {
        const Hold hold(busy);
        SEE(cuStreamQuery(asked));
      }
      WHILE_BUSY(busy, (cuMemsetD8Async(d, 1, 4, asked), cuStreamSynchronize(asked)));
    }
  }
}

// A second context with a stream of each kind, and a memory of its own. `ctx` stays current.
struct Neighbour {
  Neighbour() {
    cuCtxPopCurrent(nullptr);
    give_name("its_blocking", at(blocking));
    give_name("its_non_blocking", at(non_blocking));
  }
  void synchronize() const { cuCtxSynchronize_v2(context); }

  CUcontext context = new_context();
  CUstream blocking = new_stream(), non_blocking = new_stream(CU_STREAM_NON_BLOCKING);
  CUdeviceptr memory = new_memory();
};

static CUresult work_and_wait(CUstream stream) {
  cuStreamWriteValue32(stream, at(pinned), 1, 0);
  return cuStreamSynchronize(stream);
}

CASE(copies_between_contexts_follow) {
  set_up();
  const Neighbour other;
  EACH(CUstream, busy, other.blocking, other.non_blocking, nb) {
    WHILE_BUSY(busy, (cuMemcpyDtoD(d, other.memory, 4), work_and_wait(nullptr)));
    WHILE_BUSY(busy, (cuMemcpyDtoD(other.memory, d, 4), work_and_wait(nullptr)));
    WHILE_BUSY(busy,
               (cuMemcpyPeer(d, ctx, other.memory, other.context, 4), work_and_wait(nullptr)));
    WHILE_BUSY(busy, (cuMemcpyDtoDAsync(d, other.memory, 4, s), work_and_wait(s)));
    WHILE_BUSY(busy, (cuMemcpyDtoDAsync(d, other.memory, 4, nullptr), work_and_wait(nullptr)));
    WHILE_BUSY(busy,
               (cuMemcpyPeerAsync(d, ctx, other.memory, other.context, 4, s), work_and_wait(s)));
    WHILE_BUSY(busy, cuMemcpyDtoH(pageable, other.memory, 4));
    WHILE_BUSY(busy, cuMemcpyHtoD(other.memory, pinned, 4));
    WHILE_BUSY(busy, (cuMemsetD8(other.memory, 1, 4), work_and_wait(nullptr)));
  }
}

CASE(copies_between_contexts_lead) {
  set_up();
  const Neighbour other;
  EACH(CUstream, asked, other.blocking, other.non_blocking, nb) {
    WHILE_BUSY(s, (cuMemcpyDtoD(other.memory, d, 4), work_and_wait(asked)));
    other.synchronize();
    WHILE_BUSY(s, (cuMemcpyPeer(other.memory, other.context, d, ctx, 4), work_and_wait(asked)));
    other.synchronize();
    WHILE_BUSY(s, (cuMemcpyDtoDAsync(other.memory, d, 4, s), work_and_wait(asked)));
    other.synchronize();
  }
}

CASE(other_contexts_wait) {
  set_up();
  const CUdeviceptr device = new_memory(), managed = new_managed();
  char* allocated = new_pinned();
  char* registered = new_registered();
  const Neighbour other;
  WHILE_BUSY(other.blocking, cuCtxSynchronize());
  WHILE_BUSY(other.blocking, cuMemFree(device));
  WHILE_BUSY(other.blocking, cuMemFree(managed));
  WHILE_BUSY(other.blocking, cuMemFreeHost(allocated));
  WHILE_BUSY(other.blocking, cuMemHostUnregister(registered));
  WHILE_BUSY(other.blocking, cuMemFree(other.memory));
  WHILE_BUSY(other.non_blocking, cuCtxDestroy(other.context));
}

CASE(context_events_order_streams) {
  set_up();
  const Neighbour other;
  CUevent foreign = nullptr;
  on_thread(other.context, [&] { foreign = new_event(); });
  const auto follow_foreign = [&] {
    cuEventRecord(foreign, other.blocking);
    cuCtxWaitEvent(ctx, foreign);
  };
  WHILE_BUSY(other.blocking, (follow_foreign(), work_and_wait(nb)));
  WHILE_BUSY(other.blocking, (follow_foreign(), work_and_wait(new_stream(1))));
  WHILE_BUSY(other.blocking, (follow_foreign(), cuStreamSynchronize(nb)));
  WHILE_BUSY(other.blocking, (follow_foreign(), cuCtxSynchronize()));
  WHILE_BUSY(nb, (cuCtxRecordEvent(ctx, e), cuEventSynchronize(e)));
  WHILE_BUSY(nb, (cuCtxRecordEvent(ctx, e), work_and_wait(nullptr)));
  WHILE_BUSY(nb, (cuCtxRecordEvent(ctx, e), work_and_wait(t)));
}

CASE(graphs_order_streams) {
  set_up();
  x = instantiate(chain({"memset", "record"}));
  CUgraphExec waiting = instantiate(chain({"wait", "memset"}));
  cuGraphLaunch(x, s);
  cuGraphLaunch(waiting, s);
  WHILE_BUSY(s, (cuGraphLaunch(x, s), cuGraphLaunch(x, nb), cuStreamSynchronize(nb)));
  WHILE_BUSY(s, (cuGraphLaunch(x, s), cuEventSynchronize(f)));
  WHILE_BUSY(s, (cuGraphLaunch(x, s), cuStreamWaitEvent(nb, f, 0), work_and_wait(nb)));
  WHILE_BUSY(s, (cuEventRecord(e, s), cuGraphLaunch(waiting, nb), cuStreamSynchronize(nb)));
  WHILE_BUSY(s, (cuGraphLaunch(x, nullptr), cuStreamSynchronize(nullptr)));
  WHILE_BUSY(s, (cuGraphUpload(x, s), cuGraphLaunch(x, nb), cuStreamSynchronize(nb)));
  WHILE_BUSY(s, (follow(t, s), cuStreamSynchronize(t)));
}

CASE(other_calls_wait) {
  set_up();
  auto allocation = alloc_params();
  CUgraphNode node = nullptr;
  cuGraphAddMemAllocNode(&node, g, nullptr, 0, &allocation);
  cuGraphLaunch(instantiate(g), s);
  CUmemoryPool own = new_pool();
  const CUdeviceptr managed = new_managed(), plain = new_memory();
  const std::string tiny = ptx(".visible .entry bare() { ret; }");
  WHILE_BUSY(nb, cuMemFree(allocation.dptr));
  WHILE_BUSY(nb, cuDeviceGraphMemTrim(0));
  WHILE_BUSY(nb, cuMemPoolTrimTo(pool, 0));
  WHILE_BUSY(nb, cuMemPoolDestroy(own));
  WHILE_BUSY(nb, cuMemFreeAsync(plain, t));
  WHILE_BUSY(nb, cuMemGetInfo(nullptr, nullptr));
  WHILE_BUSY(nb, cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
  WHILE_BUSY(nb, cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 16 * MiB));
  WHILE_BUSY(nb, cuMemPrefetchAsync(managed, usual_size, on_device, 0, nb));
  WHILE_BUSY(nb, cuStreamAttachMemAsync(nb, managed, 0, CU_MEM_ATTACH_SINGLE));
  WHILE_BUSY(nb, cuModuleLoadData(&mod, tiny.c_str()));
  WHILE_BUSY(nb, cuDevicePrimaryCtxReset(0));
}

CASE(when_the_source_is_read) {
  set_up();
  EACH(char*, source, pageable, pinned) {
    {
      const Hold hold(s);
      *source = 1;
      cuMemcpyHtoDAsync(d, source, 4, s);
      *source = 2;
    }
    SEE(word(d));
  }
  {
    const Hold hold(s);
    cuMemcpyDtoHAsync(pinned + 8, d, 4, s);
    SEE(pinned[8]);
  }
  SEE(word(at(pinned + 8)));
}

}  // namespace conformance::waiting
