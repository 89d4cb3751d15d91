// Texture and surface objects.
#include <bit>

#include "core/order/in_use.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/array.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::ResourceDescription;
using cuda_hip::TextureHandle;

cuda_hip::TextureLimits texture_limits() {
  const auto most = [](CUdevice_attribute attribute) {
    return static_cast<size_t>(limit(attribute));
  };
  // The attribute is for the widest elements, and narrower ones may be up to four times as many.
  const size_t widest = most(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
  return {most(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
          most(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT),
          widest * 16,
          widest * 4,
          most(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
          most(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT),
          most(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH)};
}

Result<Context&> begin_texture_change() {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  return context;
}

Result<ResourceDescription> read_resource(const CUDA_RESOURCE_DESC* given_resource,
                                          const Context& context) {
  const auto resource = TRY(given_as<ResourceDescription>(given_resource, "pResDesc"));
  const auto* array = TRY(cuda_hip::array_named_by(array_kinds, resource));
  const Context* home = array ? static_cast<Memory&>(array->memory()).context() : &context;
  if (home != &context && !context.state.peers.contains(home->state.id)) {
    return core::reject(Rule::wrong_context, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
                        fmt::format("{} belongs to {}, and peer access to that is not enabled",
                                    array->describe(), home->describe()),
                        {array});
  }
  return resource;
}

Result<TextureHandle&> lookup_texture(CUtexObject handle, const core::Kind& kind = texture_kind) {
  TRY(current_context());
  return static_cast<TextureHandle&>(
      TRY(core::lookup(as_host(handle), kind, CUDA_ERROR_INVALID_VALUE, "the object")));
}

// The driver takes any value, and tells of no mistake.
Result<> destroy_texture(CUtexObject handle, const core::Kind& kind) {
  TRY(begin_texture_change());
  if (handle == 0) return {};
  auto found = core::lookup_for_release(as_host(handle), kind, CUDA_SUCCESS, "the object");
  if (!found.ok()) return {};
  core::Object& texture = found.take();
  core::report_if_in_use(texture, "destroyed");
  texture.release();
  return {};
}

}  // namespace

Result<> tex_object_create(CUtexObject* output, const CUDA_RESOURCE_DESC* given_resource,
                           const CUDA_TEXTURE_DESC* given_sampler,
                           const CUDA_RESOURCE_VIEW_DESC* given_view) {
  Context& context = TRY(begin_texture_change());
  TRY(given(output, "pTexObject"));
  const auto resource = TRY(read_resource(given_resource, context));
  const auto sampler = TRY(given_as<cuda_hip::SamplerDescription>(given_sampler, "pTexDesc"));
  cuda_hip::ViewDescription view;
  if (given_view) view = TRY(given_as<cuda_hip::ViewDescription>(given_view, "pResViewDesc"));
  auto& texture =
      TRY(TextureHandle::create_texture(texture_kind, array_kinds, texture_limits(), resource,
                                        sampler, given_view ? &view : nullptr, context));
  // The driver uses it, but does not give it back.
  std::ranges::fill(texture.sampler.border, 0);
  return give(output, as_device(texture.address()));
}

Result<> tex_object_destroy(CUtexObject handle) { return destroy_texture(handle, texture_kind); }

Result<> tex_object_get_resource_desc(CUDA_RESOURCE_DESC* output, CUtexObject handle) {
  return give(output, std::bit_cast<CUDA_RESOURCE_DESC>(TRY(lookup_texture(handle)).resource));
}

Result<> tex_object_get_texture_desc(CUDA_TEXTURE_DESC* output, CUtexObject handle) {
  return give(output, std::bit_cast<CUDA_TEXTURE_DESC>(TRY(lookup_texture(handle)).sampler));
}

Result<> tex_object_get_resource_view_desc(CUDA_RESOURCE_VIEW_DESC* output, CUtexObject handle) {
  return give(output, std::bit_cast<CUDA_RESOURCE_VIEW_DESC>(TRY(lookup_texture(handle)).view));
}

Result<> surf_object_create(CUsurfObject* output, const CUDA_RESOURCE_DESC* given_resource) {
  Context& context = TRY(begin_texture_change());
  TRY(given(output, "pSurfObject"));
  const auto resource = TRY(read_resource(given_resource, context));
  const auto& surface =
      TRY(TextureHandle::create_surface(surface_kind, array_kinds, resource, context));
  return give(output, as_device(surface.address()));
}

Result<> surf_object_destroy(CUsurfObject handle) { return destroy_texture(handle, surface_kind); }

Result<> surf_object_get_resource_desc(CUDA_RESOURCE_DESC* output, CUsurfObject handle) {
  const TextureHandle& surface = TRY(lookup_texture(handle, surface_kind));
  return give(output, std::bit_cast<CUDA_RESOURCE_DESC>(surface.resource));
}

Result<> device_get_texture_1d_linear_max_width(size_t* width, CUarray_format format,
                                                unsigned channels, CUdevice ordinal) {
  TRY(lookup_device(ordinal));
  const core::PixelFormat pixels =
      TRY((cuda_hip::ElementFormat{number(format), channels}.pixels()));
  return give(width, texture_limits().linear_width_for(pixels));
}

}  // namespace gpumock::cuda
