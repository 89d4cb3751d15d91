#include "engine/run/texture_unit.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "engine/run/worker.hpp"

namespace gpumock::engine {
namespace {

using core::TextureShape;
using Addressing = core::Texture::Addressing;
using Operation = TextureForm::Operation;

constexpr int weight_bits = 8;
constexpr std::uint32_t cube_faces = 6;

int share_of(int total, int weight) { return (total * weight + full_weight / 2) >> weight_bits; }

// An instruction can sample any texture of its family.
TextureShape family_of(TextureShape shape) {
  if (shape == TextureShape::line || shape == TextureShape::planes) return TextureShape::plane;
  return is_cube(shape) ? TextureShape::cube : shape;
}

// Also of a number that is huge. One that is none counts as 0.
std::int64_t fixed_point(double value, int fraction_bits) {
  constexpr double far_outside = 0x1p24;
  if (std::isnan(value) || std::fabs(value) < std::numeric_limits<float>::min()) return 0;
  const double scaled =
      std::clamp(value, -far_outside, far_outside) * static_cast<double>(1 << fraction_bits);
  const auto truncated = static_cast<std::int64_t>(scaled);
  return truncated - (static_cast<double>(truncated) > scaled ? 1 : 0);
}

// Negative for the border.
std::int64_t addressed_index(std::int64_t index, std::int64_t size, Addressing mode) {
  if (index >= 0 && index < size) return index;
  if (mode == Addressing::border) return -1;
  if (mode == Addressing::clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = mode == Addressing::wrap ? size : 2 * size;
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// The hardware's estimate of a vector's length.
double rough_length(std::array<double, 3> vector) {
  for (double& part : vector) part = std::fabs(part);
  std::ranges::sort(vector);
  return vector[2] + 11.0 / 32 * vector[1] + 1.0 / 4 * vector[0];
}

struct CubePoint {
  std::uint32_t face;
  std::array<float, 2> place;  // from 0 to 1
};

CubePoint point_on_cube(const std::array<float, 3>& direction) {
  const auto [x, y, z] = direction;
  const unsigned axis = std::fabs(z) >= std::max(std::fabs(x), std::fabs(y)) ? 2
                        : std::fabs(y) >= std::fabs(x)                       ? 1
                                                                             : 0;
  const float sign = std::signbit(direction[axis]) ? -1 : 1;
  const float scale = 0.5F / std::fabs(direction[axis]);
  const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x;
  const float t = axis == 1 ? sign * z : -y;
  return {2 * axis + (sign < 0 ? 1 : 0), {s * scale + 0.5F, t * scale + 0.5F}};
}

std::array<float, 3> direction_to(const CubePoint& point) {
  const float s = 2 * point.place[0] - 1, t = 2 * point.place[1] - 1;
  const float sign = point.face % 2 == 0 ? 1 : -1;
  if (point.face / 2 == 0) return {sign, -t, -sign * s};
  return point.face / 2 == 1 ? std::array{s, sign, sign * t} : std::array{sign * s, -t, sign};
}

template <typename Number>
Number reduced(TextureForm::Reduction reduction, Number old, Number given) {
  using enum TextureForm::Reduction;
  using Signed = std::make_signed_t<Number>;
  if (reduction == add) return old + given;
  if (reduction == bit_and) return old & given;
  if (reduction == bit_or) return old | given;
  const bool is_less = reduction >= signed_minimum
                           ? static_cast<Signed>(given) < static_cast<Signed>(old)
                           : given < old;
  return is_less == (reduction == minimum || reduction == signed_minimum) ? given : old;
}

template <typename Number>
void reduce_in_place(TextureForm::Reduction reduction, std::byte* place, const void* operand) {
  Number given = 0;
  std::memcpy(&given, operand, sizeof given);
  const std::atomic_ref word(*reinterpret_cast<Number*>(place));
  for (Number old = word; !word.compare_exchange_weak(old, reduced(reduction, old, given));)
    continue;
}

}  // namespace

// One fetch or gather.
class TextureUnit::Sampling {
 public:
  Sampling(const TextureUnit& unit, TextureForm form, const TextureOperands& operands)
      : unit_(unit),
        texture_(unit.texture_),
        form_(form),
        operands_(operands),
        place_(std::bit_cast<std::array<float, 3>>(operands.coordinates)),
        axes_(texture_.shape == TextureShape::line ? 2 : axes_of(texture_.shape)) {
    const std::uint32_t faces = is_cube(texture_.shape) ? cube_faces : 1;
    if (has_layers(texture_.shape))
      slice_ = std::min(operands.layer & UINT16_MAX, texture_.levels[0].size[2] / faces - 1) *
               std::int64_t{faces};
    if (!is_cube(form.shape)) return;
    const CubePoint point = point_on_cube(place_);
    if (is_cube(texture_.shape)) slice_ += point.face;
    place_ = {point.place[0], point.place[1]};
  }

  core::Color fetch_by_index() const {
    const Level& level = texture_.levels[0];
    Element element{0, 0, slice_};
    for (unsigned axis = 0; axis < axes_; ++axis) {
      element[axis] = std::int64_t{static_cast<std::int32_t>(operands_.coordinates[axis])} +
                      operands_.offsets[axis];
      if (element[axis] < 0 || element[axis] >= level.size[axis]) return {};
    }
    if (has_layers(texture_.shape) && operands_.layer != slice_) return {};
    return color_of(texture_.format, read(level, element));
  }

  core::Color gather() const {
    const Level& level = texture_.levels[0];
    const Element first = first_corner(level, nullptr);
    core::Color color{};
    constexpr int corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    for (std::size_t index = 0; index < color.size(); ++index) {
      const Element corner{first[0] + corners[index][0], first[1] + corners[index][1], first[2]};
      color[index] = gathered_color_of(texture_.format, texel_at(level, corner))[form_.variant];
    }
    return color;
  }

  core::Color sample() {
    const std::int64_t detail = level_of_detail();
    const bool may_blend = !texture_.format.holds_integers();
    const std::size_t level =
        (detail + (texture_.is_filtered_between_levels && may_blend ? 0 : full_weight / 2)) >>
        weight_bits;
    const int of_next = texture_.is_filtered_between_levels && may_blend
                            ? static_cast<int>(detail % full_weight)
                            : 0;
    const bool is_filtered = texture_.is_filtered && may_blend;
    if (!is_filtered && of_next == 0)
      return color_of(texture_.format, nearest(texture_.levels[level]));
    for (const auto& [index, total] :
         {std::pair{level, full_weight - of_next}, {level + 1, of_next}}) {
      if (total == 0) continue;
      if (is_filtered) {
        add_neighbours(texture_.levels[index], total);
      } else {
        quads_[count_++] = {{{nearest(texture_.levels[index]), total}}};
      }
    }
    return blend(texture_.format, std::span(quads_).first(count_));
  }

 private:
  // In 256ths of a level.
  std::int64_t level_of_detail() const {
    if (texture_.levels.size() == 1) return 0;
    const auto given = std::bit_cast<float>(operands_.level);
    std::int64_t detail = INT32_MIN;
    if (form_.level == TextureForm::Level::given)
      detail = given < 0 ? -fixed_point(-given, weight_bits) : fixed_point(given, weight_bits);
    if (form_.level == TextureForm::Level::by_slopes)
      detail = fixed_point(std::log2(footprint_size()), weight_bits);
    detail +=
        static_cast<std::int64_t>(std::clamp(texture_.level_bias, -16.0F, 16.0F) * full_weight);
    detail = std::max(std::min(detail, fixed_point(texture_.greatest_level, weight_bits)),
                      fixed_point(texture_.least_level, weight_bits));
    return std::clamp<std::int64_t>(detail, 0, (std::ssize(texture_.levels) - 1) * full_weight);
  }

  // In texels: the longest of the two slopes and of their diagonals.
  double footprint_size() const {
    const auto length = [&](double along_x, double along_y) {
      std::array<double, 3> vector{};
      for (unsigned axis = 0; axis < axes_; ++axis) {
        vector[axis] = (along_x * operands_.slopes[0][axis] + along_y * operands_.slopes[1][axis]) *
                       texture_.levels[0].size[axis];
      }
      return rough_length(vector);
    };
    constexpr double diagonal = 11.0 / 16;
    return std::max(
        {length(1, 0), length(0, 1), length(diagonal, diagonal), length(diagonal, -diagonal)});
  }

  bool is_normalized() const {
    return texture_.has_normalized_coordinates || is_cube(form_.shape) ||
           texture_.levels.size() > 1;
  }

  Addressing addressing(unsigned axis) const {
    const Addressing mode = texture_.addressing[axis];
    return texture_.has_normalized_coordinates || is_cube(form_.shape) || mode == Addressing::border
               ? mode
               : Addressing::clamp;
  }

  // In 512ths of a texel.
  std::int64_t position(const Level& level, unsigned axis) const {
    const std::int64_t offset = std::int64_t{operands_.offsets[axis]} * 2 * full_weight;
    if (!is_normalized()) return fixed_point(place_[axis], weight_bits + 1) + offset;
    const std::uint32_t longest = std::ranges::max(texture_.levels[0].size);
    const int bits = longest > 65536 ? 23 : longest > 8192 ? 22 : 21;
    float place = place_[axis];
    if (std::fabs(place) >= 2) {
      const bool repeats =
          addressing(axis) == Addressing::wrap || addressing(axis) == Addressing::mirror;
      place = repeats ? std::fmod(place, 2.0F) : std::clamp(place, -64.0F, 64.0F);
    }
    return (fixed_point(place, bits) * level.size[axis] >> (bits - weight_bits - 1)) + offset;
  }

  Texel nearest(const Level& level) const {
    Element element{0, 0, slice_};
    for (unsigned axis = 0; axis < axes_; ++axis)
      element[axis] = position(level, axis) >> (weight_bits + 1);
    for (unsigned axis = 0; texture_.is_seamless && axis < axes_; ++axis)
      element[axis] = std::min<std::int64_t>(element[axis], level.size[axis] - 1);
    return texel_at(level, element);
  }

  // Of the texels around the place. `weights` gets those of the next ones.
  Element first_corner(const Level& level, std::array<int, 3>* weights) const {
    Element element{0, 0, slice_};
    for (unsigned axis = 0; axis < axes_; ++axis) {
      std::int64_t rounded = (position(level, axis) - full_weight + 1) >> 1;
      if (weights && addressing(axis) == Addressing::clamp && !texture_.is_seamless)
        rounded =
            std::clamp<std::int64_t>(rounded, 0, std::int64_t{level.size[axis] - 1} * full_weight);
      element[axis] = rounded >> weight_bits;
      if (weights) (*weights)[axis] = static_cast<int>(rounded & (full_weight - 1));
    }
    return element;
  }

  // The weight is shared out among the slices, then the columns, and then the rows.
  void add_neighbours(const Level& level, int total) {
    std::array<int, 3> weights{};
    const auto [x, y, z] = first_corner(level, &weights);
    const auto weigh = [&](const Element& element, int weight) {
      // With none, it is no part of the result, nor of the footprint.
      return weight != 0 ? WeightedTexel{texel_at(level, element), weight} : WeightedTexel{};
    };
    const int of_far = share_of(total, weights[2]);
    for (const auto& [slice, of_slice] : {std::pair{z, total - of_far}, {z + 1, of_far}}) {
      if (of_slice == 0) continue;
      const int of_right = share_of(of_slice, weights[0]);
      const int of_last = share_of(of_right, weights[1]);
      const int of_first = share_of(of_slice - of_right, full_weight - weights[1]);
      quads_[count_++] = {weigh({x, y, slice}, of_first),
                          weigh({x + 1, y, slice}, of_right - of_last),
                          weigh({x, y + 1, slice}, of_slice - of_right - of_first),
                          weigh({x + 1, y + 1, slice}, of_last)};
      if (texture_.is_seamless) share_out_corner(level, {x, y, slice}, quads_[count_ - 1]);
    }
  }

  // Only three texels meet at a corner of a cube, and they stand in for the fourth.
  void share_out_corner(const Level& level, const Element& first, Quad& quad) const {
    const std::int64_t last = level.size[0] - 1;
    if ((first[0] >= 0 && first[0] < last) || (first[1] >= 0 && first[1] < last)) return;
    const int missing = (first[0] < 0 ? 0 : 1) + (first[1] < 0 ? 0 : 2);
    int rest = std::exchange(quad[missing].weight, 0);
    for (int others = 3; others > 0; --others) {
      const int index = missing ^ others, part = rest / others;
      quad[index] = {texel_at(level, {first[0] + index % 2, first[1] + index / 2, first[2]}),
                     quad[index].weight + part};
      rest -= part;
    }
  }

  Texel texel_at(const Level& level, Element element) const {
    if (texture_.is_seamless) return read(level, across_seam(level, element));
    for (unsigned axis = 0; axis < axes_; ++axis) {
      element[axis] = addressed_index(element[axis], level.size[axis], addressing(axis));
      if (element[axis] < 0) return unit_.border_;
    }
    return read(level, element);
  }

  // The texel of the next face that lies where this one would.
  static Element across_seam(const Level& level, const Element& element) {
    const auto size = static_cast<float>(level.size[0]);
    const auto centre = [&](unsigned axis) {
      return (static_cast<float>(element[axis]) + 0.5F) / size;
    };
    const auto face = static_cast<std::uint32_t>(element[2] % cube_faces);
    const CubePoint point = point_on_cube(direction_to({face, {centre(0), centre(1)}}));
    const auto index = [&](unsigned axis) {
      return std::clamp<std::int64_t>(fixed_point(point.place[axis] * size, 0), 0,
                                      level.size[0] - 1);
    };
    return {index(0), index(1), element[2] - face + point.face};
  }

  Texel read(const Level& level, Element element) const {
    const std::size_t size = texture_.format.size();
    element[0] *= static_cast<std::int64_t>(size);
    return read_texel(texture_.format, unit_.touch(level, element, size));
  }

  const TextureUnit& unit_;
  const core::Texture& texture_;
  TextureForm form_;
  const TextureOperands& operands_;
  std::array<float, 3> place_;
  unsigned axes_;           // a line is a plane with one row, around which there may be a border
  std::int64_t slice_ = 0;  // the layer, or the face
  std::array<Quad, 4> quads_;
  std::size_t count_ = 0;
};

TextureUnit::TextureUnit(Worker& worker, const core::TextureObject& object)
    : worker_(worker),
      object_(object),
      texture_(object.texture()),
      border_(border_texel(texture_.format, texture_.border)) {}

std::byte* TextureUnit::touch(const Level& level, const Element& place, std::size_t bytes) const {
  return worker_.access(
      site_, item_,
      level.address + place[0] + place[1] * level.row_pitch + place[2] * level.slice_pitch, bytes,
      unknown_object, 0);
}

std::uint32_t TextureUnit::query(TextureForm form, const TextureOperands& operands) const {
  if (operands.level >= texture_.levels.size()) return 0;
  const auto [width, height, depth] = texture_.levels[operands.level].size;
  const TextureShape shape = texture_.shape;
  const bool is_surface = form.shape != TextureShape::buffer;
  const auto asked = static_cast<TextureForm::Query>(form.variant);
  const core::PixelFormat& format = texture_.format;
  if (asked == TextureForm::Query::channel_order)
    return format.channels.size() == 4 ? 8 : 2 * format.channels.size() - 1;
  if (asked == TextureForm::Query::channel_type) {
    constexpr std::uint32_t of_one_byte[] = {0, 2, 8, 11, 13};  // by encoding
    return of_one_byte[static_cast<int>(format.encoding)] + format.channel_size / 2;
  }
  if (asked == TextureForm::Query::width) return width;
  if (asked == TextureForm::Query::height) {
    const bool has_rows =
        shape != TextureShape::buffer && (shape != TextureShape::line || !is_surface);
    return shape == TextureShape::lines ? depth : has_rows ? height : 0;
  }
  if (is_cube(shape) && !is_surface) return has_layers(shape) ? depth / cube_faces : 0;
  return shape == TextureShape::volume || shape >= TextureShape::planes ? depth : 0;
}

std::optional<Fault> TextureUnit::use_surface(TextureForm form, TextureOperands& operands) const {
  const Level& level = texture_.levels[0];
  const core::PixelFormat& format = texture_.format;
  const auto bytes = static_cast<std::int64_t>(form.is_formatted ? format.size() : form.bytes);
  const auto given = std::bit_cast<std::array<std::int32_t, 3>>(operands.coordinates);
  Element place{given[0] * (form.is_formatted ? bytes : 1), given[1],
                has_layers(form.shape) ? std::int64_t{operands.layer & UINT16_MAX} : given[2]};
  const auto row = static_cast<std::int64_t>(level.size[0] * format.size());
  const Element last{row / bytes * bytes - bytes, level.size[1] - 1, level.size[2] - 1};
  const core::AccessKind access = worker_.plan().sites[site_].access;
  if (place[0] % bytes != 0) {
    return Fault{.kind = Fault::Kind::misaligned,
                 .access = access,
                 .address = static_cast<std::uint64_t>(place[0]),
                 .bytes = static_cast<std::uint64_t>(bytes),
                 .owner = &object_};
  }
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    if (place[axis] >= 0 && place[axis] <= last[axis]) continue;
    if (form.outside == TextureForm::Outside::trap) {
      place[0] /= static_cast<std::int64_t>(format.size());
      return Fault{.kind = Fault::Kind::outside_image,
                   .access = access,
                   .owner = &object_,
                   .dimensions = form.shape > TextureShape::plane ? 3 : axes_of(form.shape),
                   .coordinates = place,
                   .bounds = {level.size[0], level.size[1], level.size[2]}};
    }
    if (form.outside == TextureForm::Outside::zero || last[axis] < 0) {
      std::ranges::fill(operands.data, 0);
      return std::nullopt;
    }
    place[axis] = std::clamp<std::int64_t>(place[axis], 0, last[axis]);
  }
  std::byte* stored = touch(level, place, bytes);
  if (form.operation == Operation::load) {
    std::memcpy(operands.data, stored, bytes);
  } else if (form.operation == Operation::reduce) {
    using enum TextureForm::Reduction;
    auto reduction = static_cast<TextureForm::Reduction>(form.variant);
    if (form.is_formatted && format.encoding == core::Encoding::signed_integer &&
        reduction >= minimum)
      reduction =
          reduction == minimum || reduction == signed_minimum ? signed_minimum : signed_maximum;
    if (bytes == 8) reduce_in_place<std::uint64_t>(reduction, stored, operands.data);
    if (bytes == 4) reduce_in_place<std::uint32_t>(reduction, stored, operands.data);
  } else if (form.is_formatted) {
    write_color(format, std::bit_cast<core::Color>(operands.data), stored);
  } else {
    std::memcpy(stored, operands.data, bytes);
  }
  return std::nullopt;
}

std::optional<Fault> TextureUnit::perform(std::uint32_t site, std::size_t item, TextureForm form,
                                          TextureOperands& operands) {
  site_ = site;
  item_ = item;
  if (form.operation >= Operation::load) return use_surface(form, operands);
  if (form.operation == Operation::query) {
    operands.data[0] = query(form, operands);
    return std::nullopt;
  }
  if (family_of(texture_.shape) != (form.has_whole_coordinates && form.shape == TextureShape::line
                                        ? TextureShape::buffer
                                        : family_of(form.shape))) {
    std::ranges::fill(operands.data, 0);
    return Fault{.kind = Fault::Kind::other_shape, .owner = &object_};
  }
  if (form.level == TextureForm::Level::by_slopes && texture_.is_anisotropic)
    return Fault{.kind = Fault::Kind::anisotropy, .owner = &object_};
  Sampling sampling(*this, form, operands);
  std::ranges::copy(form.operation == Operation::gather ? sampling.gather()
                    : form.has_whole_coordinates        ? sampling.fetch_by_index()
                                                        : sampling.sample(),
                    operands.data);
  return std::nullopt;
}

}  // namespace gpumock::engine
