// Device, pitched, pinned, registered and managed memory.
#include "support/fixture.hpp"

namespace conformance::memory {

CASE(device_allocation) {
  set_up();
  EACH(size_t, size, 0, 1, huge_size, SIZE_MAX) {
    SEE(cuMemAlloc(made, size));
    SEE(cuMemAlloc(nullptr, size));
    SEE(cuMemAllocHost(made, size));
    SEE(cuMemAllocHost(nullptr, size));
  }
  EACH(size_t, size, 1, 257, 513, 5000, MiB, 2 * MiB + 1) {
    const CUdeviceptr p = new_memory(size);
    NAME_RANGE(p, size);
    SEE(size_t{p % 512});
    SEE(cuMemGetAddressRange(out, out2, p + size - 1));
    if (size % 512) SEE(cuMemGetAddressRange(out, out2, p + size));
    if (size > MiB) SEE(size_t{p % (2 * MiB)});
  }
  SEE(cuMemGetAddressRange(nullptr, nullptr, d));
  SEE(cuMemGetAddressRange(out, nullptr, d + 1));
  SEE(cuMemGetAddressRange(out, out2, 0));
  SEE(cuMemGetInfo(nullptr, made));
  SEE(cuMemGetInfo(made, nullptr));
  SEE(cuMemGetInfo(nullptr, nullptr));
  size_t available = 0, total = 0, device_total = 0;
  cuMemGetInfo(&available, &total);
  cuDeviceTotalMem(&device_total, 0);
  SEE(total == device_total);
  SEE(available < total);
  SEE(cuMemAlloc(made, total));
  SEE(cuMemFree(d));
  SEE(cuMemFree(d));
  SEE(cuMemFreeAsync(d, s));
  SEE(cuMemcpyHtoD(d, pageable, 4));
  SEE(cuMemcpyDtoH(pageable, d, 4));
  SEE(cuMemcpyDtoD(d2, d, 4));
  SEE(cuMemsetD8(d, 0, 4));
  SEE(cuMemGetAddressRange(out, out2, d));
}

CASE(pitched_allocation) {
  set_up();
  EACH(size_t, width, 0, 1, 512, 513, 1025, 100000) {
    EACH(size_t, height, 0, 1, 3) { SEE(cuMemAllocPitch(made, out, width, height, 4)); }
  }
  EACH(unsigned, element, 0, 1, 2, 3, 8, 12, 16, 32) {
    SEE(cuMemAllocPitch(made, out, 100, 2, element));
  }
  SEE(cuMemAllocPitch(nullptr, out, 4, 4, 4));
  SEE(cuMemAllocPitch(made, nullptr, 4, 4, 4));
  SEE(cuMemAllocPitch(made, out, MiB, 1 << 30, 4));
  SEE(cuMemAllocPitch(made, out, huge_size, 1, 4));
  SEE(cuMemAllocPitch(made, out, size_t{1} << 31, 1, 4));
  CUdeviceptr p = 0;
  size_t pitch;
  cuMemAllocPitch(&p, &pitch, 100, 3, 4);
  SEE(cuMemGetAddressRange(nullptr, out, p));
}

CASE(each_free_on_each_kind) {
  set_up();
  const std::pair<const char*, CUdeviceptr (*)()> kinds[] = {
      {"device", [] { return new_memory(); }},
      {"managed", [] { return new_managed(); }},
      {"pooled", [] { return new_pooled(s); }},
      {"pinned", [] { return at(new_pinned()); }},
      {"registered", [] { return at(new_registered()); }},
      {"pageable", [] { return at(new_pages()); }},
      {"null", [] { return CUdeviceptr{}; }}};
  for (const auto& kind : kinds) {
    const Label label(kind.first);
    const auto fresh = kind.second;
    SEE(cuMemFree(fresh()));
    SEE(cuMemFree(fresh() + 8));
    SEE(cuMemFreeHost(host(fresh())));
    SEE(cuMemFreeHost(host(fresh() + 8)));
    SEE(cuMemHostUnregister(host(fresh())));
    SEE(cuMemHostUnregister(host(fresh() + 8)));
    SEE(cuMemFreeAsync(fresh(), s));
    SEE(cuMemFreeAsync(fresh() + 8, s));
    SEE(cuMemHostRegister(host(fresh()), usual_size, 0));
    const CUdeviceptr p = fresh();
    if (p) NAME_RANGE(p, usual_size);
    SEE(cuMemGetAddressRange(out, out2, p + 8));
    SEE(cuMemHostGetFlags(out, host(p + 8)));
    SEE(cuMemHostGetDevicePointer(out, host(p + 8), 0));
  }
}

CASE(pinned_allocation) {
  set_up();
  RANGE(flags, 0, 8) {
    void* p = nullptr;
    SEE(cuMemHostAlloc(&p, 100, flags));
    SEE(cuMemHostGetFlags(out, p));
    SEE(size_t{at(p) % 512});
  }
  SEE(cuMemHostAlloc(made, 0, 0));
  SEE(cuMemHostAlloc(made, 0, 8));
  SEE(cuMemHostAlloc(made, 4, 8));
  SEE(cuMemHostAlloc(nullptr, 4, 0));
  void* p = nullptr;
  cuMemAllocHost(&p, 100);
  SEE(cuMemHostGetFlags(out, p));
  SEE(cuMemHostGetFlags(out, host(at(p) + 100)));
  SEE(cuMemHostGetFlags(nullptr, p));
  SEE(cuMemHostGetDevicePointer(out, p, 1));
  SEE(cuMemHostGetDevicePointer(nullptr, p, 0));
  SEE(cuMemFreeHost(p));
  SEE(cuMemFreeHost(p));
  SEE(cuMemHostGetFlags(out, p));
}

CASE(registration) {
  set_up();
  EACH(unsigned, flags, 0, 1, 2, 3, 8, 16) {
    char* p = new_pages();
    SEE(cuMemHostRegister(p, usual_size, flags));
    SEE(cuMemHostGetFlags(out, p));
  }
  char* p = new_pages(4 * usual_size);
  NAME_RANGE(p, 4 * usual_size);
  SEE(cuMemHostRegister(p, 0, 0));
  SEE(cuMemHostRegister(p + 100, 200, 0));
  SEE(cuMemGetAddressRange(out, out2, at(p + 150)));
  SEE(cuMemHostRegister(p + 100, 200, 0));
  SEE(cuMemHostRegister(p + 100, 200, 16));
  SEE(cuMemHostRegister(p + 150, 10, 0));
  SEE(cuMemHostRegister(p, 101, 0));
  SEE(cuMemHostRegister(p + 299, usual_size, 0));
  EACH(int, offset, 0, 99, 100, 299, 300) { SEE(cuMemHostGetDevicePointer(out, p + offset, 0)); }
  SEE(cuMemcpyHtoD(d, p + 100, 200));
  SEE(cuMemcpyHtoD(d, p + 100, 201));
  SEE(cuMemcpyHtoD(d, p, 400));
  SEE(cuMemcpyDtoHAsync(p + 200, d, 200, s));
  SEE(cuMemHostRegister(p + 300, 100, 0));
  SEE(cuMemcpyHtoD(d, p + 100, 300));
  SEE(cuMemHostUnregister(p));
  SEE(cuMemHostUnregister(p + 100));
  SEE(cuMemHostUnregister(p + 100));
  SEE(cuMemHostRegister(p + 100, 200, 0));
}

CASE(managed_memory) {
  set_up();
  RANGE(flags, 0, 4) {
    SEE(cuMemAllocManaged(made, 4, flags));
    SEE(cuMemAllocManaged(made, 0, flags));
  }
  SEE(cuMemAllocManaged(nullptr, 4, 1));
  const CUdeviceptr m = new_managed();
  NAME(m);
  SEE(size_t{m % 512});
  SEE(cuMemsetD32(m, 5, 1));
  SEE(cuCtxSynchronize());
  SEE(*host(m));
  RANGE(flags, 1, 5) {
    SEE(cuStreamAttachMemAsync(s, m, 0, flags));
    SEE(cuStreamAttachMemAsync(nullptr, m, 0, flags));
  }
  SEE(cuStreamAttachMemAsync(s, m, usual_size, 1));
  SEE(cuStreamAttachMemAsync(s, m, 8, 1));
  SEE(cuStreamAttachMemAsync(s, m + 8, 0, 1));
  EACH(CUdeviceptr, p, m, d, at(pinned), at(pageable), 0) {
    SEE(cuStreamAttachMemAsync(s, p, 0, 1));
    SEE(cuMemPrefetchAsync(p, usual_size, on_device, 0, s));
    SEE(cuMemAdvise(p, usual_size, CU_MEM_ADVISE_UNSET_READ_MOSTLY, on_device));
    SEE(cuMemRangeGetAttribute(out.as<int>(), 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, p,
                               usual_size));
  }
  EACH(size_t, size, 0, 1, usual_size + 1) {
    SEE(cuMemPrefetchAsync(m, size, on_host, 0, s));
    SEE(cuMemAdvise(m, size, CU_MEM_ADVISE_UNSET_READ_MOSTLY, on_host));
    SEE(cuMemRangeGetAttribute(out.as<int>(), 4, raw{1}, m, size));
  }
  SEE(cuMemPrefetchAsync(m, usual_size, on_device, 1, s));
  SEE(cuMemPrefetchAsync(m, usual_size, {CU_MEM_LOCATION_TYPE_DEVICE, 1}, 0, s));
  SEE(cuMemPrefetchAsync(m, usual_size, {}, 0, s));
  SEE(cuMemRangeGetAttribute(out.as<int>(), 8, raw{1}, m, usual_size));
  SEE(cuMemRangeGetAttribute(nullptr, 4, raw{1}, m, usual_size));
}

CASE(managed_advice) {
  set_up();
  const CUdeviceptr m = new_managed();
  const auto range_attributes = [&] {
    std::string text;
    for (int attribute = 1; attribute <= 8; ++attribute) {
      int value = 99;
      cuMemRangeGetAttribute(&value, 4, raw{attribute}, m, usual_size);
      text += (attribute > 1 ? " " : "") + show(value);
    }
    return text;
  };
  SEE(range_attributes());
  RANGE(advice, 0, 7) {
    SEE(cuMemAdvise(m, usual_size, raw{advice}, {CU_MEM_LOCATION_TYPE_DEVICE, 1}));
    SEE(cuMemAdvise(m, usual_size, raw{advice}, on_device));
    SEE(range_attributes());
    SEE(cuMemAdvise(m, usual_size, raw{advice}, on_host));
    SEE(range_attributes());
  }
  SEE(cuMemPrefetchAsync(m, usual_size, on_device, 0, s));
  cuCtxSynchronize();
  SEE(range_attributes());
  SEE(cuMemPrefetchAsync(m, usual_size, on_host, 0, s));
  cuCtxSynchronize();
  SEE(range_attributes());
}

}  // namespace conformance::memory
