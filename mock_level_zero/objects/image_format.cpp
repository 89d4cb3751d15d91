#include "mock_level_zero/objects/image_format.hpp"

#include <array>

namespace gpumock::level_zero {
namespace {

using core::Encoding;

struct StoredLayout {
  size_t channels;  // 0 if they are packed
  size_t element_size;
};

// By ze_image_format_layout_t. Those that follow are for video, or have three channels.
constexpr StoredLayout stored_layouts[] = {{1, 1}, {1, 2},  {1, 4}, {2, 2}, {4, 4}, {2, 4}, {4, 8},
                                           {2, 8}, {4, 16}, {0, 4}, {0, 4}, {0, 2}, {0, 2}, {0, 2}};
constexpr uint32_t last_layout = 45;
constexpr uint32_t depth_swizzle = 7;

// By ze_image_format_type_t.
constexpr Encoding encodings[] = {Encoding::unsigned_integer, Encoding::signed_integer,
                                  Encoding::unsigned_normal, Encoding::signed_normal,
                                  Encoding::real};

// A swizzle says where each of red, green, blue and alpha comes from. This says where each stored
// channel goes, and is empty if core's formats cannot say the same.
std::string channels_for(std::array<uint32_t, 4> swizzle, size_t stored) {
  constexpr size_t alpha = 3;
  std::ranges::replace(swizzle, depth_swizzle, uint32_t{ZE_IMAGE_FORMAT_SWIZZLE_R});
  std::vector<std::string> targets(stored);
  for (size_t component = 0; component <= alpha; ++component) {
    const uint32_t source = swizzle[component];
    const bool is_one = source == ZE_IMAGE_FORMAT_SWIZZLE_1 || source == ZE_IMAGE_FORMAT_SWIZZLE_A;
    if (source < stored) {
      targets[source] += "rgba"[component];
    } else if (source != ZE_IMAGE_FORMAT_SWIZZLE_X && is_one != (component == alpha)) {
      return {};
    }
  }
  std::string channels;
  for (const std::string& target : targets) {
    if (target == "rgb" || target == "rgba") {
      channels += target == "rgb" ? 'l' : 'i';
    } else if (target.size() <= 1) {
      channels += target.empty() ? 'x' : target[0];
    } else {
      return {};
    }
  }
  return channels;
}

// The values of cl_channel_order and cl_channel_type, which is how a kernel is told.
uint32_t channel_order_of(const ImageFormat& format) {
  constexpr std::pair<std::string_view, uint32_t> orders[] = {
      {"r", 0x10B0},    {"a", 0x10B1},    {"rg", 0x10B2}, {"ra", 0x10B3}, {"rgba", 0x10B5},
      {"bgra", 0x10B6}, {"argb", 0x10B7}, {"i", 0x10B8},  {"l", 0x10B9},  {"abgr", 0x10C3}};
  if (format.is_srgb) return format.channels == "bgra" ? 0x10C2 : 0x10C1;
  for (const auto& [channels, order] : orders) {
    if (channels == format.channels) return order;
  }
  return 0;
}

uint32_t channel_type_of(const core::PixelFormat& format) {
  // By Encoding, for channels of one byte. Each doubling of the size is the next value.
  constexpr uint32_t narrowest[] = {0x10D0, 0x10D2, 0x10D7, 0x10DA, 0x10DC};
  return narrowest[static_cast<size_t>(format.encoding)] + format.channel_size / 2;
}

}  // namespace

core::ImageLayout ImageFormat::layout() const {
  if (lack) return {};
  const core::PixelFormat pixel{channels, encoding, element_size / channels.size(), is_srgb};
  return {.format = pixel,
          .channel_order = channel_order_of(*this),
          .channel_type = channel_type_of(pixel)};
}

Result<ImageFormat> read_format(const ze_image_format_t& format, bool is_srgb) {
  TRY(require_at_most("desc->format.layout", format.layout, last_layout));
  TRY(require_at_most("desc->format.type", format.type, ZE_IMAGE_FORMAT_TYPE_FLOAT));
  std::array<uint32_t, 4> swizzle{};
  size_t next = 0;
  for (const auto* source : {&format.x, &format.y, &format.z, &format.w}) {
    TRY(require_at_most("a swizzle of desc->format", *source, depth_swizzle));
    swizzle[next++] = *source;
  }
  if (format.layout >= std::size(stored_layouts)) {
    return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                             "video and three-channel images");
  }
  REQUIRE(!is_srgb || (format.layout == ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 &&
                       format.type == ZE_IMAGE_FORMAT_TYPE_UNORM),
          ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, "an sRGB image must be 8_8_8_8 and UNORM");
  const auto [channels, element_size] = stored_layouts[format.layout];
  ImageFormat read{
      .element_size = element_size, .encoding = encodings[format.type], .is_srgb = is_srgb};
  if (channels == 0) {
    read.lack = "packed channels";
    return read;
  }
  // There are no floats so narrow, and Intel's driver takes them for integers.
  if (element_size == channels && read.encoding == Encoding::real)
    read.encoding = Encoding::unsigned_integer;
  read.channels = channels_for(swizzle, channels);
  const bool is_normal =
      format.type == ZE_IMAGE_FORMAT_TYPE_UNORM || format.type == ZE_IMAGE_FORMAT_TYPE_SNORM;
  if (is_normal && element_size == 4 * channels) read.lack = "normalised channels of 32 bits";
  if (read.channels.empty()) read.lack = "this swizzle";
  return read;
}

}  // namespace gpumock::level_zero
