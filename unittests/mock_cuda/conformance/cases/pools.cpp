// Stream-ordered allocation and its pools.
#include "support/fixture.hpp"

namespace conformance::pools {

static std::string usage(CUmemoryPool of) {
  const auto get = [&](CUmemPool_attribute attribute) {
    uint64_t value = 0;
    cuMemPoolGetAttribute(of, attribute, &value);
    return show(value);
  };
  return "used " + get(CU_MEMPOOL_ATTR_USED_MEM_CURRENT) + " (high " +
         get(CU_MEMPOOL_ATTR_USED_MEM_HIGH) + "), reserved " +
         get(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) + " (high " +
         get(CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH) + ")";
}

CASE(ordered_allocation) {
  set_up();
  SEE(usage(pool));
  const CUdeviceptr p = new_pooled(s, 100);
  SEE(size_t{p % 512});
  SEE(usage(pool));
  SEE(cuMemGetAddressRange(nullptr, out, p));
  SEE(cuMemsetD8Async(p, 1, 100, s));
  SEE(cuMemsetD8Async(p, 1, 101, s));
  {
    const Hold hold(s);
    SEE(cuMemFreeAsync(p, s));
    SEE(usage(pool));
    SEE(cuMemGetAddressRange(nullptr, out, p));
    SEE(cuMemFreeAsync(p, s));
  }
  SEE(cuStreamSynchronize(s));
  SEE(usage(pool));
  SEE(cuMemFree(p));
  EACH(size_t, size, 0, huge_size, SIZE_MAX) {
    SEE(cuMemAllocAsync(made, size, s));
    SEE(cuMemAllocAsync(nullptr, size, s));
    SEE(cuMemAllocFromPoolAsync(made, size, pool, s));
    SEE(cuMemAllocFromPoolAsync(made, size, nullptr, s));
  }
  SEE(cuMemAllocAsync(made, 4, nullptr));
  SEE(cuMemAllocAsync(made, 4, CU_STREAM_PER_THREAD));
}

CASE(pool_reserve_and_trim) {
  set_up();
  uint64_t threshold = UINT64_MAX, zero = 0;
  SEE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
  std::vector<CUdeviceptr> held;
  EACH(size_t, size, 1, 31 * MiB, 2 * MiB, 100 * MiB) {
    held.push_back(new_pooled(s, size));
    SEE(usage(pool));
  }
  SEE(cuMemPoolTrimTo(pool, 0));
  SEE(usage(pool));
  for (const CUdeviceptr p : held) cuMemFreeAsync(p, s);
  cuStreamSynchronize(s);
  SEE(usage(pool));
  EACH(size_t, keep, huge_size, 100 * MiB, 64 * MiB, 1, 0) {
    SEE(cuMemPoolTrimTo(pool, keep));
    SEE(usage(pool));
  }
  SEE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &zero));
  SEE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, &zero));
  SEE(usage(pool));
  cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &zero);
  cuMemFreeAsync(new_pooled(s), s);
  SEE(usage(pool));
  cuMemFreeAsync(new_pooled(s, 32 * MiB), s);
  SEE(usage(pool));
  cuEventRecord(e, s);
  SEE(cuEventSynchronize(e));
  SEE(usage(pool));
  cuMemFreeAsync(new_pooled(s), s);
  SEE(cuCtxSynchronize());
  SEE(usage(pool));
  SEE(cuMemPoolTrimTo(nullptr, 0));
}

CASE(pool_attributes) {
  set_up();
  RANGE(attribute, 0, 9) {
    const auto get = [&] {
      return cuMemPoolGetAttribute(
          pool, raw{attribute},
          attribute < 4 ? static_cast<void*>(out.as<int>()) : out.as<size_t>());
    };
    SEE(get());
    EACH(uint64_t, value, 0, 5) {
      SEE(cuMemPoolSetAttribute(pool, raw{attribute}, &value));
      SEE(get());
    }
  }
  SEE(cuMemPoolGetAttribute(nullptr, raw{1}, pageable));
  SEE(cuMemPoolGetAttribute(pool, raw{1}, nullptr));
  SEE(cuMemPoolSetAttribute(nullptr, raw{1}, pageable));
  vary(CUmemAccessDesc{on_device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
       {CHANGE(), CHANGE(p.flags = raw{0}), CHANGE(p.flags = raw{1}), CHANGE(p.flags = raw{2}),
        CHANGE(p.location.id = 1), CHANGE(p.location = on_host), CHANGE(p.location = {})},
       [](auto& p) {
         SEE(cuMemPoolSetAccess(pool, &p, 1));
         SEE(cuMemPoolGetAccess(out, pool, &p.location));
       });
  SEE(cuMemPoolSetAccess(pool, nullptr, 0));
  SEE(cuMemPoolSetAccess(pool, nullptr, 1));
}

CASE(pool_lifetime) {
  set_up();
  vary(pool_properties(),
       {CHANGE(), CHANGE(p.allocType = raw{0}), CHANGE(p.allocType = raw{2}),
        CHANGE(p.location.id = 1), CHANGE(p.location = {}), CHANGE(p.location = on_host),
        CHANGE(p.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA), CHANGE(p.handleTypes = raw{1}),
        CHANGE(p.handleTypes = raw{2}), CHANGE(p.maxSize = 1), CHANGE(p.usage = 1),
        CHANGE(p.reserved[0] = 1), CHANGE(p.win32SecurityAttributes = pageable)},
       [](auto& p) { SEE(cuMemPoolCreate(made, &p)); });
  auto properties = pool_properties();
  SEE(cuMemPoolCreate(nullptr, &properties));
  SEE(cuMemPoolCreate(made, nullptr));
  SEE(cuMemPoolDestroy(pool));
  SEE(cuMemPoolDestroy(nullptr));
  CUmemoryPool own = new_pool();
  NAME(own);
  SEE(cuDeviceGetMemPool(out, 0));
  SEE(cuDeviceGetMemPool(out, 1));
  SEE(cuDeviceGetMemPool(nullptr, 0));
  SEE(cuDeviceGetDefaultMemPool(nullptr, 0));
  SEE(cuDeviceSetMemPool(0, nullptr));
  SEE(cuDeviceSetMemPool(1, own));
  SEE(cuDeviceSetMemPool(0, own));
  SEE(cuDeviceGetMemPool(out, 0));
  SEE(cuDeviceGetDefaultMemPool(out, 0));
  SEE(cuMemGetMemPool(out, &properties.location, properties.allocType));
  SEE(cuMemGetDefaultMemPool(out, &properties.location, properties.allocType));
  const CUdeviceptr p = new_pooled(s);
  SEE(cuPointerGetAttribute(out.as<void*>(), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, p));
  SEE(usage(own));
  SEE(usage(pool));
  SEE(cuMemPoolDestroy(own));
  SEE(cuDeviceGetMemPool(out, 0));
  SEE(cuMemsetD32Async(p, 3, 1, s));
  SEE(word(p));
  SEE(cuMemFreeAsync(p, s));
  properties.maxSize = 2 * MiB;
  cuMemPoolCreate(&own, &properties);
  EACH(size_t, size, 33 * MiB, 3 * MiB, 28 * MiB, 2 * MiB) {
    SEE(cuMemAllocFromPoolAsync(made, size, own, s));
  }
}

}  // namespace conformance::pools
