// Arrays, textures and surfaces through the runtime.
#include <array>

#include "runtime_cases/fixture.hpp"

namespace conformance::runtime_arrays {

constexpr cudaChannelFormatDesc one_float{32, 0, 0, 0, cudaChannelFormatKindFloat};
constexpr cudaChannelFormatDesc one_byte{8, 0, 0, 0, cudaChannelFormatKindUnsigned};

template <class... Values>
static std::string all_of(const Values&... values) {
  std::string text;
  ((text += (text.empty() ? "" : " ") + show(values)), ...);
  return text;
}

static cudaArray_t make(cudaExtent extent, unsigned flags = 0,
                        const cudaChannelFormatDesc& format = one_float) {
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &format, extent, flags);
  return array;
}

static std::string info(cudaArray_t array) {
  cudaChannelFormatDesc p{};
  cudaExtent size{};
  unsigned flags = 0;
  if (const cudaError_t result = cudaArrayGetInfo(&p, &size, &flags, array)) return show(result);
  return all_of(p.x, p.y, p.z, p.w, p.f, size.width, size.height, size.depth, flags);
}

static std::string info_of_new(const cudaChannelFormatDesc& format) {
  cudaArray_t array = nullptr;
  const cudaError_t result = cudaMallocArray(&array, &format, 4, 4);
  return result != cudaSuccess ? show(result) : info(array);
}

CASE(runtime_array_creation) {
  set_up_runtime();
  using Bits = std::array<int, 4>;
  EACH(int, kind, 0, 1, 2, 3, 5, 7, 9, 11, 16, 99) {
    for (const auto& [r, g, b, a] :
         {Bits{}, Bits{8}, Bits{16}, Bits{32}, Bits{64}, Bits{16, 16}, Bits{8, 16}, Bits{8, 0, 8},
          Bits{8, 8, 8}, Bits{8, 8, 8, 8}, Bits{16, 16, 16, 16}, Bits{32, 32, 32, 32}}) {
      const Label label(all_of(r, g, b, a));
      SEE(info_of_new({r, g, b, a, raw{kind}}));
    }
  }
  EACH(unsigned, flags, 0, 1, 2, 4, 5, 8, 0x200) {
    for (const cudaExtent size : {cudaExtent{0, 0, 0}, cudaExtent{4, 0, 0}, cudaExtent{4, 4, 0},
                                  cudaExtent{4, 0, 6}, cudaExtent{4, 4, 6}, cudaExtent{4, 2, 6}}) {
      const Label label(all_of(size.width, size.height, size.depth));
      if (size.depth == 0) SEE(cudaMallocArray(made, &one_float, size.width, size.height, flags));
      SEE(cudaMalloc3DArray(made, &one_float, size, flags));
      SEE(cudaMallocMipmappedArray(made, &one_float, size, 2, flags));
    }
  }
  SEE(cudaMallocArray(nullptr, &one_float, 4));
  SEE(cudaMallocArray(made, nullptr, 4));
  SEE(cudaMallocArray(made, &one_float, 1 << 20));
  SEE(cudaMalloc3DArray(nullptr, &one_float, {4}));
  SEE(cudaMalloc3DArray(made, nullptr, {4}));
  SEE(cudaMallocMipmappedArray(nullptr, &one_float, {4}, 1));
  SEE(cudaMallocMipmappedArray(made, nullptr, {4}, 1));
  SEE(cudaMallocMipmappedArray(made, &one_float, {4}, 0));
  cudaArray_t array = make({4, 0, 3}, cudaArrayLayered);
  cudaChannelFormatDesc format{};
  SEE(info(array));
  SEE(info(nullptr));
  SEE(cudaArrayGetInfo(nullptr, nullptr, nullptr, array));
  SEE(cudaGetChannelDesc(&format, array));
  SEE(all_of(format.x, format.y, format.f));
  SEE(cudaGetChannelDesc(nullptr, array));
  SEE(cudaGetChannelDesc(&format, nullptr));
  SEE(cudaFreeArray(array));
  SEE(cudaFreeArray(nullptr));
  cudaMipmappedArray_t mipmap = nullptr;
  cudaMallocMipmappedArray(&mipmap, &one_float, {8, 4}, 9);
  SEE(cudaGetMipmappedArrayLevel(&array, mipmap, 3));
  SEE(info(array));
  SEE(cudaGetMipmappedArrayLevel(made, mipmap, 4));
  SEE(cudaGetMipmappedArrayLevel(made, nullptr, 0));
  SEE(cudaGetMipmappedArrayLevel(nullptr, mipmap, 0));
  SEE(cudaFreeMipmappedArray(mipmap));
  SEE(cudaFreeMipmappedArray(nullptr));
  SEE(cudaDeviceGetTexture1DLinearMaxWidth(out, &one_float, 0));
  SEE(cudaDeviceGetTexture1DLinearMaxWidth(out, nullptr, 0));
  SEE(cudaDeviceGetTexture1DLinearMaxWidth(out, &one_float, 99));
}

struct Copy {
  cudaArray_t array;
  size_t x = 0, y = 0, pitch = 64, width = 16, height = 2, count = 16;
  cudaMemcpyKind to = D2D, from = D2D;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
CASE(runtime_array_copies) {
  set_up_runtime();
  static cudaArray_t plane = make({8, 4}), row = make({8}), box = make({8, 4, 3}),
                     spare = make({64, 8});
  vary(Copy{plane},
       {CHANGE(),
        CHANGE(p.array = nullptr),
        CHANGE(p.array = row),
        CHANGE(p.array = row, p.height = 1),
        CHANGE(p.array = box),
        CHANGE(p.x = 16),
        CHANGE(p.x = 20),
        CHANGE(p.x = 32),
        CHANGE(p.x = 2),
        CHANGE(p.y = 3),
        CHANGE(p.y = 4),
        CHANGE(p.width = p.count = 15),
        CHANGE(p.width = p.count = 0),
        CHANGE(p.width = p.count = 0, p.array = nullptr),
        CHANGE(p.height = 0, p.count = 128),
        CHANGE(p.pitch = 8, p.count = 132),
        CHANGE(p.pitch = 8, p.height = 1),
        CHANGE(p.pitch = 0, p.count = 72),
        CHANGE(p.to = p.from = ANY),
        CHANGE(p.to = p.from = H2H),
        CHANGE(p.to = D2H, p.from = H2D),
        CHANGE(p.to = H2D, p.from = D2H)},
       [](const Copy& p) {
         char* memory = p.to == H2D ? pinned : a;
         SEE(cudaMemcpy2DToArray(p.array, p.x, p.y, memory, p.pitch, p.width, p.height, p.to));
         SEE(cudaMemcpy2DFromArrayAsync(memory, p.pitch, p.array, p.x, p.y, p.width, p.height,
                                        p.from, s));
         SEE(cudaMemcpy2DArrayToArray(spare, 0, 0, p.array, p.x, p.y, p.width, p.height, p.to));
         SEE(cudaMemcpyToArrayAsync(p.array, p.x, p.y, memory, p.count, p.to, s));
         SEE(cudaMemcpyFromArray(memory, p.array, p.x, p.y, p.count, p.from));
         SEE(cudaMemcpyArrayToArray(spare, 0, 0, p.array, p.x, p.y, p.count, p.to));
       });
  for (int i = 0; i < 128; ++i) pageable[i] = static_cast<char>(i);
  cudaMemcpyToArray(plane, 0, 0, pageable, 128, H2D);
  SEE(cudaMemcpyToArray(plane, 24, 0, pageable + 64, 48, H2D));
  SEE(cudaMemcpyArrayToArray(spare, 240, 1, plane, 16, 0, 64));
  SEE(cudaMemcpyFromArrayAsync(b, spare, 240, 1, 64, D2D, s));
  SEE(bytes(at(b), 64));
  SEE(cudaMemcpy2DToArrayAsync(plane, 4, 1, pageable, 16, 8, 2, H2D, s));
  SEE(cudaMemcpy2DFromArray(b, 12, plane, 0, 1, 12, 2, D2D));
  SEE(bytes(at(b), 24));
}
#pragma GCC diagnostic pop

CASE(runtime_array_boxes) {
  set_up_runtime();
  static cudaArray_t box = make({8, 4, 3}), twin = make({8, 4, 3}),
                     of_bytes = make({32, 4, 3}, 0, one_byte), plane = make({8, 4});
  NAME(box);
  NAME(twin);
  const cudaMemcpy3DParms base{.srcPtr = {b, 64, 16, 4},
                               .dstArray = box,
                               .dstPos = {1, 1, 1},
                               .extent = {7, 2, 2},
                               .kind = D2D};
  vary(base,
       {CHANGE(),
        CHANGE(p.dstPos.x = 2),
        CHANGE(p.srcPos.x = 1),
        CHANGE(p.srcPos.x = 37),
        CHANGE(p.srcPtr.pitch = 27),
        CHANGE(p.srcPtr.pitch = 6),
        CHANGE(p.srcPtr.ysize = 1),
        CHANGE(p.dstPtr = p.srcPtr),
        CHANGE(p.dstArray = nullptr),
        CHANGE(p.srcArray = twin),
        CHANGE(p.srcArray = twin, p.srcPtr = {}, p.srcPos.x = 1),
        CHANGE(p.srcArray = of_bytes, p.srcPtr = {}),
        CHANGE(p.srcArray = twin, p.srcPtr = {}, p.kind = H2D),
        CHANGE(p.srcArray = twin, p.srcPtr = {}, p.kind = ANY),
        CHANGE(p.kind = ANY),
        CHANGE(p.kind = D2H),
        CHANGE(p.kind = H2H),
        CHANGE(p.kind = H2D, p.srcPtr.ptr = pinned),
        CHANGE(p.dstArray = plane, p.dstPos.z = 0, p.extent.depth = 1),
        CHANGE(p.dstArray = plane, p.dstPos.z = 0, p.extent.depth = 0)},
       [](cudaMemcpy3DParms& p) {
         SEE(cudaMemcpy3D(&p));
         cudaGraphNode_t node = nullptr;
         SEE(cudaGraphAddMemcpyNode(&node, g, nullptr, 0, &p));
         if (!node) return;
         cudaGraphMemcpyNodeGetParams(node, &p);
         SEE(all_of(p.srcArray, p.dstArray) + " " + describe(p));
       });
  const cudaMemcpy3DPeerParms peer{.srcArray = twin, .dstArray = box, .extent = {8, 4, 3}};
  SEE(cudaMemcpy3DPeer(&peer));
}

struct Texture {
  cudaResourceDesc resource{};
  cudaTextureDesc sampler{};
};

static void try_texture(const Texture& p) {
  cudaTextureObject_t texture = 0;
  SEE(cudaCreateTextureObject(&texture, &p.resource, &p.sampler, nullptr));
  if (texture == 0) return;
  Texture got;
  const cudaTextureDesc& q = got.sampler;
  const auto& memory = got.resource.res.pitch2D;
  cudaGetTextureObjectResourceDesc(&got.resource, texture);
  cudaGetTextureObjectTextureDesc(&got.sampler, texture);
  say("it has", all_of(got.resource.resType, memory.desc.x, memory.desc.f, memory.width,
                       memory.height, memory.pitchInBytes, q.addressMode[0], q.filterMode,
                       q.readMode, q.sRGB, q.borderColor[1], q.normalizedCoords, q.maxAnisotropy,
                       q.mipmapFilterMode, q.mipmapLevelBias, q.maxMipmapLevelClamp,
                       q.disableTrilinearOptimization, q.seamlessCubemap));
  cudaDestroyTextureObject(texture);
}

CASE(runtime_textures) {
  set_up_runtime();
  for (const cudaChannelFormatDesc& format :
       {one_float, one_byte, cudaChannelFormatDesc{32, 0, 0, 0, raw{0}},
        cudaChannelFormatDesc{16, 0, 0, 0, raw{2}}, cudaChannelFormatDesc{8, 0, 0, 0, raw{5}}}) {
    for (const cudaResourceDesc& resource :
         {cudaResourceDesc{cudaResourceTypeArray, {.array = {make({8, 4}, 0, format)}}},
          cudaResourceDesc{cudaResourceTypeLinear, {.linear = {a, format, 64}}}}) {
      const Label label(all_of(format.x, format.f, resource.resType));
      vary(Texture{resource},
           {CHANGE(), CHANGE(p.sampler.filterMode = raw{1}), CHANGE(p.sampler.readMode = raw{1}),
            CHANGE(p.sampler.readMode = raw{1}, p.sampler.filterMode = raw{1}),
            CHANGE(p.sampler.mipmapFilterMode = raw{1}), CHANGE(p.sampler.readMode = raw{2})},
           try_texture);
    }
  }
  Texture q{{cudaResourceTypePitch2D, {.pitch2D = {a, one_float, 8, 4, 64}}}};
  vary(q,
       {CHANGE(p.sampler = {{raw{3}}, raw{1}, raw{0}, 5, {1, 2}, 7, 4, raw{1}, 1, 2, 3, 2, 2}),
        CHANGE(p.resource.resType = raw{4}), CHANGE(p.resource.flags = 1),
        CHANGE(p.resource.res.pitch2D.desc.x = 7), CHANGE(p.resource.res.pitch2D.devPtr = a + 4),
        CHANGE(p.resource.res.reserved.reserved[31] = 1),
        CHANGE(p.resource = {cudaResourceTypeArray}),
        CHANGE(p.resource = {cudaResourceTypeMipmappedArray})},
       try_texture);
  SEE(cudaCreateTextureObject(nullptr, &q.resource, &q.sampler, nullptr));
  SEE(cudaCreateTextureObject(made, nullptr, &q.sampler, nullptr));
  SEE(cudaCreateTextureObject(made, &q.resource, nullptr, nullptr));
  SEE(cudaCreateSurfaceObject(made, &q.resource));
  SEE(cudaCreateSurfaceObject(made, nullptr));
  q.resource = {cudaResourceTypeArray, {.array = {make({8, 4}, cudaArraySurfaceLoadStore)}}};
  cudaResourceViewDesc view{cudaResViewFormatUnsignedChar4, 8, 4};
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  SEE(cudaCreateTextureObject(&texture, &q.resource, &q.sampler, &view));
  view = {};
  SEE(cudaGetTextureObjectResourceViewDesc(&view, texture));
  SEE(all_of(view.format, view.width, view.height));
  SEE(cudaCreateSurfaceObject(&surface, &q.resource));
  SEE(cudaGetSurfaceObjectResourceDesc(&q.resource, surface));
  SEE(cudaGetSurfaceObjectResourceDesc(&q.resource, 0));
  SEE(cudaGetTextureObjectResourceDesc(nullptr, texture));
  SEE(cudaGetTextureObjectTextureDesc(nullptr, texture));
  SEE(cudaGetTextureObjectTextureDesc(&q.sampler, 0));
  SEE(cudaDestroyTextureObject(texture));
  SEE(cudaDestroySurfaceObject(surface));
  SEE(cudaDestroyTextureObject(0));
  SEE(cudaDestroySurfaceObject(0));
}

}  // namespace conformance::runtime_arrays
