#include "cuda_hip/array.hpp"

#include <bit>

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

constexpr std::size_t cube_faces = 6;
constexpr int first_normalized_format = 0xc0;

// Block-compressed, planar and packed ones.
bool is_unmodelled_format(int number) {
  return number == 0x50 || (number >= 0x91 && number <= 0xaa && number != 0xa0) ||
         (number >= 0xb0 && number <= 0xb5);
}

std::size_t bytes_of(const ArrayShape& shape) {
  const Extent extent = shape.extent();
  return saturating_multiply(saturating_multiply(extent.width, extent.height), extent.depth);
}

Result<Memory&> allocate_for_array(const ArrayKinds& kinds, std::size_t size,
                                   const ArrayAllocator& allocate) {
  Memory& memory = TRY(allocate(kinds.memory, size));
  memory.make_driver_owned();
  return memory;
}

}  // namespace

Result<PixelFormat> ElementFormat::pixels() const {
  if (is_unmodelled_format(number))
    return unsupported(codes::not_supported, "block-compressed, packed and video formats");
  REQUIRE_VALID(channels == 1 || channels == 2 || channels == 4,
                "an element has {} channels, but must have 1, 2 or 4", channels);
  const auto of = [&](Encoding encoding, std::size_t size) {
    return PixelFormat{std::string_view("rgba", channels), encoding, size};
  };
  if (number >= 1 && number <= 3) return of(Encoding::unsigned_integer, 1U << (number - 1));
  if (number >= 8 && number <= 10) return of(Encoding::signed_integer, 1U << (number - 8));
  if (number == 0x10 || number == 0x20) return of(Encoding::real, number / 8);
  TRY(require_between("the format", number, first_normalized_format, first_normalized_format + 11));
  // They count through the channels, then the sizes, and then the signs.
  const int index = number - first_normalized_format;
  REQUIRE_VALID(channels == 1U << index % 3, "format {:#x} does not have {} channels", number,
                channels);
  return of(index < 6 ? Encoding::unsigned_normal : Encoding::signed_normal, index / 3 % 2 + 1);
}

Result<> ArrayShape::check() const {
  TRY(format.pixels());
  REQUIRE_VALID(flags <= (layered | for_surfaces | cubemap | for_gathers), "the flags are {:#x}",
                flags);
  const char* rule = nullptr;
  if (width == 0) {
    rule = "an array needs a width";
  } else if (has(for_gathers) && texture_shape() != TextureShape::plane) {
    rule = "only a 2D array can be for gathers";
  } else if (has(cubemap) && (width != height || depth == 0 || depth % cube_faces != 0 ||
                              (depth != cube_faces && !has(layered)))) {
    rule = "a cubemap has six square faces for each layer";
  } else if (has(layered) ? depth == 0 : height == 0 && depth != 0) {
    rule = has(layered) ? "a layered array needs layers" : "a 3D array needs a height";
  }
  REQUIRE_VALID(!rule, "the size is {} x {} x {}, but {}", width, height, depth, rule);
  return {};
}

TextureShape ArrayShape::texture_shape() const {
  using enum TextureShape;
  if (has(cubemap)) return has(layered) ? cubes : cube;
  if (has(layered)) return height == 0 ? lines : planes;
  return depth != 0 ? volume : height != 0 ? plane : line;
}

std::size_t ArrayShape::element_size() const { return format.pixels().take().size(); }

Extent ArrayShape::extent() const {
  return {saturating_multiply(width, element_size()), std::max<std::size_t>(height, 1),
          std::max<std::size_t>(depth, 1)};
}

ArrayShape ArrayShape::at_level(unsigned level) const {
  const auto halved = [&](std::size_t size) {
    return size == 0 ? 0 : std::max<std::size_t>(size >> level, 1);
  };
  return {halved(width), halved(height), has(layered | cubemap) ? depth : halved(depth), format,
          flags};
}

ArrayStorage::ArrayStorage(const Kind& kind, Memory& memory, Object& parent)
    : Object(kind), memory_(&memory) {
  add_parent(parent);
  set_bytes(memory.size());
}

Result<> ArrayStorage::destroy_after(const std::function<Result<>()>& wait) {
  const Ref<Object> keep = this;
  const Result<> freed = free_after(wait, *memory_);
  destroy();
  return freed;
}

void ArrayStorage::on_death() {
  if (!is_driver_owned() && memory_->is_usable()) memory_->free();
}

Array::Array(const Kind& kind, const ArrayShape& shape, Memory& memory, std::size_t offset,
             Object& owner)
    : ArrayStorage(kind, memory, owner), shape_(shape), offset_(offset) {
  set_bytes(bytes_of(shape));
}

Result<Array&> Array::create(const ArrayKinds& kinds, const ArrayShape& shape, Object& owner,
                             const ArrayAllocator& allocate) {
  Memory& memory = TRY(allocate_for_array(kinds, bytes_of(shape), allocate));
  return calls::create<Array>(kinds.array, shape, memory, 0, owner);
}

Texture::Level Array::layout() const {
  const auto [row, rows, slices] = shape_.extent();
  return {memory().start() + offset_,
          {static_cast<std::uint32_t>(shape_.width), static_cast<std::uint32_t>(rows),
           static_cast<std::uint32_t>(slices)},
          row,
          row * rows};
}

Result<Operand> Array::resolve(const char* name, std::size_t x, std::size_t y, std::size_t z,
                               const Extent& extent) const {
  const auto [row, rows, slices] = shape_.extent();
  if (!fits_within(x, extent.width, row) || !fits_within(y, extent.height, rows) ||
      !fits_within(z, extent.depth, slices)) {
    return reject(Rule::out_of_bounds, codes::invalid_value,
                  fmt::format("{} bytes x {} x {} at ({}, {}, {}) leave the {}, {}, which has {} "
                              "bytes x {} x {}",
                              extent.width, extent.height, extent.depth, x, y, z, name, describe(),
                              row, rows, slices),
                  {this});
  }
  return Operand{memory()
                     .place_of(memory().address())
                     .advanced(offset_ + (z * rows + y) * row + x)
                     .pitched(row, row * rows)};
}

Result<MipmappedArray&> MipmappedArray::create(const ArrayKinds& kinds, const ArrayShape& shape,
                                               unsigned levels, Object& owner,
                                               const ArrayAllocator& allocate) {
  const bool is_volume = shape.texture_shape() == TextureShape::volume;
  const std::size_t longest = std::max({shape.width, shape.height, is_volume ? shape.depth : 0});
  levels = std::clamp<unsigned>(levels, 1, std::bit_width(longest));
  // So that every level is aligned for the widest access.
  constexpr std::size_t alignment = 16;
  std::vector<std::size_t> offsets;
  std::size_t size = 0;
  for (unsigned level = 0; level < levels; ++level) {
    offsets.push_back(round_up(size, alignment));
    size = saturating_add(offsets.back(), bytes_of(shape.at_level(level)));
  }
  Memory& memory = TRY(allocate_for_array(kinds, size, allocate));
  auto& whole = calls::create<MipmappedArray>(kinds.mipmapped_array, memory, owner);
  for (unsigned level = 0; level < levels; ++level) {
    auto& array =
        calls::create<Array>(kinds.array, shape.at_level(level), memory, offsets[level], owner);
    array.make_driver_owned();
    whole.levels_.emplace_back(&array);
  }
  return whole;
}

Result<Array&> MipmappedArray::level(unsigned index) const {
  REQUIRE_VALID(index < levels_.size(), "the level is {}, but {} has only {}", index, describe(),
                levels_.size());
  return *levels_[index];
}

void MipmappedArray::on_death() {
  for (const Ref<Array>& level : std::exchange(levels_, {})) level->destroy();
  ArrayStorage::on_death();
}

}  // namespace gpumock::cuda_hip
