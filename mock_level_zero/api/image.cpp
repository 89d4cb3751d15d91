// Images, their views, and samplers.
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/api/memory.hpp"

namespace gpumock::level_zero {
namespace {

constexpr size_t pitch_alignment = 64;

size_t pitch_for(size_t width, size_t element_size) {
  return core::round_up(width * element_size, pitch_alignment);
}

Result<> require_images() {
  REQUIRE(profile().has_images, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "the device has no images");
  return {};
}

Result<> refuse_unmodelled_extensions(const ze_image_desc_t& desc) {
  constexpr std::pair<ze_structure_type_t, const char*> unmodelled[] = {
      {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, "external memory"},
      {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, "external memory"},
      {ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC, "images with a custom pitch"}};
  for (const auto& [type, what] : unmodelled) {
    if (TRY(find_extension(desc.pNext, type)))
      return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, what);
  }
  const OneValue* bindless =
      TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC));
  if (bindless && bindless->value != 0)
    return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "bindless images");
  if (desc.miplevels > 1) return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "mipmaps");
  return {};
}

Result<Image::Shape> read_shape(const ze_image_desc_t* pointer) {
  const auto& desc = TRY(given(pointer, "desc"));
  TRY(require_at_most("desc->flags", desc.flags, 0x3));
  TRY(require_at_most("desc->type", desc.type, ZE_IMAGE_TYPE_BUFFER));
  TRY(require_images());
  TRY(refuse_unmodelled_extensions(desc));
  const auto* srgb =
      TRY(find_extension<ze_srgb_ext_desc_t>(desc.pNext, ZE_STRUCTURE_TYPE_SRGB_EXT_DESC));
  Image::Shape shape{desc.type, TRY(read_format(desc.format, srgb && srgb->sRGB != 0))};
  const ze_device_image_properties_t limits = image_limits();
  size_t axis = 0;
  const auto take = [&](const char* name, uint64_t size, uint64_t most) -> Result<> {
    REQUIRE(size >= 1 && size <= most, ZE_RESULT_ERROR_INVALID_SIZE,
            "desc->{} is {}, but must be from 1 to {}", name, size, most);
    shape.bounds[axis++] = size;
    return {};
  };
  const bool is_volume = desc.type == ZE_IMAGE_TYPE_3D;
  const uint64_t side =
      desc.type == ZE_IMAGE_TYPE_BUFFER ? limits.maxImageBufferSize : limits.maxImageDims2D;
  TRY(take("width", desc.width, side));
  if (is_volume || desc.type == ZE_IMAGE_TYPE_2D || desc.type == ZE_IMAGE_TYPE_2DARRAY)
    TRY(take("height", desc.height, side));
  if (is_volume) TRY(take("depth", desc.depth, limits.maxImageDims3D));
  if (desc.type == ZE_IMAGE_TYPE_1DARRAY || desc.type == ZE_IMAGE_TYPE_2DARRAY) {
    // Intel's driver takes no layers for one.
    TRY(take("arraylevels", std::max(desc.arraylevels, 1U), limits.maxImageArraySlices));
  }
  return shape;
}

// Has no owner unless the image is to lie in a buffer.
Result<core::Place> buffer_for(const Context& context, const Image::Shape& shape,
                               const void* next) {
  const auto* buffer =
      TRY(find_extension<Holding<void*>>(next, ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC));
  if (!buffer || !buffer->value) {
    REQUIRE_VALID(shape.type != ZE_IMAGE_TYPE_BUFFER,
                  "a buffer image needs ze_image_pitched_exp_desc_t");
    return core::Place{};
  }
  REQUIRE_VALID(shape.type == ZE_IMAGE_TYPE_BUFFER || shape.type == ZE_IMAGE_TYPE_2D,
                "only a buffer image or a 2D one can lie in a buffer");
  const size_t pitch = pitch_for(shape.bounds[0], shape.format.element_size);
  const size_t size = core::Place{.row_pitch = pitch}.span_of(shape.extent());
  return TRY(resolve_allocated(buffer->value, size, "the image's ptr", context, context))
      .pitched(pitch, pitch * shape.bounds[1]);
}

}  // namespace

Result<> image_get_properties(Device& /*device*/, const ze_image_desc_t* desc,
                              ze_image_properties_t* output) {
  TRY(given(desc, "desc"));
  const uint32_t filters = profile().has_images ? ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR : 0;
  return give_properties(output, {.samplerFilterFlags = filters}, "pImageProperties");
}

Result<> image_create(Context& context, ze_device_handle_t device_handle,
                      const ze_image_desc_t* desc, ze_image_handle_t* output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  auto& handle = TRY(given(output, "phImage"));
  Image::Shape shape = TRY(read_shape(desc));
  core::Place buffer = TRY(buffer_for(context, shape, desc->pNext));
  DeviceBytes bytes;
  if (!buffer.owner) TRY(bytes.take(device, shape.extent().bytes()));
  Image& image = create<Image>(context, std::move(shape), std::move(buffer));
  image.device_bytes.swap(bytes);
  handle = handle_of(image);
  return {};
}

Result<> image_view_create(Context& context, ze_device_handle_t device, const ze_image_desc_t* desc,
                           ze_image_handle_t image_handle, ze_image_handle_t* output) {
  TRY(lookup_device_of(context, device));
  Image& image = TRY(lookup<Image>(image_handle));
  auto& view = TRY(given(output, "phImageView"));
  Image::Shape shape = TRY(read_shape(desc));
  check_same_context(image, image.context(), context, context);
  const core::Extent own = shape.extent();
  const core::Extent whole = image.shape().extent();
  REQUIRE_VALID(own.width <= whole.width && own.height <= whole.height && own.depth <= whole.depth,
                "the view has {}x{}x{} bytes, but {} has {}x{}x{}", own.width, own.height,
                own.depth, image.describe(), whole.width, whole.height, whole.depth);
  view = handle_of(create<Image>(context, std::move(shape), image.place()));
  return {};
}

Result<> image_destroy(ze_image_handle_t handle) { return destroy<Image>(handle); }

Result<> image_get_alloc_properties(Context& /*context*/, ze_image_handle_t handle,
                                    ze_image_allocation_ext_properties_t* output) {
  return give_properties(output, {.id = TRY(lookup<Image>(handle)).identity().id});
}

Result<> image_get_memory_properties(Image& image, ze_image_memory_properties_exp_t* output) {
  const core::Place place = image.place();
  return give_properties(
      output, {.size = image.size(), .rowPitch = place.row_pitch, .slicePitch = place.slice_pitch});
}

Result<> mem_get_pitch_for_image(Context& context, ze_device_handle_t device, size_t width,
                                 size_t /*height*/, unsigned element_size, size_t* output) {
  TRY(lookup_device_of(context, device));
  REQUIRE(width <= image_limits().maxImageDims2D, ZE_RESULT_ERROR_INVALID_SIZE,
          "imageWidth is {}, but at most {}", width, image_limits().maxImageDims2D);
  return give(output, pitch_for(width, element_size));
}

// Every image is always resident, so only the arguments matter.
Result<> context_make_image_resident(Context& context, ze_device_handle_t device,
                                     ze_image_handle_t handle) {
  TRY(lookup_device_of(context, device));
  const Image& image = TRY(lookup<Image>(handle));
  check_same_context(image, image.context(), context, context);
  return {};
}

Result<> sampler_create(Context& context, ze_device_handle_t device,
                        const ze_sampler_desc_t* pointer, ze_sampler_handle_t* output) {
  namespace sampling = core::sampling;
  // By ze_sampler_address_mode_t.
  constexpr uint32_t addressings[] = {sampling::address_none, sampling::repeat,
                                      sampling::clamp_to_edge, sampling::clamp,
                                      sampling::mirrored_repeat};
  TRY(lookup_device_of(context, device));
  const auto& desc = TRY(given(pointer, "desc"));
  auto& sampler = TRY(given(output, "phSampler"));
  TRY(require_at_most("desc->addressMode", desc.addressMode, ZE_SAMPLER_ADDRESS_MODE_MIRROR));
  TRY(require_at_most("desc->filterMode", desc.filterMode, ZE_SAMPLER_FILTER_MODE_LINEAR));
  TRY(require_images());
  const uint32_t filter =
      desc.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? sampling::linear : sampling::nearest;
  sampler =
      handle_of(create<Sampler>(context, addressings[desc.addressMode] | filter |
                                             (desc.isNormalized != 0 ? sampling::normalized : 0)));
  return {};
}

Result<> sampler_destroy(ze_sampler_handle_t handle) { return destroy<Sampler>(handle); }

}  // namespace gpumock::level_zero
