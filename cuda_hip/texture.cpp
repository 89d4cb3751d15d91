#include "cuda_hip/texture.hpp"

#include <bit>

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

template <typename T, std::size_t Size>
bool are_zeros(const T (&reserved)[Size]) {
  return std::ranges::count(reserved, 0) == Size;
}

Result<Texture> texture_of_memory(const TextureLimits& limits, const ResourceDescription& p) {
  const PixelFormat format = TRY(p.format.pixels());
  const auto address = reinterpret_cast<std::uintptr_t>(p.handle);
  REQUIRE_VALID(address != 0, "devPtr is null");
  REQUIRE_VALID(address % limits.alignment == 0, "devPtr is {}, which is no multiple of {}",
                p.handle, limits.alignment);
  if (p.type == ResourceDescription::linear) {
    const std::size_t width = p.width / format.size();
    REQUIRE_VALID(format.holds_integers() || format.encoding == Encoding::real,
                  "linear memory cannot have format {:#x}", p.format.number);
    REQUIRE_VALID(width <= limits.linear_width_for(format),
                  "the memory has {} elements, but a texture may have only {}", width,
                  limits.linear_width_for(format));
    return Texture{
        TextureShape::buffer, format, {{address, {static_cast<std::uint32_t>(width), 1, 1}}}};
  }
  REQUIRE_VALID(p.pitch % limits.pitch_alignment == 0 && p.pitch <= limits.pitch,
                "the pitch is {}, but must be a multiple of {} up to {}", p.pitch,
                limits.pitch_alignment, limits.pitch);
  REQUIRE_VALID(p.width <= limits.pitched_width && p.height <= limits.pitched_height,
                "the size is {} x {}, but may be at most {} x {}", p.width, p.height,
                limits.pitched_width, limits.pitched_height);
  const auto along = [](std::size_t size) { return std::max<std::uint32_t>(size, 1); };
  return Texture{
      TextureShape::plane, format, {{address, {along(p.width), along(p.height), 1}, p.pitch}}};
}

Result<PixelFormat> format_of_view(int view) {
  // In the order of the views, each of which comes with 1, 2 and 4 channels.
  constexpr int formats[] = {1, 8, 2, 9, 3, 10, 0x10, 0x20};
  constexpr int last_plain = 3 * std::size(formats);
  constexpr int last_compressed = 0x22;
  TRY(require_between("the view's format", view, 1, last_compressed));
  if (view > last_plain) return unsupported(codes::not_supported, "block-compressed views");
  return ElementFormat{formats[(view - 1) / 3], 1U << (view - 1) % 3}.pixels();
}

Result<> apply_view(const ViewDescription& view, const ArrayShape& shape, bool is_mipmapped,
                    Texture& texture) {
  REQUIRE_VALID(are_zeros(view.reserved), "the view's reserved members must be 0");
  texture.format = TRY(format_of_view(view.format));
  REQUIRE_VALID(texture.format.size() == shape.element_size(),
                "the view's elements have {} bytes, and the array's {}", texture.format.size(),
                shape.element_size());
  REQUIRE_VALID(
      view.width == shape.width && view.height == shape.height && view.depth == shape.depth,
      "the view is {} x {} x {}, and the array {} x {} x {}", view.width, view.height, view.depth,
      shape.width, shape.height, shape.depth);
  std::vector<Texture::Level>& levels = texture.levels;
  REQUIRE_VALID(view.first_level <= view.last_level && view.first_level < levels.size() &&
                    (is_mipmapped || view.last_level == 0),
                "the view has levels {} to {}, but the array has {}", view.first_level,
                view.last_level, levels.size());
  levels.resize(std::min(levels.size(), std::size_t{view.last_level} + 1));
  levels.erase(levels.begin(), levels.begin() + view.first_level);
  const bool has_layers = shape.has(ArrayShape::layered);
  const std::size_t faces = shape.has(ArrayShape::cubemap) ? 6 : 1;
  const std::size_t layers = has_layers ? shape.depth / faces : 1;
  REQUIRE_VALID(view.first_layer <= view.last_layer && view.first_layer < layers &&
                    (has_layers || view.last_layer == 0),
                "the view has layers {} to {}, but the array has {}", view.first_layer,
                view.last_layer, layers);
  if (!has_layers) return {};
  for (Texture::Level& level : levels) {
    level.address += view.first_layer * faces * level.slice_pitch;
    level.size[2] = (std::min(layers, std::size_t{view.last_layer} + 1) - view.first_layer) * faces;
  }
  return {};
}

Result<Texture> texture_of_array(const ArrayStorage& storage, const ViewDescription* view) {
  const auto* mipmapped = dynamic_cast<const MipmappedArray*>(&storage);
  const Array& first = mipmapped ? *mipmapped->levels()[0] : static_cast<const Array&>(storage);
  const ArrayShape& shape = first.shape();
  Texture texture{shape.texture_shape(), TRY(shape.format.pixels()), {first.layout()}};
  for (std::size_t level = 1; mipmapped && level < mipmapped->levels().size(); ++level)
    texture.levels.push_back(mipmapped->levels()[level]->layout());
  if (view) TRY(apply_view(*view, shape, mipmapped != nullptr, texture));
  return texture;
}

// The mode of an axis that the texture lacks is put right, and not refused.
Result<> apply_sampler(SamplerDescription& p, Texture& texture) {
  const auto has = [&](unsigned flag) { return (p.flags & flag) != 0; };
  REQUIRE_VALID(are_zeros(p.reserved), "the reserved members of the description must be 0");
  REQUIRE_VALID(p.flags < SamplerDescription::seamless * (is_cube(texture.shape) ? 2 : 1),
                "the flags are {:#x}, which this texture cannot have", p.flags);
  TRY(require_between("filterMode", p.filter, 0, 1));
  TRY(require_between("mipmapFilterMode", p.level_filter, 0, 1));
  for (unsigned axis = 0; axis < 3; ++axis) {
    constexpr auto last = static_cast<int>(Texture::Addressing::border);
    int& mode = p.addressing[axis];
    if (axis < axes_of(texture.shape)) TRY(require_between("an addressMode", mode, 0, last));
    if (mode < 0 || mode > last) mode = static_cast<int>(Texture::Addressing::clamp);
    texture.addressing[axis] = static_cast<Texture::Addressing>(mode);
  }
  PixelFormat& format = texture.format;
  if (format.holds_integers() && format.channel_size < 4 &&
      !has(SamplerDescription::reads_integers)) {
    format.encoding = format.encoding == Encoding::signed_integer ? Encoding::signed_normal
                                                                  : Encoding::unsigned_normal;
  }
  format.is_srgb = has(SamplerDescription::srgb) && format.channel_size == 1 &&
                   format.encoding == Encoding::unsigned_normal;
  texture.has_normalized_coordinates = has(SamplerDescription::normalized_coordinates);
  texture.is_filtered = p.filter != 0;
  texture.is_filtered_between_levels = p.level_filter != 0;
  texture.is_seamless = has(SamplerDescription::seamless);
  texture.is_anisotropic = p.anisotropy > 1;
  texture.level_bias = p.level_bias;
  texture.least_level = p.least_level;
  texture.greatest_level = p.greatest_level;
  texture.border = std::bit_cast<Color>(p.border);
  return {};
}

}  // namespace

Result<ArrayStorage*> array_named_by(const ArrayKinds& kinds, const ResourceDescription& resource) {
  const int type = number(resource.type);
  TRY(require_between("resType", type, 0, ResourceDescription::pitched));
  REQUIRE_VALID(resource.flags == 0, "the resource's flags are {:#x}, but must be 0",
                resource.flags);
  if (type > ResourceDescription::mipmapped_array) return static_cast<ArrayStorage*>(nullptr);
  const Kind& kind = type == ResourceDescription::array ? kinds.array : kinds.mipmapped_array;
  return &static_cast<ArrayStorage&>(
      TRY(core::lookup(resource.handle, kind, codes::invalid_value, "the resource")));
}

TextureHandle::TextureHandle(const Kind& kind, Texture texture, const ResourceDescription& given,
                             Object& owner)
    : TextureObject(kind, std::move(texture)), resource{given.type, given.handle} {
  add_parent(owner);
  if (given.type < ResourceDescription::linear) return;
  resource.format = given.format;
  resource.width = given.width;
  if (given.type == ResourceDescription::linear) return;
  resource.height = given.height;
  resource.pitch = given.pitch;
}

Result<TextureHandle&> TextureHandle::create_texture(const Kind& kind, const ArrayKinds& arrays,
                                                     const TextureLimits& limits,
                                                     const ResourceDescription& resource,
                                                     const SamplerDescription& sampler,
                                                     const ViewDescription* view, Object& owner) {
  const ArrayStorage* array = TRY(array_named_by(arrays, resource));
  Texture texture =
      TRY(array ? texture_of_array(*array, view) : texture_of_memory(limits, resource));
  SamplerDescription applied = sampler;
  TRY(apply_sampler(applied, texture));
  auto& made = create<TextureHandle>(kind, std::move(texture), resource, owner);
  made.sampler = applied;
  if (array && view) made.view = *view;
  return made;
}

Result<TextureHandle&> TextureHandle::create_surface(const Kind& kind, const ArrayKinds& arrays,
                                                     const ResourceDescription& resource,
                                                     Object& owner) {
  REQUIRE_VALID(number(resource.type) == ResourceDescription::array,
                "resType is {}, but a surface needs an array", number(resource.type));
  const ArrayStorage* array = TRY(array_named_by(arrays, resource));
  return create<TextureHandle>(kind, TRY(texture_of_array(*array, nullptr)), resource, owner);
}

}  // namespace gpumock::cuda_hip
