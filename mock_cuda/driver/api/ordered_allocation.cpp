// Stream-ordered allocation.
#include "cuda_hip/ordered_memory.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/api/graph_memory.hpp"
#include "mock_cuda/driver/objects/pool.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

Result<Stream&> begin_ordered_allocation(CUdeviceptr* address, CUstream handle) {
  give_if_asked(address, 0);
  TRY(pass(Gate::ready));
  Stream& stream = TRY(use_stream(handle, StreamUse::allocate));
  TRY(given(address, "dptr"));
  return stream;
}

Result<> allocate_on(Stream& stream, Pool& pool, size_t size, CUdeviceptr* address) {
  if (size == 0) return {};
  if (!stream.capture()) {
    const Ref<Memory> memory = new Memory(memory_kinds.pool, size, pool);
    TRY(cuda_hip::allocate_in_order(stream, memory));
    return give(address, memory->start());
  }
  CUDA_MEM_ALLOC_NODE_PARAMS_v2 parameters{
      .poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                    .location = {CU_MEM_LOCATION_TYPE_DEVICE, pool.device().ordinal()}},
      .bytesize = size};
  stream.add(TRY(allocation_work(stream.capture()->graph(), parameters)));
  return give(address, parameters.dptr);
}

}  // namespace

Result<> mem_alloc_async(CUdeviceptr* address, size_t size, CUstream handle) {
  Stream& stream = TRY(begin_ordered_allocation(address, handle));
  return allocate_on(stream, current_pool(stream.context().device()), size, address);
}

Result<> mem_alloc_from_pool_async(CUdeviceptr* address, size_t size, CUmemoryPool pool,
                                   CUstream handle) {
  Stream& stream = TRY(begin_ordered_allocation(address, handle));
  return allocate_on(stream, TRY(lookup<Pool>(pool)), size, address);
}

Result<> mem_free_async(CUdeviceptr address, CUstream handle) {
  Stream& stream = TRY(use_stream_even_if_failed(handle, StreamUse::allocate));
  if (address == 0) return {};
  if (stream.capture()) {
    stream.add(TRY(free_work(stream.capture()->graph(), address)));
    return {};
  }
  Memory& memory = TRY(lookup_memory_for_free(
      address,
      {&memory_kinds.device, &memory_kinds.managed, &memory_kinds.pool, &memory_kinds.graph},
      "dptr"));
  REQUIRE(!memory.is(memory_kinds.managed), CUDA_ERROR_NOT_SUPPORTED,
          "{} must be freed with cuMemFree", memory.describe());
  cuda_hip::free_in_order(stream, memory);
  return stream.context().require_health();
}

}  // namespace gpumock::cuda
