// Memory, events and pools that two processes share.
#include <fcntl.h>

#include "support/sharing_tools.hpp"

namespace conformance::sharing {

constexpr unsigned INTERPROCESS = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING;
constexpr unsigned LAZY = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;

static CUipcMemHandle handle_to(CUdeviceptr pointer) {
  CUipcMemHandle handle{};
  cuIpcGetMemHandle(&handle, pointer);
  return handle;
}

static CUipcEventHandle handle_to(CUevent event) {
  CUipcEventHandle handle{};
  cuIpcGetEventHandle(&handle, event);
  return handle;
}

static void set_word(CUdeviceptr pointer, unsigned value) {
  cuMemsetD32(pointer, value, 1);
  cuCtxSynchronize();
}

static CUmemoryPool new_shareable_pool() {
  CUmemPoolProps properties = pool_properties();
  properties.handleTypes = POSIX;
  CUmemoryPool created = nullptr;
  cuMemPoolCreate(&created, &properties);
  return created;
}

CASE(ipc_in_one_process) {
  CUipcMemHandle m{};
  CUipcEventHandle v{};
  set_up();
  SEE(cuIpcOpenMemHandle(made, m, LAZY));
  SEE(cuIpcOpenEventHandle(made, v));
  const CUdeviceptr managed = new_managed(), pooled = new_pooled(s);
  NAME(managed);
  NAME(pooled);
  EACH(CUdeviceptr, pointer, 0, at(pageable), at(pinned), managed, pooled, d + 8, d)
  SEE(cuIpcGetMemHandle(&m, pointer));
  SEE(cuIpcGetMemHandle(nullptr, d));
  const CUipcMemHandle again = handle_to(d);
  SEE(std::memcmp(&m, &again, sizeof m) == 0);
  SEE(cuIpcOpenMemHandle(made, m, LAZY));
  EACH(CUdeviceptr, pointer, 0, at(pageable), d2) SEE(cuIpcCloseMemHandle(pointer));
  const CUevent untimed = new_event(CU_EVENT_DISABLE_TIMING), shared = new_event(INTERPROCESS);
  NAME(untimed);
  NAME(shared);
  EACH(CUevent, event, nullptr, e, untimed, shared) SEE(cuIpcGetEventHandle(&v, event));
  SEE(cuIpcGetEventHandle(nullptr, shared));
  SEE(cuIpcOpenEventHandle(made, v));
  cuCtxSetCurrent(nullptr);
  SEE(cuIpcGetMemHandle(&m, d));
  SEE(cuIpcGetEventHandle(&v, shared));
  SEE(cuIpcOpenMemHandle(made, m, LAZY));
  SEE(cuIpcOpenEventHandle(made, v));
  SEE(cuIpcCloseMemHandle(d));
}

CASE(ipc_memory) {
  Peer peer([](Peer& importer) {
    set_up();
    set_word(d2, 42);
    importer.send(handle_to(d2));
    importer.send(handle_to(d2 + 8));
    importer.wait();
    SEE(word(d2));
    importer.take_turn();
  });
  set_up();
  const auto m = peer.receive<CUipcMemHandle>(), inner = peer.receive<CUipcMemHandle>();
  CUdeviceptr p = 0;
  SEE(cuIpcOpenMemHandle(nullptr, m, LAZY));
  EACH(unsigned, flags, 0, 2) SEE(cuIpcOpenMemHandle(made, m, flags));
  SEE(cuIpcOpenMemHandle(&p, m, LAZY));
  NAME_RANGE(p, usual_size);
  SEE(word(p));
  see_pointer(p + 8);
  SEE(cuMemsetD8(p, 0, usual_size + 1));
  set_word(p, 43);
  peer.take_turn();
  SEE(cuIpcOpenMemHandle(out, m, LAZY));
  SEE(cuIpcOpenMemHandle(out, inner, LAZY));
  SEE(cuIpcGetMemHandle(reinterpret_cast<CUipcMemHandle*>(pageable), p));
  SEE(cuIpcCloseMemHandle(p + 8));
  RANGE(time, 1, 5) SEE(cuIpcCloseMemHandle(p));
  SEE(cuIpcOpenMemHandle(&p, m, LAZY));
  SEE(word(p));
  {
    const Hold hold(s, 300);
    SEE(cuIpcCloseMemHandle(p));
    SEE(hold.expired());
  }
  cuIpcOpenMemHandle(&p, m, LAZY);
  new_context();
  SEE(cuIpcOpenMemHandle(made, m, LAZY));
  cuCtxSetCurrent(ctx);
  SEE(cuMemFree(p));
}

CASE(ipc_memory_of_lost_exporter) {
  Peer peer([](Peer& importer) {
    set_up();
    const CUdeviceptr freed = new_memory(G), kept = new_memory(G);
    set_word(kept, 42);
    for (const CUdeviceptr each : {freed, kept, new_memory(G)}) importer.send(handle_to(each));
    cuMemFree(freed);
    importer.take_turn();
  });
  set_up();
  const auto freed = peer.receive<CUipcMemHandle>(), kept = peer.receive<CUipcMemHandle>(),
             unopened = peer.receive<CUipcMemHandle>();
  peer.wait();
  SEE(cuIpcOpenMemHandle(made, freed, LAZY));
  CUdeviceptr p = 0;
  SEE(cuIpcOpenMemHandle(&p, kept, LAZY));
  peer.kill();
  SEE(word(p));
  SEE(cuMemsetD32(p, 1, 1));
  SEE(cuCtxSynchronize());
  SEE(cuIpcOpenMemHandle(made, unopened, LAZY));
  SEE(cuIpcCloseMemHandle(p));
}

CASE(ipc_events) {
  Peer peer([](Peer& importer) {
    set_up();
    const CUevent shared = new_event(INTERPROCESS);
    importer.send(handle_to(shared));
    importer.send(handle_to(d));
    importer.wait();
    {
      const Hold hold(s);
      cuMemsetD32Async(d, 42, 1, s);
      cuEventRecord(shared, s);
      importer.take_turn();
    }
    importer.wait();
    SEE(cuEventQuery(shared));
    importer.go_on();
    importer.wait();
    SEE(cuEventSynchronize(shared));
    SEE(cuEventDestroy(shared));
    importer.take_turn();
  });
  set_up();
  const auto v = peer.receive<CUipcEventHandle>();
  CUevent shared = nullptr;
  CUdeviceptr p = 0;
  cuIpcOpenMemHandle(&p, peer.receive<CUipcMemHandle>(), LAZY);
  SEE(cuIpcOpenEventHandle(nullptr, v));
  SEE(cuIpcOpenEventHandle(&shared, v));
  NAME(shared);
  SEE(cuIpcOpenEventHandle(out, v));
  SEE(cuIpcGetEventHandle(reinterpret_cast<CUipcEventHandle*>(pageable), shared));
  SEE(cuEventQuery(shared));
  SEE(cuEventSynchronize(shared));
  SEE(cuEventElapsedTime(made, shared, shared));
  peer.take_turn();
  SEE(cuEventQuery(shared));
  SEE(cuStreamWaitEvent(s, shared, 0));
  cuMemcpyDtoDAsync(d, p, 4, s);
  SEE(cuStreamQuery(s));
  peer.go_on();
  SEE(cuStreamSynchronize(s));
  SEE(word(d));
  SEE(cuEventQuery(shared));
  {
    const Hold hold(s);
    SEE(cuEventRecord(shared, s));
    peer.take_turn();
  }
  peer.take_turn();
  SEE(cuEventQuery(shared));
  SEE(cuEventDestroy(shared));
}

CASE(ipc_events_in_capture) {
  set_up();
  const CUevent shared = new_event(INTERPROCESS);
  handle_to(shared);
  EACH(unsigned, flags, 0, 1) {
    cuStreamBeginCapture(s, GLOBAL);
    SEE(cuEventRecordWithFlags(shared, s, flags));
    SEE(cuStreamWaitEvent(s, shared, flags));
    SEE(cuStreamEndCapture(s, made));
  }
  SEE(cuGraphAddEventRecordNode(made, g, nullptr, 0, shared));
  SEE(cuGraphAddEventWaitNode(made, g, nullptr, 0, shared));
  SEE(cuCtxRecordEvent(ctx, shared));
  SEE(cuCtxWaitEvent(ctx, shared));
  cuStreamBeginCapture(s, GLOBAL);
  SEE(cuIpcGetMemHandle(reinterpret_cast<CUipcMemHandle*>(pageable), d));
  SEE(cuIpcGetEventHandle(reinterpret_cast<CUipcEventHandle*>(pageable), shared));
  SEE(cuStreamIsCapturing(s, out));
}

// On a GPU the pending event then stays pending for ever. The fake gives an error instead.
CASE(ipc_event_of_lost_exporter) {
  Peer peer([](Peer& importer) {
    set_up();
    const CUevent done = new_event(INTERPROCESS), pending = new_event(INTERPROCESS);
    cuEventRecord(done, t);
    cuEventSynchronize(done);
    const Hold hold(s, 10'000);
    cuEventRecord(pending, s);
    for (const CUevent each : {done, pending}) importer.send(handle_to(each));
    importer.wait();
  });
  set_up();
  CUevent done = nullptr, pending = nullptr;
  SEE(cuIpcOpenEventHandle(&done, peer.receive<CUipcEventHandle>()));
  SEE(cuIpcOpenEventHandle(&pending, peer.receive<CUipcEventHandle>()));
  SEE(cuEventQuery(done));
  SEE(cuEventQuery(pending));
  peer.kill();
  SEE(cuEventQuery(done));
  SEE(cuEventDestroy(pending));
}

CASE(shareable_handles) {
  Peer peer([](Peer& importer) {
    set_up();
    const auto h = new_physical(2 * G, physical_properties(on_device, POSIX));
    set_word(new_mapped(h, 2 * G) + G, 42);
    int file = -1;
    SEE(cuMemExportToShareableHandle(&file, new_physical(), POSIX, 0));
    SEE(cuMemExportToShareableHandle(&file, 0, POSIX, 0));
    SEE(cuMemExportToShareableHandle(nullptr, h, POSIX, 0));
    SEE(cuMemExportToShareableHandle(&file, h, POSIX, 1));
    EACH(int, type, 0, 2, 8, 1) SEE(cuMemExportToShareableHandle(pageable, h, raw{type}, 0));
    cuMemExportToShareableHandle(&file, h, POSIX, 0);
    SEE(fcntl(file, F_GETFD));
    NAME(h);
    SEE(cuMemImportFromShareableHandle(out, as_handle(file), POSIX));
    importer.send_file(file);
    importer.wait();
  });
  set_up();
  const int file = peer.receive_file();
  peer.kill();
  CUmemGenericAllocationHandle h = 0;
  SEE(cuMemImportFromShareableHandle(nullptr, as_handle(file), POSIX));
  EACH(int, type, 0, 2) SEE(cuMemImportFromShareableHandle(made, as_handle(file), raw{type}));
  SEE(cuMemImportFromShareableHandle(made, as_handle(-1), POSIX));
  SEE(cuMemImportFromShareableHandle(made, as_handle(open("/dev/null", O_RDONLY)), POSIX));
  SEE(cuMemPoolImportFromShareableHandle(made, as_handle(file), POSIX, 0));
  SEE(cuMemImportFromShareableHandle(&h, as_handle(file), POSIX));
  close(file);
  CUmemAllocationProp p{};
  SEE(cuMemGetAllocationPropertiesFromHandle(&p, h));
  SEE(show(p.type) + " " + show(p.requestedHandleTypes) + " " + show(p.location.type));
  SEE(cuMemExportToShareableHandle(made.as<int>(), h, POSIX, 0));
  const CUdeviceptr r = new_mapped(h, 2 * G);
  SEE(word(r + G));
  SEE(cuMemRelease(h));
  SEE(cuMemUnmap(r, 2 * G));
}

CASE(shareable_pools) {
  Peer peer([](Peer& importer) {
    set_up();
    const CUmemoryPool shareable = new_shareable_pool();
    int file = -1;
    CUdeviceptr p = 0;
    CUmemPoolPtrExportData data{};
    cuMemAllocFromPoolAsync(&p, 100, shareable, s);
    cuMemAllocFromPoolAsync(&p, usual_size, shareable, s);
    set_word(p, 42);
    SEE(cuMemPoolExportPointer(&data, p));
    SEE(cuMemPoolExportToShareableHandle(&file, pool, POSIX, 0));
    SEE(cuMemPoolExportToShareableHandle(&file, nullptr, POSIX, 0));
    SEE(cuMemPoolExportToShareableHandle(nullptr, shareable, POSIX, 0));
    SEE(cuMemPoolExportToShareableHandle(&file, shareable, POSIX, 1));
    EACH(int, type, 0, 2, 1) SEE(cuMemPoolExportToShareableHandle(&file, shareable, raw{type}, 0));
    SEE(cuMemPoolExportPointer(nullptr, p));
    SEE(cuMemPoolExportPointer(&data, 0));
    SEE(cuMemPoolExportPointer(&data, d));
    SEE(cuMemPoolExportPointer(&data, new_pooled(s)));
    SEE(cuMemPoolExportPointer(&data, p + 8));
    SEE(cuMemPoolExportPointer(&data, p));
    SEE(cuPointerGetAttribute(out.as<int>(), CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, p));
    SEE(cuMemPoolImportPointer(made, shareable, &data));
    importer.send_file(file);
    importer.send(data);
    importer.wait();
    SEE(word(p));
    importer.take_turn();
  });
  set_up();
  const int file = peer.receive_file();
  auto data = peer.receive<CUmemPoolPtrExportData>();
  CUmemPoolPtrExportData zeros{};
  CUmemoryPool imported = nullptr;
  CUdeviceptr p = 0;
  SEE(cuMemPoolImportFromShareableHandle(nullptr, as_handle(file), POSIX, 0));
  SEE(cuMemPoolImportFromShareableHandle(made, as_handle(file), POSIX, 1));
  SEE(cuMemPoolImportFromShareableHandle(made, as_handle(file), raw{0}, 0));
  SEE(cuMemPoolImportFromShareableHandle(made, as_handle(-1), POSIX, 0));
  SEE(cuMemPoolImportFromShareableHandle(&imported, as_handle(file), POSIX, 0));
  NAME(imported);
  CUmemLocation device = on_device;
  SEE(cuMemPoolGetAccess(out, imported, &device));
  SEE(cuMemAllocFromPoolAsync(made, 4, imported, s));
  SEE(cuDeviceSetMemPool(0, imported));
  SEE(cuMemPoolTrimTo(imported, 0));
  SEE(cuMemPoolExportToShareableHandle(made.as<int>(), imported, POSIX, 0));
  SEE(cuMemPoolImportPointer(nullptr, imported, &data));
  SEE(cuMemPoolImportPointer(made, imported, nullptr));
  SEE(cuMemPoolImportPointer(made, imported, &zeros));
  SEE(cuMemPoolImportPointer(made, pool, &data));
  SEE(cuMemPoolImportPointer(&p, imported, &data));
  NAME_RANGE(p, usual_size);
  SEE(word(p));
  see_pointer(p + 8);
  SEE(cuMemPoolGetAttribute(imported, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, out.as<size_t>()));
  SEE(cuMemPoolExportPointer(&zeros, p));
  SEE(cuIpcCloseMemHandle(p));
  set_word(p, 43);
  peer.take_turn();
  SEE(cuMemFreeAsync(p, s));
  SEE(cuStreamSynchronize(s));
  SEE(cuMemPoolImportPointer(&p, imported, &data));
  SEE(cuMemFree(p));
  SEE(cuMemPoolDestroy(imported));
}

}  // namespace conformance::sharing
