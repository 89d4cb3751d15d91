// Reserved addresses, physical memory, and the mappings between them.
#include "support/sharing_tools.hpp"

namespace conformance::virtual_memory {

static std::string properties_of(CUmemGenericAllocationHandle handle) {
  CUmemAllocationProp p;
  std::memset(&p, 0, sizeof p);
  const CUresult result = cuMemGetAllocationPropertiesFromHandle(&p, handle);
  return show(result) + " type " + show(p.type) + " handles " + show(p.requestedHandleTypes) +
         " location " + show(p.location.type) + ":" + show(p.location.id) + " flags " +
         show(p.allocFlags.compressionType) + " " + show(p.allocFlags.gpuDirectRDMACapable) + " " +
         show(p.allocFlags.usage);
}

CASE(physical_memory_properties) {
  set_up();
  vary(physical_properties(),
       {CHANGE(),
        CHANGE(p.type = raw{0}),
        CHANGE(p.type = raw{2}),
        CHANGE(p.type = raw{3}),
        CHANGE(p.location.type = raw{0}),
        CHANGE(p.location = on_host),
        CHANGE(p.location = on_node),
        CHANGE(p.location.type = raw{4}),
        CHANGE(p.location.type = raw{5}),
        CHANGE(p.location.id = -1),
        CHANGE(p.location.id = 99),
        CHANGE(p.location = on_host, p.location.id = 99),
        CHANGE(p.location = on_node, p.location.id = 99),
        CHANGE(p.location = on_host, p.requestedHandleTypes = POSIX),
        CHANGE(p.location = on_node, p.requestedHandleTypes = POSIX),
        CHANGE(p.location = on_node, p.allocFlags.compressionType = 1),
        CHANGE(p.location = on_node, p.allocFlags.gpuDirectRDMACapable = 1),
        CHANGE(p.requestedHandleTypes = POSIX),
        CHANGE(p.requestedHandleTypes = raw{2}),
        CHANGE(p.requestedHandleTypes = raw{4}),
        CHANGE(p.requestedHandleTypes = raw{8}),
        CHANGE(p.requestedHandleTypes = raw{9}),
        CHANGE(p.requestedHandleTypes = raw{16}),
        CHANGE(p.win32HandleMetaData = pageable),
        CHANGE(p.allocFlags.compressionType = 1),
        CHANGE(p.allocFlags.compressionType = 2),
        CHANGE(p.allocFlags.gpuDirectRDMACapable = 1),
        CHANGE(p.allocFlags.usage = 1),
        CHANGE(p.allocFlags.usage = 2),
        CHANGE(p.allocFlags.usage = 4),
        CHANGE(p.allocFlags.reserved[0] = 1)},
       [](const CUmemAllocationProp& p) {
         SEE(cuMemGetAllocationGranularity(out, &p, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
         CUmemGenericAllocationHandle h = 0;
         SEE(cuMemCreate(&h, G, &p, 0));
         if (h != 0) SEE(properties_of(h));
       });
}

CASE(physical_memory_arguments) {
  const CUmemAllocationProp p = physical_properties();
  SEE(cuMemCreate(made, G, &p, 0));
  SEE(cuMemAddressReserve(made, G, 0, 0, 0));
  cuInit(0);
  RANGE(option, 0, 2) SEE(cuMemGetAllocationGranularity(out, &p, raw{option}));
  SEE(cuMemGetAllocationGranularity(nullptr, &p, raw{0}));
  SEE(cuMemGetAllocationGranularity(out, nullptr, raw{0}));
  EACH(size_t, size, 0, 4096, G, G + 4096, huge_size) SEE(cuMemCreate(made, size, &p, 0));
  SEE(cuMemCreate(made, G, &p, 1));
  SEE(cuMemCreate(made, G, nullptr, 0));
  SEE(cuMemCreate(nullptr, G, &p, 0));
  SEE(cuMemRelease(0));
  SEE(properties_of(0));
  const CUmemGenericAllocationHandle h = new_physical();
  SEE(cuMemGetAllocationPropertiesFromHandle(nullptr, h));
  const CUdeviceptr r = new_range(G);
  SEE(cuMemMap(r, G, 0, h, 0));
  SEE(allow(r, G));
  SEE(cuMemGetAccess(out.as<unsigned long long>(), &on_device, r) == CUDA_SUCCESS);
  SEE(cuMemUnmap(r, G));
  SEE(cuMemAddressFree(r, G));
  SEE(cuMemRelease(h));
}

CASE(reserved_addresses) {
  set_up();
  EACH(size_t, size, 0, 1, 4096, 65536, G, G + 4096, size_t{1} << 36, huge_size)
  SEE(cuMemAddressReserve(made, size, 0, 0, 0));
  EACH(size_t, alignment, 1, 3, 4096, G, 3 * G, 512 * G) {
    CUdeviceptr start = 0;
    SEE(cuMemAddressReserve(&start, G, alignment, 0, 0));
    SEE(start % alignment == 0 && start % G == 0);
  }
  SEE(cuMemAddressReserve(nullptr, G, 0, 0, 0));
  SEE(cuMemAddressReserve(made, G, 0, 0, 1));
  const CUdeviceptr r = new_range(4 * G);
  NAME_RANGE(r, 4 * G);
  EACH(size_t, offset, 0, 1, 4096) SEE(cuMemAddressReserve(made, G, 0, r + offset, 0));
  see_pointer(r + 8);
  SEE(cuMemFree(r));
  SEE(cuMemsetD8(r, 0, 4));
  SEE(cuMemAddressFree(0, G));
  SEE(cuMemAddressFree(0, 0));
  SEE(cuMemAddressFree(d, usual_size));
  SEE(cuMemAddressFree(r + G, G));
  EACH(size_t, size, 0, G, 5 * G, 4 * G, 4 * G) SEE(cuMemAddressFree(r, size));
}

CASE(mapping_arguments) {
  set_up();
  const CUmemGenericAllocationHandle h = new_physical(2 * G);
  const auto try_map = [&](size_t at, size_t size, size_t offset, unsigned flags = 0) {
    return cuMemMap(new_range(4 * G) + at, size, offset, h, flags);
  };
  EACH(size_t, size, 0, 4096, G, 2 * G, 3 * G) SEE(try_map(0, size, 0));
  EACH(size_t, at, 4096, G) SEE(try_map(at, 2 * G, 0));
  EACH(size_t, offset, 4096, G, 2 * G) SEE(try_map(0, G, offset));
  SEE(try_map(0, 2 * G, G));
  SEE(try_map(0, 2 * G, 0, 1));
  SEE(cuMemMap(0, 2 * G, 0, h, 0));
  SEE(cuMemMap(new_memory(2 * G), 2 * G, 0, h, 0));
  const CUdeviceptr r = new_range(4 * G);
  SEE(cuMemMap(r, 2 * G, 0, 0, 0));
  SEE(cuMemMap(r, 2 * G, 0, h, 0));
  SEE(cuMemMap(r, 2 * G, 0, h, 0));
  SEE(cuMemMap(r + G, 2 * G, 0, h, 0));
  SEE(cuMemFree(r));
  SEE(cuMemFreeAsync(r, s));
  SEE(cuMemAddressFree(r, 4 * G));
}

// Two mappings of 2 G, a gap of G, and a third.
static CUdeviceptr new_layout() {
  const CUdeviceptr r = new_range(8 * G);
  for (const size_t at : {0, 2, 5}) cuMemMap(r + at * G, 2 * G, 0, new_physical(2 * G), 0);
  NAME_RANGE(r, 8 * G);
  return r;
}

static std::string access_of(CUdeviceptr pointer, CUmemLocation location = on_device) {
  unsigned long long flags = 99;
  const CUresult result = cuMemGetAccess(&flags, &location, pointer);
  return show(result) + " " + show(static_cast<size_t>(flags));
}

CASE(spans_of_mappings) {
  set_up();
  RANGE(first, 0, 4) EACH(int, count, 0, 1, 2, 3, 4, 7) {
    const CUdeviceptr r = new_layout();
    SEE(allow(r + first * G, count * G));
    SEE(cuMemUnmap(r + first * G, count * G));
    std::string left;
    for (size_t at = 0; at < 8; ++at) {
      unsigned long long flags = 0;
      left += cuMemGetAccess(&flags, &on_device, r + at * G) == CUDA_SUCCESS ? show(size_t{flags})
                                                                             : "-";
    }
    SEE(left);
  }
  const CUdeviceptr r = new_layout();
  SEE(allow(r, 4096));
  SEE(cuMemUnmap(r, 4096));
  SEE(cuMemUnmap(r + 4096, 2 * G));
  SEE(cuMemUnmap(r, 9 * G));
  SEE(cuMemUnmap(0, G));
  SEE(cuMemUnmap(new_memory(G), G));
  SEE(cuMemUnmap(r, 2 * G));
  SEE(cuMemUnmap(r, 2 * G));
}

CASE(access_rights) {
  set_up();
  const CUdeviceptr r = new_layout();
  SEE(access_of(r));
  RANGE(flags, 0, 4) {
    SEE(allow(r, 2 * G, flags));
    SEE(access_of(r + 1));
  }
  RANGE(type, 0, 5) {
    SEE(allow(r, 2 * G, 3, {raw{type}, 0}));
    SEE(access_of(r, {raw{type}, 0}));
  }
  EACH(int, id, -1, 99) {
    SEE(allow(r, 2 * G, 3, {CU_MEM_LOCATION_TYPE_DEVICE, id}));
    SEE(access_of(r, {CU_MEM_LOCATION_TYPE_DEVICE, id}));
  }
  const CUmemAccessDesc two[] = {{on_device, raw{3}}, {on_device, raw{1}}};
  RANGE(count, 0, 2) SEE(cuMemSetAccess(r, 2 * G, two, count));
  SEE(access_of(r));
  SEE(cuMemSetAccess(r, 2 * G, nullptr, 1));
  SEE(allow(new_memory(G), G));
  SEE(access_of(d));
  SEE(access_of(0));
  SEE(cuMemGetAccess(nullptr, &on_device, r));
  SEE(cuMemGetAccess(made, nullptr, r));
}

CASE(pointers_into_mappings) {
  set_up();
  const CUdeviceptr r = new_layout();
  EACH(int, flags, 0, 1, 3) {
    allow(r + 2 * G, 2 * G, flags);
    see_pointer(r + 3 * G);
  }
  SEE(cuPointerGetAttribute(out.as<CUdeviceptr>(), CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
                            r + 3 * G));
  SEE(cuPointerGetAttribute(out.as<size_t>(), CU_POINTER_ATTRIBUTE_MAPPING_SIZE, r + 3 * G));
  CUmemAllocationProp p = physical_properties(on_device, POSIX);
  p.allocFlags.gpuDirectRDMACapable = 1;
  const CUdeviceptr shareable = new_mapped(new_physical(G, p));
  NAME(shareable);
  see_pointer(shareable);
  SEE(cuIpcGetMemHandle(reinterpret_cast<CUipcMemHandle*>(pageable), shareable));
}

CASE(transfers_across_mappings) {
  set_up();
  const CUdeviceptr r = new_layout();
  SEE(cuMemsetD8(r, 1, 8));
  SEE(cuMemcpyHtoD(r, pageable, 8));
  SEE(cuMemcpyDtoH(pageable, r, 8));
  SEE(cuMemcpyDtoD(d, r, 8));
  allow(r, 2 * G);
  SEE(cuMemsetD8(r + 2 * G - 4, 1, 8));
  SEE(cuMemcpyDtoD(d, r + 2 * G - 4, 8));
  allow(r, 4 * G);
  allow(r + 5 * G, 2 * G);
  SEE(cuMemsetD8(r, 7, 4 * G));
  SEE(cuMemsetD8(r + 2 * G - 2, 1, 4));
  SEE(bytes(r + 2 * G - 4, 8));
  SEE(cuMemcpyHtoD(r + 2 * G - 1, "ab", 2));
  SEE(cuMemcpyDtoD(d, r + 2 * G - 4, 8));
  SEE(bytes(d, 8));
  SEE(cuMemsetD8(r + 4 * G - 4, 1, 8));
  SEE(cuMemcpyDtoD(d, r + 4 * G - 4, 8));
  SEE(cuMemcpyDtoH(pageable, r + 4 * G, 8));
  SEE(cuMemsetD2D8(r + 3 * G, 2 * G, 1, 8, 2));
  SEE(cuStreamWriteValue32(s, r + 2 * G, 5, 0));
  SEE(cuStreamWriteValue32(s, r + 4 * G, 5, 0));
  SEE(cuCtxSynchronize());
}

CASE(transfers_to_read_only) {
  set_up();
  const CUdeviceptr r = new_mapped(new_physical());
  cuMemsetD8(r, 7, 8);
  cuCtxSynchronize();
  allow(r, G, 1);
  SEE(bytes(r, 4));
  SEE(cuMemcpyHtoD(r, pageable, 8));
  SEE(cuCtxSynchronize());
  SEE(cuMemcpyDtoD(r, d, 8));
  SEE(cuCtxSynchronize());
  SEE(cuMemsetD8(r, 1, 8));
  SEE(cuCtxSynchronize());
}

CASE(aliases_and_lifetimes) {
  set_up();
  const CUmemGenericAllocationHandle h = new_physical();
  NAME(h);
  const CUdeviceptr one = new_mapped(h), other = new_mapped(h);
  cuMemsetD32(one, 42, 1);
  SEE(word(other));
  SEE(cuMemRetainAllocationHandle(out, host(one + 5)));
  SEE(cuMemRetainAllocationHandle(nullptr, host(one)));
  EACH(CUdeviceptr, pointer, 0, d, new_range(G))
  SEE(cuMemRetainAllocationHandle(out, host(pointer)));
  SEE(cuMemRelease(h));
  SEE(cuMemRelease(h));
  SEE(word(one));
  SEE(cuMemRetainAllocationHandle(out, host(other)));
  SEE(cuMemUnmap(one, G));
  SEE(cuMemUnmap(other, G));
  SEE(cuMemsetD8(one, 0, 4));
  SEE(cuMemMap(one, G, 0, h, 0));
  SEE(access_of(one));
  SEE(allow(one, G));
  SEE(word(one));
  cuDevicePrimaryCtxReset(0);
  set_up();
  SEE(word(one));
  SEE(cuMemRelease(h));
  SEE(cuMemUnmap(one, G));
}

CASE(graph_after_remapping) {
  set_up();
  const CUdeviceptr r = new_mapped(new_physical());
  cuStreamBeginCapture(s, GLOBAL);
  cuMemsetD32Async(r, 9, 1, s);
  cuMemcpyDtoDAsync(d, r, 4, s);
  cuStreamEndCapture(s, &g);
  SEE(cuGraphInstantiate(&x, g, 0));
  SEE(cuMemUnmap(r, G));
  SEE(cuMemMap(r, G, 0, new_physical(), 0));
  SEE(allow(r, G));
  SEE(cuGraphLaunch(x, s));
  SEE(word(r));
  SEE(word(d));
}

CASE(virtual_memory_in_capture) {
  set_up();
  const CUmemAllocationProp p = physical_properties();
  CUmemGenericAllocationHandle h = 0;
  CUdeviceptr r = 0;
  cuStreamBeginCapture(s, GLOBAL);
  SEE(cuMemCreate(&h, G, &p, 0));
  SEE(cuMemAddressReserve(&r, G, 0, 0, 0));
  SEE(cuMemMap(r, G, 0, h, 0));
  SEE(allow(r, G));
  SEE(cuMemUnmap(r, G));
  SEE(cuMemRelease(h));
  SEE(cuMemAddressFree(r, G));
  SEE(cuStreamIsCapturing(s, out));
}

CASE(virtual_memory_waits) {
  set_up();
  const CUdeviceptr r = new_mapped(new_physical()), other = new_mapped(new_physical());
  {
    const Hold hold(s, 300);
    SEE(allow(other, G, 1));
    SEE(hold.expired());
  }
  {
    const Hold hold(s, 300);
    SEE(cuMemUnmap(r, G));
    SEE(hold.expired());
  }
}

CASE(mappings_of_host_memory) {
  set_up();
  EACH(int, type, 2, 3) {
    const CUmemLocation location{raw{type}, 0};
    const CUdeviceptr r = new_mapped(new_physical(G, physical_properties(location)));
    NAME(r);
    SEE(access_of(r));
    SEE(access_of(r, location));
    see_pointer(r);
    RANGE(by, 2, 4) {
      SEE(allow(r, G, 3, {raw{by}, 0}));
      SEE(access_of(r, {raw{by}, 0}));
    }
    SEE(cuPointerGetAttribute(out.as<CUdeviceptr>(), CU_POINTER_ATTRIBUTE_HOST_POINTER, r));
    SEE(cuMemHostGetDevicePointer(out, host(r), 0));
    SEE(cuMemsetD32(r, 42, 1));
    SEE(cuCtxSynchronize());
    SEE(*reinterpret_cast<unsigned*>(r));
    SEE(allow(r, G, 1, location));
    SEE(access_of(r, location));
  }
}

}  // namespace conformance::virtual_memory
