// Texture and surface objects.
#include "support/array_tools.hpp"

namespace conformance::texture_objects {

struct Texture {
  CUDA_RESOURCE_DESC resource{};
  CUDA_TEXTURE_DESC sampler{};
  CUDA_RESOURCE_VIEW_DESC view{};
  bool has_view = false;
};

static std::string describe(const CUDA_RESOURCE_DESC& p) {
  const auto& memory = p.res.pitch2D;
  return listed(p.resType, memory.devPtr, memory.format, memory.numChannels, memory.width,
                memory.height, memory.pitchInBytes, p.flags);
}

static void try_texture(const Texture& p) {
  CUtexObject texture = 0;
  SEE(cuTexObjectCreate(&texture, &p.resource, &p.sampler, p.has_view ? &p.view : nullptr));
  if (texture == 0) return;
  Texture got;
  const auto& [modes, filter, flags, anisotropy, mipmap_filter, bias, least, most, border,
               reserved] = got.sampler;
  cuTexObjectGetResourceDesc(&got.resource, texture);
  cuTexObjectGetTextureDesc(&got.sampler, texture);
  const CUresult has_view = cuTexObjectGetResourceViewDesc(&got.view, texture);
  say("it has", describe(got.resource) + "; " +
                    listed(modes[0], modes[1], modes[2], filter, flags, anisotropy, mipmap_filter,
                           bias, least, most, border[0]) +
                    "; " +
                    listed(has_view, got.view.format, got.view.width, got.view.height,
                           got.view.depth, got.view.firstMipmapLevel, got.view.lastMipmapLevel,
                           got.view.firstLayer, got.view.lastLayer));
  cuTexObjectDestroy(texture);
}

static std::vector<Change<Texture>> sampler_changes() {
  return {CHANGE(),
          CHANGE(p.sampler.addressMode[0] = raw{1}, p.sampler.addressMode[1] = raw{2}),
          CHANGE(p.sampler.addressMode[0] = raw{3}, p.sampler.borderColor[0] = 2.5F),
          CHANGE(p.sampler.addressMode[0] = raw{4}),
          CHANGE(p.sampler.addressMode[2] = raw{4}),
          CHANGE(p.sampler.filterMode = raw{1}),
          CHANGE(p.sampler.filterMode = raw{2}),
          CHANGE(p.sampler.mipmapFilterMode = raw{1}),
          CHANGE(p.sampler.mipmapFilterMode = raw{2}),
          CHANGE(p.sampler.flags = 1),
          CHANGE(p.sampler.flags = 2),
          CHANGE(p.sampler.flags = 4),
          CHANGE(p.sampler.flags = 0x10),
          CHANGE(p.sampler.flags = 0x20),
          CHANGE(p.sampler.flags = 0x40),
          CHANGE(p.sampler.flags = 0x80),
          CHANGE(p.sampler.maxAnisotropy = 3),
          CHANGE(p.sampler.maxAnisotropy = 100),
          CHANGE(p.sampler.mipmapLevelBias = 100.3F),
          CHANGE(p.sampler.minMipmapLevelClamp = 2.3F, p.sampler.maxMipmapLevelClamp = -1),
          CHANGE(p.sampler.reserved[0] = 1),
          CHANGE(p.resource.flags = 1),
          CHANGE(p.resource.res.reserved.reserved[31] = 1),
          CHANGE(p.resource.res.linear.devPtr = 0),
          CHANGE(p.has_view = true)};
}

CASE(textures_of_arrays) {
  set_up();
  CUarray array = new_array(8, 4);
  NAME(array);
  vary(Texture{resource_of(array)}, sampler_changes(), try_texture);
  vary(Texture{resource_of(array)},
       {CHANGE(p.resource.resType = raw{4}), CHANGE(p.resource.resType = raw{-1})}, try_texture);
  Texture mipmapped{{CU_RESOURCE_TYPE_MIPMAPPED_ARRAY}};
  CUmipmappedArray mipmap = mipmapped.resource.res.mipmap.hMipmappedArray = new_mipmap(3, 8, 4);
  NAME(mipmap);
  vary(mipmapped, sampler_changes(), try_texture);
  EACH(int, format, 1, 2, 3, 8, 10, 0x10, 0x20, 0xc0, 0xc9) {
    const auto resource = resource_of(new_array(4, 4, 0, 0, raw{format}));
    EACH(unsigned, flags, 0, 1, 0x10, 0x11) {
      CUDA_TEXTURE_DESC point{.flags = flags}, linear = point, between_levels = point;
      linear.filterMode = between_levels.mipmapFilterMode = CU_TR_FILTER_MODE_LINEAR;
      CUtexObject texture = 0;
      SEE(listed(cuTexObjectCreate(&texture, &resource, &point, nullptr),
                 cuTexObjectCreate(&texture, &resource, &linear, nullptr),
                 cuTexObjectCreate(&texture, &resource, &between_levels, nullptr)));
    }
  }
}

CASE(textures_of_memory) {
  set_up();
  static CUdeviceptr large = new_memory(1100 * MiB), managed = new_managed();
  NAME(large);
  NAME(managed);
  Texture linear{{CU_RESOURCE_TYPE_LINEAR, {.linear = {d, F32, 1, 64}}}};
  vary(linear, sampler_changes(), try_texture);
#define M p.resource.res.linear
  vary(linear,
       {CHANGE(M.devPtr += 4),
        CHANGE(M.devPtr += 16),
        CHANGE(M.devPtr += 32),
        CHANGE(M.devPtr += 256),
        CHANGE(M.devPtr += 512),
        CHANGE(M.devPtr = at(pinned)),
        CHANGE(M.devPtr = at(pageable)),
        CHANGE(M.devPtr = managed),
        CHANGE(M.sizeInBytes = 0),
        CHANGE(M.sizeInBytes = 3),
        CHANGE(M.sizeInBytes = 7),
        CHANGE(M.sizeInBytes = 4096),
        CHANGE(M.sizeInBytes = 4100),
        CHANGE(M.sizeInBytes = 64 * MiB),
        CHANGE(M.devPtr = large, M.sizeInBytes = 1024 * MiB),
        CHANGE(M.devPtr = large, M.sizeInBytes = 1024 * MiB + 4),
        CHANGE(M.numChannels = 3),
        CHANGE(M.numChannels = 0),
        CHANGE(M.format = raw{0}),
        CHANGE(M.format = raw{0xc0}),
        CHANGE(M.format = raw{0xc2}),
        CHANGE(M.format = raw{0xc2}, M.numChannels = 4),
        CHANGE(M.format = U32, p.sampler.filterMode = raw{1})},
       try_texture);
#undef M
  Texture pitched{{CU_RESOURCE_TYPE_PITCH2D, {.pitch2D = {d, F32, 1, 8, 4, 64}}}};
  vary(pitched, sampler_changes(), try_texture);
#define M p.resource.res.pitch2D
  vary(pitched,
       {CHANGE(M.devPtr += 32),
        CHANGE(M.devPtr += 256),
        CHANGE(M.devPtr += 512),
        CHANGE(M.devPtr = at(pinned)),
        CHANGE(M.devPtr = at(pageable)),
        CHANGE(M.width = 0),
        CHANGE(M.width = 16),
        CHANGE(M.width = 17),
        CHANGE(M.height = 64),
        CHANGE(M.height = 65),
        CHANGE(M.pitchInBytes = 0),
        CHANGE(M.pitchInBytes = 32),
        CHANGE(M.pitchInBytes = 48),
        CHANGE(M.numChannels = 3),
        CHANGE(M.devPtr = large, M.height = 65000),
        CHANGE(M.devPtr = large, M.height = 65001),
        CHANGE(M.devPtr = large, M.height = 65537),
        CHANGE(M.devPtr = large, M.pitchInBytes = 2 * MiB - 32),
        CHANGE(M.devPtr = large, M.pitchInBytes = 2 * MiB),
        CHANGE(M.devPtr = large, M.pitchInBytes = MiB, M.width = 131072),
        CHANGE(M.devPtr = large, M.pitchInBytes = MiB, M.width = 131073),
        CHANGE(M.format = U32, p.sampler.filterMode = raw{1})},
       try_texture);
#undef M
  EACH(int, format, 0, 1, 0x10, 0x20, 0xc2) {
    EACH(unsigned, channels, 0, 1, 3, 4) {
      SEE(cuDeviceGetTexture1DLinearMaxWidth(out, raw{format}, channels, 0));
    }
  }
  SEE(cuDeviceGetTexture1DLinearMaxWidth(nullptr, F32, 1, 0));
  SEE(cuDeviceGetTexture1DLinearMaxWidth(out, F32, 1, 99));
}

CASE(texture_views) {
  set_up();
  Texture base{{CU_RESOURCE_TYPE_MIPMAPPED_ARRAY}, {}, {raw{0x16}, 8, 4, 3, 0, 2, 0, 2}, true};
  CUmipmappedArray mipmap = new_mipmap(3, 8, 4, 3, LAYERED);
  base.resource.res.mipmap.hMipmappedArray = mipmap;
  NAME(mipmap);
  const std::vector<Change<Texture>> changes = {
      CHANGE(),
      CHANGE(p.view.format = raw{0}),
      CHANGE(p.view.format = raw{1}),
      CHANGE(p.view.format = raw{3}),
      CHANGE(p.view.format = raw{0x0d}),
      CHANGE(p.view.format = raw{0x0d}, p.sampler.filterMode = raw{1}),
      CHANGE(p.view.format = raw{0x14}),
      CHANGE(p.view.format = raw{0x17}),
      CHANGE(p.view.format = raw{0x23}),
      CHANGE(p.view.width = 4),
      CHANGE(p.view.height = 0),
      CHANGE(p.view.depth = 1),
      CHANGE(p.view.firstMipmapLevel = 1),
      CHANGE(p.view.firstMipmapLevel = 3),
      CHANGE(p.view.lastMipmapLevel = 3),
      CHANGE(p.view.firstMipmapLevel = 2, p.view.lastMipmapLevel = 1),
      CHANGE(p.view.firstLayer = 1),
      CHANGE(p.view.lastLayer = 3),
      CHANGE(p.view.firstLayer = 2, p.view.lastLayer = 1),
      CHANGE(p.view.reserved[0] = 1)};
  vary(base, changes, try_texture);
  CUarray array = new_array(8, 4);
  NAME(array);
  vary(Texture{resource_of(array), {}, {raw{0x16}, 8, 4}, true}, changes, try_texture);
}

CASE(texture_and_surface_handles) {
  set_up();
  static CUarray array = new_array(8, 4, 0, SURFACE), plain = new_array(8, 4);
  NAME(array);
  NAME(plain);
  Texture q{resource_of(array)};
  SEE(cuTexObjectCreate(nullptr, &q.resource, &q.sampler, nullptr));
  SEE(cuTexObjectCreate(made, nullptr, &q.sampler, nullptr));
  SEE(cuTexObjectCreate(made, &q.resource, nullptr, nullptr));
  SEE(cuSurfObjectCreate(made, nullptr));
  vary(q.resource,
       {CHANGE(), CHANGE(p.res.array.hArray = plain), CHANGE(p.res.array.hArray = nullptr),
        CHANGE(p.flags = 1), CHANGE(p.res.reserved.reserved[31] = 1),
        CHANGE(p.resType = raw{1}, p.res.mipmap.hMipmappedArray = new_mipmap(2, 8, 8, 0, SURFACE)),
        CHANGE(p.resType = raw{2}, p.res.linear = {d, F32, 1, 64}),
        CHANGE(p.resType = raw{3}, p.res.pitch2D = {d, F32, 1, 8, 4, 64})},
       [](auto& p) { SEE(cuSurfObjectCreate(made, &p)); });
  const CUtexObject texture = new_texture(q.resource);
  CUsurfObject surface = 0;
  cuSurfObjectCreate(&surface, &q.resource);
  SEE(cuSurfObjectGetResourceDesc(&q.resource, surface));
  SEE(describe(q.resource));
  SEE(cuSurfObjectGetResourceDesc(nullptr, surface));
  SEE(cuTexObjectGetResourceDesc(nullptr, texture));
  SEE(cuTexObjectGetTextureDesc(nullptr, texture));
  SEE(cuTexObjectGetResourceViewDesc(nullptr, texture));
  EACH(int, handle, 0, 5000) {
    SEE(cuTexObjectGetResourceDesc(&q.resource, handle));
    SEE(cuTexObjectGetTextureDesc(&q.sampler, handle));
    SEE(cuTexObjectGetResourceViewDesc(&q.view, handle));
    SEE(cuSurfObjectGetResourceDesc(&q.resource, handle));
    SEE(cuTexObjectDestroy(handle));
    SEE(cuSurfObjectDestroy(handle));
  }
  SEE(cuArrayDestroy(array));
  SEE(cuTexObjectDestroy(texture));
  SEE(cuSurfObjectDestroy(surface));
  SEE(cuTexObjectDestroy(texture));
  SEE(cuSurfObjectDestroy(surface));
  q = {resource_of(plain)};
  const CUtexObject last = new_texture(q.resource);
  cuCtxSetCurrent(nullptr);
  SEE(cuTexObjectCreate(made, &q.resource, &q.sampler, nullptr));
  SEE(cuTexObjectGetTextureDesc(&q.sampler, last));
  SEE(cuTexObjectDestroy(last));
  new_context();
  SEE(cuTexObjectCreate(made, &q.resource, &q.sampler, nullptr));
}

}  // namespace conformance::texture_objects
