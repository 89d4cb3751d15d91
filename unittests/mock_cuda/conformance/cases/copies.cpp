// Linear and batched copies, and memsets.
#include "support/fixture.hpp"

namespace conformance::copies {

CASE(copy_directions) {
  set_up();
  const CUdeviceptr managed = new_managed();
  NAME(managed);
  EACH(CUdeviceptr, to, d, at(pinned), at(pageable), managed) {
    EACH(CUdeviceptr, from, d, at(pinned), at(pageable), managed) {
      SEE(cuMemcpy(to + 64, from, 4));
      SEE(cuMemcpyDtoD(to + 64, from, 4));
      SEE(cuMemcpyDtoDAsync(to + 64, from, 4, s));
      SEE(cuMemcpyPeer(to + 64, ctx, from, ctx, 4));
      SEE(cuMemcpyHtoD(to + 64, host(from), 4));
      SEE(cuMemcpyDtoH(host(to + 64), from, 4));
    }
  }
}

CASE(copy_bounds) {
  set_up();
  char* large = new_pages(4 * usual_size);
  const CUdeviceptr roomy = new_memory(4 * usual_size), odd = new_memory(100),
                    managed = new_managed(), pooled = new_pooled(s),
                    registered = at(new_registered());
  NAME(managed);
  NAME(pooled);
  NAME(registered);
  cuCtxSynchronize();
  EACH(CUdeviceptr, p, d, at(pinned), managed, pooled, registered) {
    EACH(size_t, size, usual_size, usual_size + 1) {
      SEE(cuMemcpy(p, roomy, size));
      SEE(cuMemcpyAsync(roomy, p, size, s));
      SEE(cuMemcpy(at(large), p, size));
      SEE(cuMemsetD8(p, 0, size));
    }
  }
  SEE(cuMemcpyHtoD(odd, large, 101));
  SEE(cuMemcpyHtoD(odd + 100, large, 1));
  SEE(cuMemcpyHtoD(odd + 100, large, 0));
  SEE(cuMemcpyHtoD(d, large, SIZE_MAX));
  SEE(cuMemcpyHtoD(d + 1, large + 3, 5));
  SEE(cuMemcpyDtoD(d, d, 16));
  SEE(cuMemcpyDtoD(d + 4, d, 16));
  EACH(size_t, size, 0, 4) {
    SEE(cuMemcpyHtoD(0, large, size));
    SEE(cuMemcpyHtoD(d, nullptr, size));
    SEE(cuMemcpyDtoH(nullptr, d, size));
    SEE(cuMemcpyDtoH(large, 0, size));
    SEE(cuMemcpyDtoD(0, d, size));
    SEE(cuMemcpyDtoD(d, 0, size));
    SEE(cuMemcpy(0, d, size));
    SEE(cuMemcpy(d, 0, size));
    SEE(cuMemcpy(0, 0, size));
    SEE(cuMemcpyHtoDAsync(d, nullptr, size, s));
    SEE(cuMemcpyDtoHAsync(nullptr, d, size, s));
    SEE(cuMemcpyPeer(d, nullptr, d2, ctx, size));
    SEE(cuMemcpyPeer(d, ctx, d2, nullptr, size));
    SEE(cuMemcpyPeerAsync(d, nullptr, d2, nullptr, size, s));
    SEE(cuMemcpyPeer(0, ctx, d2, ctx, size));
  }
  SEE(cuCtxSynchronize());
}

CASE(memsets) {
  set_up();
  SEE(cuMemsetD8(d + 1, 0x11, 3));
  SEE(cuMemsetD16(d + 6, 0x2233, 2));
  SEE(cuMemsetD32(d + 12, 0x44556677, 2));
  SEE(bytes(d, 24));
  SEE(cuMemsetD2D8(d2, 8, 0x11, 3, 2));
  SEE(cuMemsetD2D16(d2 + 16, 8, 0x2233, 1, 2));
  SEE(cuMemsetD2D32Async(d2 + 32, 8, 0x44556677, 1, 2, s));
  SEE(bytes(d2, 48));
  EACH(CUdeviceptr, p, d + 1, d + 2, d + usual_size - 4, at(pinned), at(pageable), 0) {
    EACH(size_t, count, 0, 1, 3) {
      SEE(cuMemsetD8(p, 1, count));
      SEE(cuMemsetD16(p, 1, count));
      SEE(cuMemsetD32Async(p, 1, count, s));
    }
  }
  struct Rows {
    CUdeviceptr to = 0;
    size_t pitch, width, height;
  };
  vary(Rows{d, 64, 4, 2},
       {CHANGE(p.width = 0), CHANGE(p.height = 0), CHANGE(p.width = 0, p.to = 0), CHANGE(p.to = 0),
        CHANGE(p.to += 2), CHANGE(p.pitch = 0), CHANGE(p.pitch = 0, p.height = 1),
        CHANGE(p.pitch = 3), CHANGE(p.pitch = 8), CHANGE(p.pitch = 66), CHANGE(p.pitch = 65),
        CHANGE(p.pitch = 65, p.height = 1), CHANGE(p.height = 64), CHANGE(p.height = 65),
        CHANGE(p.pitch = usual_size - 4), CHANGE(p.pitch = huge_size, p.height = 1),
        CHANGE(p.to = at(pinned)), CHANGE(p.to = at(pageable))},
       [](auto& p) {
         SEE(cuMemsetD2D8(p.to, p.pitch, 1, p.width, p.height));
         SEE(cuMemsetD2D16(p.to, p.pitch, 1, p.width, p.height));
         SEE(cuMemsetD2D32Async(p.to, p.pitch, 1, p.width, p.height, s));
       });
  SEE(cuCtxSynchronize());
}

CASE(batched_copies) {
  set_up();
  cuMemsetD32(d2, 6, 4);
  struct Batch {
    CUdeviceptr to[2], from[2];
    size_t sizes[2], count;
    CUmemcpyAttributes attributes[2];
    size_t firsts[2], attribute_count;
    CUstream stream = nullptr;
  };
  const CUmemcpyAttributes ordered{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  vary(Batch{{d, d + 8}, {d2, d2 + 8}, {4, 4}, 2, {ordered, ordered}, {0, 1}, 1, s},
       {CHANGE(),
        CHANGE(p.stream = nullptr),
        CHANGE(p.stream = CU_STREAM_PER_THREAD),
        CHANGE(p.count = 0),
        CHANGE(p.attribute_count = 0),
        CHANGE(p.attribute_count = 2),
        CHANGE(p.attribute_count = 2, p.count = 1),
        CHANGE(p.attribute_count = 2, p.firsts[1] = 0),
        CHANGE(p.attribute_count = 2, p.firsts[1] = 2),
        CHANGE(p.firsts[0] = 1),
        CHANGE(p.sizes[1] = 0),
        CHANGE(p.sizes[1] = usual_size),
        CHANGE(p.to[1] = 0),
        CHANGE(p.from[1] = at(pageable)),
        CHANGE(p.to[1] = at(pageable)),
        CHANGE(p.attributes[0].srcAccessOrder = raw{0}),
        CHANGE(p.attributes[0].srcAccessOrder = raw{2}),
        CHANGE(p.attributes[0].srcAccessOrder = raw{3}),
        CHANGE(p.attributes[0].srcAccessOrder = raw{4}),
        CHANGE(p.attributes[0].flags = 1),
        CHANGE(p.attributes[0].flags = 2)},
       [](auto& p) {
         cuMemsetD32(d, 0, 1);
         SEE(cuMemcpyBatchAsync(p.to, p.from, p.sizes, p.count, p.attributes, p.firsts,
                                p.attribute_count, p.stream));
         SEE(word(d));
       });
  SEE(cuMemcpyBatchAsync(nullptr, nullptr, nullptr, 1, nullptr, nullptr, 1, s));
  CUDA_MEMCPY3D_BATCH_OP op{.extent = {16, 2, 2},
                            .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  op.src.type = op.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
  op.src.op.ptr.ptr = d2;
  op.dst.op.ptr.ptr = d;
  vary(op,
       {CHANGE(), CHANGE(p.extent.width = 0), CHANGE(p.extent.depth = 129),
        CHANGE(p.src.op.ptr.rowLength = 8), CHANGE(p.src.op.ptr.rowLength = 32),
        CHANGE(p.dst.op.ptr.layerHeight = 1), CHANGE(p.src.type = raw{0}),
        CHANGE(p.srcAccessOrder = raw{0})},
       [](auto& p) { SEE(cuMemcpy3DBatchAsync(1, &p, 0, s)); });
  SEE(cuMemcpy3DBatchAsync(1, &op, 1, s));
  SEE(cuMemcpy3DBatchAsync(0, &op, 0, s));
  SEE(cuMemcpy3DBatchAsync(1, &op, 0, nullptr));
  SEE(cuMemcpy3DBatchAsync(1, nullptr, 0, s));
  SEE(cuCtxSynchronize());
}

}  // namespace conformance::copies
