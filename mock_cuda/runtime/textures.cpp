// Texture and surface objects.
#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/arrays.hpp"

namespace gpumock::cudart {
namespace {

using cuda_hip::ResourceDescription;
using cuda_hip::SamplerDescription;

Result<ResourceDescription> read_resource(const cudaResourceDesc* resource) {
  if (number(TRY(given(resource, "pResDesc")).resType) >= cudaResourceTypeLinear)
    TRY(require_modelled(resource->res.linear.desc));
  return cuda_hip::driver_resource(*resource, cudaErrorInvalidChannelDescriptor);
}

Result<core::PixelFormat> pixels_of(const ResourceDescription& resource) {
  if (resource.type >= ResourceDescription::linear) return resource.format.pixels();
  void* handle = const_cast<void*>(resource.handle);
  CUarray array = resource.type == ResourceDescription::array
                      ? static_cast<CUarray>(handle)
                      : TRY(ask(&Driver::cuMipmappedArrayGetLevel, handle, 0U));
  return TRY(shape_of(array)).format.pixels();
}

Result<> check_modes(const cudaTextureDesc& p, const core::PixelFormat& format) {
  const int mode = number(p.readMode);
  const bool normalizes = mode == cudaReadModeNormalizedFloat;
  const bool is_real = format.encoding == core::Encoding::real;
  REQUIRE(!format.holds_integers() || number(p.filterMode) != cudaFilterModeLinear ||
              (mode != cudaReadModeElementType && format.channel_size < 4),
          cudaErrorInvalidFilterSetting, "integers cannot be filtered unless they are normalised");
  REQUIRE(!normalizes || (!is_real && format.channel_size < 4), cudaErrorInvalidNormSetting,
          "only integers of 8 or 16 bits can be read as normalised floats");
  REQUIRE(normalizes || is_real || format.holds_integers(), cudaErrorInvalidNormSetting,
          "a normalised format must be read with cudaReadModeNormalizedFloat");
  return {};
}

Result<> give_resource(cudaResourceDesc* output, const CUDA_RESOURCE_DESC& resource) {
  return give(output, cuda_hip::runtime_resource<cudaResourceDesc>(
                          std::bit_cast<ResourceDescription>(resource)));
}

}  // namespace

Result<> create_texture_object(cudaTextureObject_t* output, const cudaResourceDesc* given_resource,
                               const cudaTextureDesc* given_sampler,
                               const cudaResourceViewDesc* view) {
  const ResourceDescription resource = TRY(read_resource(given_resource));
  const cudaTextureDesc& p =
      TRY(host_array(given_sampler, 1, cudaErrorInvalidResourceHandle, Role("pTexDesc")))[0];
  const core::PixelFormat format = TRY(pixels_of(resource));
  TRY(check_modes(p, format));
  SamplerDescription sampler = cuda_hip::driver_sampler(p, format);
  if (p.disableTrilinearOptimization != 0) sampler.flags |= SamplerDescription::exact_trilinear;
  if (p.seamlessCubemap != 0) sampler.flags |= SamplerDescription::seamless;
  return driver(&Driver::cuTexObjectCreate, output, &resource, &sampler, view);
}

Result<> get_texture_object_resource_desc(cudaResourceDesc* output, cudaTextureObject_t texture) {
  return give_resource(output, TRY(ask(&Driver::cuTexObjectGetResourceDesc, texture)));
}

Result<> get_texture_object_texture_desc(cudaTextureDesc* output, cudaTextureObject_t texture) {
  const auto resource =
      std::bit_cast<ResourceDescription>(TRY(ask(&Driver::cuTexObjectGetResourceDesc, texture)));
  const auto sampler =
      std::bit_cast<SamplerDescription>(TRY(ask(&Driver::cuTexObjectGetTextureDesc, texture)));
  auto& p = TRY(host_array(output, 1, cudaErrorInvalidResourceHandle, Role("pTexDesc")))[0];
  p = cuda_hip::runtime_sampler<cudaTextureDesc>(sampler, TRY(pixels_of(resource)));
  p.disableTrilinearOptimization =
      (sampler.flags & SamplerDescription::exact_trilinear) != 0 ? 1 : 0;
  p.seamlessCubemap = (sampler.flags & SamplerDescription::seamless) != 0 ? 1 : 0;
  return {};
}

Result<> create_surface_object(cudaSurfaceObject_t* output,
                               const cudaResourceDesc* given_resource) {
  const ResourceDescription resource = TRY(read_resource(given_resource));
  return driver(&Driver::cuSurfObjectCreate, output, &resource);
}

Result<> get_surface_object_resource_desc(cudaResourceDesc* output, cudaSurfaceObject_t surface) {
  return give_resource(output, TRY(ask(&Driver::cuSurfObjectGetResourceDesc, surface)));
}

}  // namespace gpumock::cudart
