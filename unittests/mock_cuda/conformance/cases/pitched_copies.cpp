// 2D and 3D copies, called directly and as graph nodes.
#include "support/graph_tools.hpp"

namespace conformance::pitched_copies {

template <class Copy>
static std::vector<Change<Copy>> row_changes() {
  return {CHANGE(),
          CHANGE(p.WidthInBytes = 0),
          CHANGE(p.Height = 0),
          CHANGE(p.Height = 0, p.srcDevice = 0),
          CHANGE(p.Height = 0, p.srcMemoryType = raw{0}),
          CHANGE(p.srcDevice = 0),
          CHANGE(p.dstDevice = 0),
          CHANGE(p.srcPitch = 0),
          CHANGE(p.srcPitch = 15),
          CHANGE(p.dstPitch = 15),
          CHANGE(p.srcPitch = 16),
          CHANGE(p.srcPitch = 17),
          CHANGE(p.srcPitch = 0, p.Height = 1),
          CHANGE(p.srcPitch = 15, p.Height = 1),
          CHANGE(p.srcPitch = huge_size, p.Height = 1),
          CHANGE(p.srcXInBytes = 48),
          CHANGE(p.srcXInBytes = 49),
          CHANGE(p.dstXInBytes = 49),
          CHANGE(p.dstXInBytes = 49, p.Height = 1),
          CHANGE(p.srcY = 2),
          CHANGE(p.srcY = 3),
          CHANGE(p.srcY = 62),
          CHANGE(p.srcY = 63),
          CHANGE(p.dstY = 63),
          CHANGE(p.dstDevice += usual_size - 80),
          CHANGE(p.dstDevice += usual_size - 79),
          CHANGE(p.dstDevice += 1),
          CHANGE(p.srcMemoryType = raw{0}),
          CHANGE(p.dstMemoryType = raw{5}),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_UNIFIED),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_UNIFIED, p.srcDevice = at(pageable)),
          CHANGE(p.srcDevice = at(pageable)),
          CHANGE(p.srcDevice = at(pinned)),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pageable),
          CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = host(d2)),
          CHANGE(p.dstMemoryType = CU_MEMORYTYPE_HOST, p.dstHost = pinned),
          CHANGE(p.dstMemoryType = CU_MEMORYTYPE_HOST, p.dstHost = pinned + usual_size - 79),
          CHANGE(p.srcHost = pageable)};
}

CASE(copies_2d) {
  set_up();
  vary(copy_2d(), row_changes<CUDA_MEMCPY2D>(), [](auto& p) {
    SEE(cuMemcpy2D(&p));
    SEE(cuMemcpy2DUnaligned(&p));
    SEE(cuMemcpy2DAsync(&p, s));
  });
  SEE(cuMemcpy2D(nullptr));
  SEE(cuMemcpy2DAsync(nullptr, s));
  SEE(cuCtxSynchronize());
}

CASE(copies_3d) {
  set_up();
  const auto try_copy = [](CUDA_MEMCPY3D& p) {
    SEE(cuMemcpy3D(&p));
    SEE(cuMemcpy3DAsync(&p, s));
    SEE(cuGraphAddMemcpyNode(made, g, nullptr, 0, &p, ctx));
  };
  auto flat = copy_3d();
  flat.Depth = 1;
  vary(flat, row_changes<CUDA_MEMCPY3D>(), try_copy);
  vary(copy_3d(),
       {CHANGE(p.Depth = 0), CHANGE(p.Depth = 16), CHANGE(p.Depth = 17), CHANGE(p.srcHeight = 0),
        CHANGE(p.srcHeight = 1), CHANGE(p.dstHeight = 1), CHANGE(p.srcHeight = 2),
        CHANGE(p.srcHeight = 0, p.Depth = 1), CHANGE(p.srcHeight = 1, p.Depth = 1),
        CHANGE(p.srcHeight = 0, p.Depth = 1, p.srcZ = 1), CHANGE(p.srcPitch = 0, p.Height = 1),
        CHANGE(p.dstY = 3), CHANGE(p.srcZ = 14), CHANGE(p.srcZ = 15), CHANGE(p.srcLOD = 1),
        CHANGE(p.reserved0 = pageable), CHANGE(p.reserved1 = pageable)},
       try_copy);
  SEE(cuMemcpy3D(nullptr));
  const CUDA_MEMCPY3D_PEER peer{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                .srcDevice = d2,
                                .srcContext = ctx,
                                .srcPitch = 64,
                                .srcHeight = 4,
                                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                .dstDevice = d,
                                .dstContext = ctx,
                                .dstPitch = 64,
                                .dstHeight = 4,
                                .WidthInBytes = 16,
                                .Height = 2,
                                .Depth = 2};
  vary(peer,
       {CHANGE(), CHANGE(p.srcContext = nullptr), CHANGE(p.dstContext = nullptr),
        CHANGE(p.Depth = 0), CHANGE(p.Depth = 17), CHANGE(p.srcPitch = 15)},
       [](auto& p) {
         SEE(cuMemcpy3DPeer(&p));
         SEE(cuMemcpy3DPeerAsync(&p, s));
       });
  SEE(cuCtxSynchronize());
}

CASE(pitched_copies_move_bytes) {
  set_up();
  for (int i = 0; i < 128; ++i) pageable[i] = static_cast<char>(i);
  const CUDA_MEMCPY2D rows{.srcXInBytes = 1,
                           .srcY = 2,
                           .srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = pageable,
                           .srcPitch = 16,
                           .dstXInBytes = 2,
                           .dstY = 1,
                           .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                           .dstDevice = d,
                           .dstPitch = 8,
                           .WidthInBytes = 3,
                           .Height = 2};
  SEE(cuMemcpy2D(&rows));
  SEE(bytes(d, 24));
  const CUDA_MEMCPY3D layers{.srcXInBytes = 1,
                             .srcY = 1,
                             .srcZ = 1,
                             .srcMemoryType = CU_MEMORYTYPE_HOST,
                             .srcHost = pageable,
                             .srcPitch = 8,
                             .srcHeight = 4,
                             .dstZ = 1,
                             .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                             .dstDevice = d2,
                             .dstPitch = 4,
                             .dstHeight = 3,
                             .WidthInBytes = 2,
                             .Height = 2,
                             .Depth = 2};
  SEE(cuMemcpy3D(&layers));
  SEE(bytes(d2, 36));
}

}  // namespace conformance::pitched_copies
