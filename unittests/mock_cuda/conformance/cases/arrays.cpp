// Arrays and mipmapped arrays, and the copies to and from them.
#include <array>

#include "support/array_tools.hpp"

namespace conformance::arrays {

static std::string try_array(const CUDA_ARRAY3D_DESCRIPTOR& p) {
  CUarray array = nullptr;
  if (const CUresult result = cuArray3DCreate(&array, &p)) return show(result);
  const std::string text = shape_of(array);
  cuArrayDestroy(array);
  return text;
}

static std::string try_mipmap(const CUDA_ARRAY3D_DESCRIPTOR& p, unsigned levels) {
  CUmipmappedArray mipmap = nullptr;
  if (const CUresult result = cuMipmappedArrayCreate(&mipmap, &p, levels)) return show(result);
  CUarray last = nullptr;
  unsigned count = 0;
  for (CUarray level; cuMipmappedArrayGetLevel(&level, mipmap, count) == CUDA_SUCCESS; ++count)
    last = level;
  const std::string text = show(count) + " levels, down to " + shape_of(last);
  cuMipmappedArrayDestroy(mipmap);
  return text;
}

static void try_shape(size_t width, size_t height, size_t depth, unsigned flags) {
  const CUDA_ARRAY3D_DESCRIPTOR p{width, height, depth, U8, 1, flags};
  const Label label(listed(width, height, depth, flags));
  SEE(try_array(p));
  SEE(try_mipmap(p, 2));
}

CASE(array_shapes) {
  set_up();
  using Size = std::array<size_t, 3>;
  for (const unsigned flags : {0U, LAYERED, CUBE, CUBE | LAYERED, GATHER, GATHER | LAYERED,
                               GATHER | CUBE, SURFACE, SURFACE | GATHER, 0x10U, 0x20U, 0x200U}) {
    for (const auto& [width, height, depth] :
         {Size{0, 0, 0}, Size{0, 4, 0}, Size{4, 0, 0}, Size{4, 1, 0}, Size{4, 4, 0}, Size{4, 0, 6},
          Size{4, 4, 1}, Size{4, 4, 6}, Size{4, 2, 6}, Size{4, 4, 7}, Size{4, 4, 12}})
      try_shape(width, height, depth, flags);
  }
}

CASE(array_limits) {
  set_up();
  for (const unsigned use : {0U, SURFACE}) {
    for (const size_t size : {8193, 16384, 16385, 32768, 32769, 65536, 65537, 131072, 131073}) {
      try_shape(size, 0, 0, use);
      try_shape(size, 1, 0, use);
      try_shape(1, size, 0, use);
      try_shape(size, 1, 1, use);
      try_shape(1, size, 1, use);
      try_shape(1, 1, size, use);
      try_shape(size, 0, 1, use | LAYERED);
      try_shape(size, 1, 1, use | LAYERED);
      try_shape(1, size, 1, use | LAYERED);
      try_shape(size, 1, 0, use | GATHER);
    }
    for (const size_t layers : {2046, 2048, 2049, 2052, 12276, 12282}) {
      try_shape(1, 0, layers, use | LAYERED);
      try_shape(1, 1, layers, use | LAYERED);
      try_shape(1, 1, layers, use | LAYERED | CUBE);
    }
    try_shape(8193, 1, 16385, use);
    try_shape(32769, 32769, 6, use | CUBE);
    try_shape(16384, 16384, 16384, use);
  }
  SEE(try_array({131072, 0, 0, F32, 4, 0}));
  SEE(try_array({32768, 0, 0, F32, 4, SURFACE}));
  SEE(try_array({131072, 1, 0, F32, 4, SURFACE}));
}

CASE(array_formats) {
  set_up();
  EACH(int, format, 0, 1, 2, 3, 4, 8, 9, 10, 0x10, 0x20, 0x21, 0xc0, 0xc1, 0xc2, 0xc3, 0xc5, 0xc6,
       0xcb, 0xcc) {
    EACH(unsigned, channels, 0, 1, 2, 3, 4, 5) { SEE(try_array({4, 4, 0, raw{format}, channels})); }
  }
}

CASE(array_handles) {
  set_up();
  CUDA_ARRAY_DESCRIPTOR flat{4, 2, F32, 2};
  const CUDA_ARRAY3D_DESCRIPTOR deep{4, 2, 3, F32, 2};
  CUDA_ARRAY3D_DESCRIPTOR answer{};
  SEE(cuArrayCreate(made, &flat));
  SEE(cuArrayCreate(nullptr, &flat));
  SEE(cuArrayCreate(made, nullptr));
  SEE(cuArray3DCreate(nullptr, &deep));
  SEE(cuArray3DCreate(made, nullptr));
  for (CUarray array : {new_array(4), new_array(4, 2), new_array(4, 2, 3), new_array(4, 2, 1),
                        new_array(4, 0, 3, LAYERED), new_array(4, 2, 0, SURFACE)}) {
    const Label label(shape_of(array));
    flat = {};
    SEE(cuArrayGetDescriptor(&flat, array));
    SEE(listed(flat.Width, flat.Height, flat.Format, flat.NumChannels));
  }
  CUarray array = new_array(4, 4);
  CUDA_ARRAY_MEMORY_REQUIREMENTS needs{};
  CUDA_ARRAY_SPARSE_PROPERTIES sparse{};
  NAME(array);
  EACH(CUarray, handle, array, nullptr) {
    SEE(cuArrayGetDescriptor(&flat, handle));
    SEE(cuArrayGetDescriptor(nullptr, handle));
    SEE(cuArray3DGetDescriptor(&answer, handle));
    SEE(cuArray3DGetDescriptor(nullptr, handle));
    SEE(cuArrayGetMemoryRequirements(&needs, handle, 0));
    SEE(cuArrayGetSparseProperties(&sparse, handle));
    SEE(cuArrayGetPlane(made, handle, 0));
  }
  SEE(cuArrayDestroy(nullptr));
  CUcontext other = new_context();
  SEE(shape_of(array));
  SEE(cuMemcpyHtoA(array, 0, pageable, 4));
  SEE(cuArrayDestroy(new_array(4)));
  cuCtxDestroy(other);
  cuCtxSetCurrent(nullptr);
  SEE(cuArray3DCreate(made, &deep));
  SEE(shape_of(array));
  SEE(cuArrayDestroy(array));
}

CASE(mipmap_levels) {
  set_up();
  EACH(unsigned, levels, 0, 1, 3, 4, 5, 100) {
    SEE(try_mipmap({13, 0, 0, F32, 1}, levels));
    SEE(try_mipmap({2, 8, 0, F32, 1}, levels));
    SEE(try_mipmap({2, 3, 16, F32, 1}, levels));
    SEE(try_mipmap({4, 2, 16, F32, 1, LAYERED}, levels));
    SEE(try_mipmap({2, 2, 6, F32, 1, CUBE | SURFACE}, levels));
  }
  const CUDA_ARRAY3D_DESCRIPTOR p{8, 8, 0, F32, 1};
  SEE(cuMipmappedArrayCreate(nullptr, &p, 2));
  SEE(cuMipmappedArrayCreate(made, nullptr, 2));
  CUmipmappedArray mipmap = new_mipmap(2, 8, 8);
  CUarray level = nullptr;
  cuMipmappedArrayGetLevel(&level, mipmap, 1);
  NAME(level);
  CUDA_ARRAY_MEMORY_REQUIREMENTS needs{};
  CUDA_ARRAY_SPARSE_PROPERTIES sparse{};
  SEE(cuMipmappedArrayGetLevel(out, mipmap, 1));
  SEE(cuMipmappedArrayGetLevel(out, mipmap, 2));
  SEE(cuMipmappedArrayGetLevel(nullptr, mipmap, 0));
  SEE(cuMipmappedArrayGetLevel(out, nullptr, 0));
  SEE(cuMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
  SEE(cuMipmappedArrayGetSparseProperties(&sparse, mipmap));
  SEE(cuMipmappedArrayDestroy(nullptr));
  SEE(cuArrayDestroy(level));
  SEE(cuMipmappedArrayGetLevel(made, mipmap, 1));
  SEE(cuMipmappedArrayDestroy(mipmap));
}

CASE(array_row_copies) {
  set_up();
  for (int i = 0; i < 256; ++i) pageable[i] = static_cast<char>(i);
  cuMemcpyHtoD(d2, pageable, 256);
  CUarray row = new_array(8), plane = new_array(8, 4), box = new_array(8, 2, 2);
  CUarray spare = new_array(64), of_bytes = new_array(64, 0, 0, 0, U8);
  NAME(row);
  NAME(plane);
  NAME(box);
  using Range = std::pair<size_t, size_t>;
  EACH(CUarray, array, row, plane, box, nullptr) {
    for (const auto& [offset, size] :
         {Range{0, 0}, Range{0, 32}, Range{4, 28}, Range{4, 32}, Range{1, 4}, Range{0, 3},
          Range{32, 0}, Range{32, 4}, Range{0, 64}, Range{0, 132}, Range{200, 0}}) {
      const Label label(listed(offset, size));
      SEE(listed(cuMemcpyHtoA(array, offset, pageable, size),
                 cuMemcpyHtoAAsync(array, offset, pinned, size, s),
                 cuMemcpyDtoA(array, offset, d2, size)));
      SEE(listed(cuMemcpyAtoH(pageable + 256, array, offset, size),
                 cuMemcpyAtoHAsync(pinned, array, offset, size, s),
                 cuMemcpyAtoD(d, array, offset, size)));
      SEE(cuMemcpyAtoA(spare, 0, array, offset, size));
    }
  }
  SEE(cuMemcpyHtoA(row, 0, nullptr, 4));
  SEE(cuMemcpyDtoA(row, 0, 0, 4));
  SEE(cuMemcpyDtoA(row, 0, d + 1, 4));
  SEE(cuMemcpyDtoA(row, 0, d + usual_size - 4, 8));
  SEE(cuMemcpyAtoA(of_bytes, 0, row, 0, 8));
  SEE(cuMemcpyAtoA(of_bytes, 1, row, 0, 8));
  SEE(cuMemcpyAtoA(row, 0, row, 16, 8));
  cuMemcpyHtoA(row, 0, pageable, 32);
  cuMemcpyAtoA(spare, 8, row, 4, 12);
  cuMemcpyAtoD(d, spare, 8, 12);
  SEE(bytes(d, 12));
}

CASE(array_box_copies) {
  set_up();
  static CUarray row = new_array(8), plane = new_array(8, 4), box = new_array(8, 4, 3),
                 layers = new_array(8, 0, 3, LAYERED), cube = new_array(8, 8, 6, CUBE),
                 of_bytes = new_array(32, 4, 3, 0, U8), wide = new_array(2, 4, 3, 0, F32, 4);
  auto base = copy_3d();
  base.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  base.dstArray = box;
  base.dstPitch = base.dstHeight = 0;
  vary(base,
       {CHANGE(),
        CHANGE(p.dstArray = nullptr),
        CHANGE(p.dstArray = nullptr, p.Depth = 0),
        CHANGE(p.dstPitch = 1, p.dstHeight = 1),
        CHANGE(p.dstXInBytes = 16),
        CHANGE(p.dstXInBytes = 20),
        CHANGE(p.dstXInBytes = 2),
        CHANGE(p.WidthInBytes = 15),
        CHANGE(p.srcXInBytes = 1),
        CHANGE(p.srcPitch = 17),
        CHANGE(p.srcPitch = 0),
        CHANGE(p.dstY = 2),
        CHANGE(p.dstY = 3),
        CHANGE(p.dstZ = 1),
        CHANGE(p.dstZ = 2),
        CHANGE(p.dstLOD = 1),
        CHANGE(p.dstArray = plane),
        CHANGE(p.dstArray = plane, p.Depth = 1),
        CHANGE(p.dstArray = plane, p.Depth = 1, p.dstZ = 1),
        CHANGE(p.dstArray = row, p.Depth = 1),
        CHANGE(p.dstArray = row, p.Depth = 1, p.Height = 1),
        CHANGE(p.dstArray = row, p.Depth = 1, p.Height = 1, p.dstY = 1),
        CHANGE(p.dstArray = layers, p.Height = 1),
        CHANGE(p.dstArray = layers, p.Depth = 1),
        CHANGE(p.dstArray = cube, p.dstZ = 4),
        CHANGE(p.dstArray = cube, p.dstZ = 5),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_HOST, p.srcHost = pageable),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_UNIFIED),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = cube),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = of_bytes),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = wide),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = wide, p.WidthInBytes = 8),
        CHANGE(p.srcMemoryType = CU_MEMORYTYPE_ARRAY, p.srcArray = box, p.srcY = 2),
        CHANGE(p.dstMemoryType = CU_MEMORYTYPE_UNIFIED, p.dstDevice = 0)},
       [](CUDA_MEMCPY3D& p) {
         SEE(cuMemcpy3D(&p));
         SEE(cuMemcpy3DAsync(&p, s));
         SEE(cuGraphAddMemcpyNode(made, g, nullptr, 0, &p, ctx));
       });
  auto flat = copy_2d();
  flat.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  flat.dstArray = plane;
  vary(flat,
       {CHANGE(), CHANGE(p.dstArray = box), CHANGE(p.dstArray = layers, p.Height = 1),
        CHANGE(p.dstArray = row, p.Height = 1), CHANGE(p.dstY = 3), CHANGE(p.dstXInBytes = 2),
        CHANGE(p.WidthInBytes = 15), CHANGE(p.srcPitch = 17), CHANGE(p.srcDevice += 1)},
       [](CUDA_MEMCPY2D& p) {
         SEE(cuMemcpy2D(&p));
         SEE(cuMemcpy2DUnaligned(&p));
         SEE(cuMemcpy2DAsync(&p, s));
       });
  CUDA_MEMCPY3D_BATCH_OP op{};
  op.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {d2, 16, 4}}};
  op.dst = {CU_MEMCPY_OPERAND_TYPE_ARRAY, {.array = {box, {1, 1, 1}}}};
  op.extent = {7, 2, 2};
  op.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  vary(op,
       {CHANGE(), CHANGE(p.extent.width = 8), CHANGE(p.src.op.ptr.rowLength = 6),
        CHANGE(p.src.op.ptr.rowLength = 0), CHANGE(p.src.op.ptr.rowLength = 256),
        CHANGE(p.src = p.dst, p.src.op.array.array = cube),
        CHANGE(p.src = p.dst, p.src.op.array.array = of_bytes)},
       [](auto& p) { SEE(cuMemcpy3DBatchAsync(1, &p, 0, s)); });
  SEE(cuCtxSynchronize());
}

static std::string copy_of(CUgraphNode node) {
  CUDA_MEMCPY3D p{};
  cuGraphMemcpyNodeGetParams(node, &p);
  return listed(p.srcMemoryType, p.srcArray, p.srcXInBytes, p.srcPitch, p.srcHeight,
                p.dstMemoryType, p.dstArray, p.dstXInBytes, p.dstPitch, p.dstHeight, p.WidthInBytes,
                p.Height, p.Depth);
}

CASE(array_copies_in_graphs) {
  set_up();
  for (int i = 0; i < 64; ++i) pinned[i] = static_cast<char>(i);
  static CUarray row = new_array(8), other = new_array(8), plane = new_array(8, 4);
  NAME(row);
  CUgraph graph = nullptr;
  cuStreamBeginCapture(s, RELAXED);
  SEE(cuMemcpyHtoAAsync(row, 4, pinned, 16, s));
  SEE(cuMemcpyAtoHAsync(pinned + 64, row, 8, 8, s));
  SEE(cuStreamEndCapture(s, &graph));
  for (CUgraphNode node : nodes_of(graph)) SEE(copy_of(node));
  x = instantiate(graph);
  SEE(cuGraphLaunch(x, s));
  SEE(bytes(at(pinned + 64), 8));
  CUgraphNode first = nodes_of(graph).at(0);
  CUDA_MEMCPY3D base{};
  cuGraphMemcpyNodeGetParams(first, &base);
  vary(base,
       {CHANGE(), CHANGE(p.dstXInBytes = 0), CHANGE(p.WidthInBytes = 8), CHANGE(p.dstArray = other),
        CHANGE(p.dstArray = plane), CHANGE(p.srcHost = pinned + 4),
        CHANGE(p.dstMemoryType = CU_MEMORYTYPE_DEVICE, p.dstDevice = d)},
       [&](auto& p) { SEE(cuGraphExecMemcpyNodeSetParams(x, first, &p, ctx)); });
}

// Which calls wait for a busy stream, and which ones a capture forbids.
CASE(array_calls_beside_streams) {
  set_up();
  static CUarray array, spare;
  static CUmipmappedArray mipmap;
  static CUtexObject texture;
  static CUsurfObject surface;
  static CUDA_RESOURCE_DESC resource;
  static const CUDA_TEXTURE_DESC sampler{};
  static const CUDA_ARRAY3D_DESCRIPTOR p3{8, 8, 0, F32, 1};
  const auto prepare = [] {
    array = new_array(8, 0, 0, SURFACE);
    spare = new_array(8);
    mipmap = new_mipmap(2, 8);
    resource = resource_of(array);
    texture = new_texture(resource);
    cuSurfObjectCreate(&surface, &resource);
  };
  const std::vector<Change<CUresult>> calls = {
      CHANGE(p = cuArray3DCreate(&spare, &p3)),
      CHANGE(p = cuArrayDestroy(spare)),
      CHANGE(p = cuMipmappedArrayCreate(&mipmap, &p3, 2)),
      CHANGE(p = cuMipmappedArrayGetLevel(&spare, mipmap, 1)),
      CHANGE(p = cuMipmappedArrayDestroy(mipmap)),
      CHANGE(p = cuTexObjectCreate(&texture, &resource, &sampler, nullptr)),
      CHANGE(p = cuTexObjectDestroy(texture)),
      CHANGE(p = cuSurfObjectCreate(&surface, &resource)),
      CHANGE(p = cuSurfObjectDestroy(surface)),
      CHANGE(p = cuMemcpyHtoA(array, 0, pageable, 8)),
      CHANGE(p = cuMemcpyHtoA(array, 0, pinned, 8)),
      CHANGE(p = cuMemcpyAtoH(pinned, array, 0, 8)),
      CHANGE(p = cuMemcpyDtoA(array, 0, d, 8)),
      CHANGE(p = cuMemcpyAtoD(d, array, 0, 8)),
      CHANGE(p = cuMemcpyAtoA(spare, 0, array, 0, 8)),
      CHANGE(p = cuMemcpyHtoAAsync(array, 0, pageable, 8, s)),
      CHANGE(p = cuMemcpyAtoHAsync(pageable, array, 0, 8, s))};
  for (const auto& call : calls) {
    CUresult result{};
    const Label label(call.text + std::strlen("p = "));
    for (CUstream busy : {s, nb}) {
      prepare();
      {
        const Hold hold(busy, 150);
        call.apply(result);
        say(busy == s ? "blocking" : "non-blocking", hold.expired() ? "waits" : "returns");
      }
      cuCtxSynchronize();
    }
    prepare();
    cuStreamBeginCapture(nb, GLOBAL);
    call.apply(result);
    say("in a capture", show(result) + " " + status(nb));
    end_capture(nb);
  }
}

}  // namespace conformance::arrays
