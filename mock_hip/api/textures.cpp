// Texture and surface objects.
#include <bit>

#include "core/order/in_use.hpp"
#include "cuda_hip/channel_format.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/array.hpp"

namespace gpumock::hip {
namespace {

using cuda_hip::ResourceDescription;
using cuda_hip::SamplerDescription;
using cuda_hip::TextureHandle;
using cuda_hip::ViewDescription;

Result<> create_texture(hipTextureObject_t* output, const ResourceDescription& resource,
                        const SamplerDescription& sampler, const ViewDescription* view) {
  TRY(require_images());
  TRY(given(output, "pTexObject"));
  const auto most = [](int attribute) { return static_cast<size_t>(limit(attribute)); };
  const cuda_hip::TextureLimits limits{most(hipDeviceAttributeTextureAlignment),
                                       most(hipDeviceAttributeTexturePitchAlignment),
                                       most(hipDeviceAttributeMaxTexture1DLinear),
                                       most(hipDeviceAttributeMaxTexture1DLinear),
                                       most(hipDeviceAttributeMaxTexture2DWidth),
                                       most(hipDeviceAttributeMaxTexture2DHeight),
                                       most(hipDeviceAttributeMaxPitch)};
  if (number(resource.type) >= ResourceDescription::linear)
    TRY(cuda_hip::resolve(driver, {"devPtr", resource.handle, true}, {1}, /*for_graph=*/false));
  return give_handle(output,
                     TRY(TextureHandle::create_texture(texture_kind, array_kinds, limits, resource,
                                                       sampler, view, current_device())));
}

Result<core::PixelFormat> pixels_of(const ResourceDescription& resource) {
  const cuda_hip::ArrayStorage* storage = TRY(cuda_hip::array_named_by(array_kinds, resource));
  if (!storage) return resource.format.pixels();
  const auto* mipmapped = dynamic_cast<const cuda_hip::MipmappedArray*>(storage);
  return (mipmapped ? *mipmapped->levels()[0] : static_cast<const Array&>(*storage))
      .shape()
      .format.pixels();
}

Result<TextureHandle&> lookup_texture(hipTextureObject_t handle) {
  return static_cast<TextureHandle&>(
      TRY(core::lookup(handle, texture_kind, hipErrorInvalidValue, "textureObject")));
}

Result<> destroy_sampled(const void* handle, const core::Kind& kind) {
  if (!handle) return {};
  core::Object& object =
      TRY(core::lookup_for_release(handle, kind, hipErrorInvalidValue, "the object"));
  core::report_if_in_use(object, "destroyed");
  object.release();
  return {};
}

}  // namespace

Result<> tex_object_create(hipTextureObject_t* output, const HIP_RESOURCE_DESC* resource,
                           const HIP_TEXTURE_DESC* sampler,
                           const HIP_RESOURCE_VIEW_DESC* given_view) {
  const ViewDescription view =
      given_view ? TRY(given_as<ViewDescription>(given_view, "pResViewDesc")) : ViewDescription{};
  return create_texture(output, TRY(given_as<ResourceDescription>(resource, "pResDesc")),
                        TRY(given_as<SamplerDescription>(sampler, "pTexDesc")),
                        given_view ? &view : nullptr);
}

Result<> create_texture_object(hipTextureObject_t* output, const hipResourceDesc* given_resource,
                               const hipTextureDesc* sampler,
                               const hipResourceViewDesc* given_view) {
  const ResourceDescription resource =
      TRY(cuda_hip::driver_resource(TRY(given(given_resource, "pResDesc")), hipErrorInvalidValue));
  ViewDescription view;
  if (given_view) {
    const hipResourceViewDesc& p = TRY(given(given_view, "pResViewDesc"));
    view = {number(p.format),   p.width,           p.height,     p.depth,
            p.firstMipmapLevel, p.lastMipmapLevel, p.firstLayer, p.lastLayer};
  }
  return create_texture(
      output, resource,
      cuda_hip::driver_sampler(TRY(given(sampler, "pTexDesc")), TRY(pixels_of(resource))),
      given_view ? &view : nullptr);
}

Result<> destroy_texture_object(hipTextureObject_t handle) {
  return destroy_sampled(handle, texture_kind);
}

Result<> tex_object_get_resource_desc(HIP_RESOURCE_DESC* output, hipTextureObject_t handle) {
  return give(output, std::bit_cast<HIP_RESOURCE_DESC>(TRY(lookup_texture(handle)).resource));
}

Result<> tex_object_get_texture_desc(HIP_TEXTURE_DESC* output, hipTextureObject_t handle) {
  return give(output, std::bit_cast<HIP_TEXTURE_DESC>(TRY(lookup_texture(handle)).sampler));
}

Result<> tex_object_get_resource_view_desc(HIP_RESOURCE_VIEW_DESC* output,
                                           hipTextureObject_t handle) {
  return give(output, std::bit_cast<HIP_RESOURCE_VIEW_DESC>(TRY(lookup_texture(handle)).view));
}

Result<> get_texture_object_resource_desc(hipResourceDesc* output, hipTextureObject_t handle) {
  return give(output,
              cuda_hip::runtime_resource<hipResourceDesc>(TRY(lookup_texture(handle)).resource));
}

Result<> get_texture_object_texture_desc(hipTextureDesc* output, hipTextureObject_t handle) {
  const TextureHandle& texture = TRY(lookup_texture(handle));
  return give(output,
              cuda_hip::runtime_sampler<hipTextureDesc>(texture.sampler, texture.texture().format));
}

Result<> get_texture_object_resource_view_desc(hipResourceViewDesc* output,
                                               hipTextureObject_t handle) {
  const ViewDescription& p = TRY(lookup_texture(handle)).view;
  return give(output, {static_cast<hipResourceViewFormat>(p.format), p.width, p.height, p.depth,
                       p.first_level, p.last_level, p.first_layer, p.last_layer});
}

Result<> create_surface_object(hipSurfaceObject_t* output, const hipResourceDesc* given_resource) {
  TRY(require_images());
  TRY(given(output, "pSurfObject"));
  const ResourceDescription resource =
      TRY(cuda_hip::driver_resource(TRY(given(given_resource, "pResDesc")), hipErrorInvalidValue));
  return give_handle(output, TRY(TextureHandle::create_surface(surface_kind, array_kinds, resource,
                                                               current_device())));
}

Result<> destroy_surface_object(hipSurfaceObject_t handle) {
  return destroy_sampled(handle, surface_kind);
}

}  // namespace gpumock::hip
