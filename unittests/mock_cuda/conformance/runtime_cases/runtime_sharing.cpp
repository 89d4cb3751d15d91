// The runtime's calls for what two processes share.
#include "runtime_cases/fixture.hpp"
#include "support/sharing_tools.hpp"

namespace conformance::runtime_sharing {

constexpr unsigned lazily = cudaIpcMemLazyEnablePeerAccess;
constexpr auto by_file = cudaMemHandleTypePosixFileDescriptor;

static void see_attributes(const void* pointer) {
  cudaPointerAttributes attributes{};
  SEE(cudaPointerGetAttributes(&attributes, pointer));
  SEE(show(attributes.type) + " " + show(attributes.device) + " " + show(attributes.devicePointer) +
      " " + show(attributes.hostPointer));
}

CASE(runtime_ipc) {
  Peer peer([](Peer& importer) {
    set_up_runtime();
    cudaIpcMemHandle_t memory{};
    cudaIpcEventHandle_t event{};
    cudaEvent_t shared = nullptr;
    cudaEventCreateWithFlags(&shared, cudaEventInterprocess | cudaEventDisableTiming);
    SEE(cudaIpcOpenMemHandle(made, memory, lazily));
    SEE(cudaIpcOpenEventHandle(made, event));
    EACH(char*, pointer, nullptr, pageable, a) SEE(cudaIpcGetMemHandle(&memory, pointer));
    SEE(cudaIpcGetEventHandle(&event, e));
    SEE(cudaIpcGetEventHandle(&event, shared));
    SEE(cudaIpcOpenMemHandle(made, memory, lazily));
    SEE(cudaIpcOpenEventHandle(made, event));
    cudaMemsetAsync(a, 42, 1, s);
    cudaEventRecord(shared, s);
    importer.send(memory);
    importer.send(event);
    importer.wait();
  });
  const auto memory = peer.receive<cudaIpcMemHandle_t>();
  void* p = nullptr;
  cudaEvent_t shared = nullptr;
  SEE(cudaIpcOpenMemHandle(&p, memory, lazily));
  NAME(p);
  SEE(cudaIpcOpenEventHandle(&shared, peer.receive<cudaIpcEventHandle_t>()));
  SEE(cudaEventSynchronize(shared));
  SEE(cudaMemcpy(out.as<char>(), p, 1, D2H));
  see_attributes(p);
  SEE(cudaIpcCloseMemHandle(nullptr));
  SEE(cudaIpcCloseMemHandle(p));
  SEE(cudaEventDestroy(shared));
}

CASE(runtime_shareable_pool) {
  Peer peer([](Peer& importer) {
    set_up_runtime();
    const cudaMemPoolProps properties{cudaMemAllocationTypePinned, by_file, device_0};
    cudaMemPool_t shareable = nullptr;
    cudaMemPoolCreate(&shareable, &properties);
    void* p = nullptr;
    cudaMallocFromPoolAsync(&p, 4, shareable, s);
    cudaMemsetAsync(p, 42, 4, s);
    cudaStreamSynchronize(s);
    int file = -1;
    cudaMemPoolPtrExportData data{};
    SEE(cudaMemPoolExportToShareableHandle(&file, shareable, by_file, 0));
    SEE(cudaMemPoolExportPointer(&data, p));
    importer.send_file(file);
    importer.send(data);
    importer.wait();
  });
  const int file = peer.receive_file();
  auto data = peer.receive<cudaMemPoolPtrExportData>();
  cudaMemPool_t imported = nullptr;
  void* p = nullptr;
  SEE(cudaMemPoolImportFromShareableHandle(&imported, as_handle(file), by_file, 0));
  const cudaMemAccessDesc access{device_0, cudaMemAccessFlagsProtReadWrite};
  SEE(cudaMemPoolSetAccess(imported, &access, 1));
  SEE(cudaMemPoolImportPointer(&p, imported, &data));
  SEE(cudaMemcpy(out.as<char>(), p, 1, D2H));
  SEE(cudaFree(p));
}

CASE(runtime_on_mappings) {
  set_up_runtime();
  const CUdeviceptr r = new_range(2 * G);
  NAME_RANGE(r, 2 * G);
  cuMemMap(r, G, 0, new_physical(), 0);
  allow(r, G);
  see_attributes(host(r + 8));
  see_attributes(host(r + G));
  SEE(cudaMemset(host(r), 42, G));
  SEE(cudaMemcpy(out.as<char>(), host(r + 8), 1, ANY));
  SEE(cudaFree(host(r)));
}

}  // namespace conformance::runtime_sharing
