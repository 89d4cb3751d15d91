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
  WHILE_BUSY(s, cuMemHostRegister(pageable, kSize, 0));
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
