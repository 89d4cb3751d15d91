#include "mock_opencl/image_format.hpp"

#include <algorithm>
#include <string_view>

namespace gpumock::opencl {
namespace {

using core::Encoding;

#define NAMED(constant) #constant, constant

struct ChannelType {
  const char* name;
  cl_channel_type type;
  size_t size;
  Encoding encoding;
};

constexpr ChannelType channel_types[] = {
    {NAMED(CL_SNORM_INT8), 1, Encoding::signed_normal},
    {NAMED(CL_SNORM_INT16), 2, Encoding::signed_normal},
    {NAMED(CL_UNORM_INT8), 1, Encoding::unsigned_normal},
    {NAMED(CL_UNORM_INT16), 2, Encoding::unsigned_normal},
    {NAMED(CL_SIGNED_INT8), 1, Encoding::signed_integer},
    {NAMED(CL_SIGNED_INT16), 2, Encoding::signed_integer},
    {NAMED(CL_SIGNED_INT32), 4, Encoding::signed_integer},
    {NAMED(CL_UNSIGNED_INT8), 1, Encoding::unsigned_integer},
    {NAMED(CL_UNSIGNED_INT16), 2, Encoding::unsigned_integer},
    {NAMED(CL_UNSIGNED_INT32), 4, Encoding::unsigned_integer},
    {NAMED(CL_HALF_FLOAT), 2, Encoding::real},
    {NAMED(CL_FLOAT), 4, Encoding::real},
};

enum class Accepts { any_type, no_integers, bytes_only, srgb_bytes, depth_types, packed_only };

enum class Support { none, by_profile, usual };

struct ChannelOrder {
  const char* name;
  cl_channel_order order;
  std::string_view channels;  // as they lie in memory
  Accepts accepts;
  Support support;
};

constexpr ChannelOrder channel_orders[] = {
    {NAMED(CL_R), "r", Accepts::any_type, Support::usual},
    {NAMED(CL_A), "a", Accepts::any_type, Support::usual},
    {NAMED(CL_RG), "rg", Accepts::any_type, Support::usual},
    {NAMED(CL_RA), "ra", Accepts::any_type, Support::usual},
    {NAMED(CL_RGBA), "rgba", Accepts::any_type, Support::usual},
    {NAMED(CL_BGRA), "bgra", Accepts::bytes_only, Support::usual},
    {NAMED(CL_ARGB), "argb", Accepts::bytes_only, Support::usual},
    {NAMED(CL_INTENSITY), "i", Accepts::no_integers, Support::usual},
    {NAMED(CL_LUMINANCE), "l", Accepts::no_integers, Support::usual},
    {NAMED(CL_sRGBA), "rgba", Accepts::srgb_bytes, Support::usual},
    {NAMED(CL_sBGRA), "bgra", Accepts::srgb_bytes, Support::usual},
    {NAMED(CL_ABGR), "abgr", Accepts::bytes_only, Support::by_profile},
    {NAMED(CL_Rx), "rx", Accepts::any_type, Support::none},
    {NAMED(CL_RGx), "rgx", Accepts::any_type, Support::none},
    {NAMED(CL_RGB), "rgb", Accepts::packed_only, Support::none},
    {NAMED(CL_RGBx), "rgbx", Accepts::packed_only, Support::none},
    {NAMED(CL_sRGB), "rgb", Accepts::srgb_bytes, Support::none},
    {NAMED(CL_sRGBx), "rgbx", Accepts::srgb_bytes, Support::none},
    {NAMED(CL_DEPTH), "r", Accepts::depth_types, Support::none},
};

#undef NAMED

const ChannelType* find_type(cl_channel_type type) {
  const auto* found = std::ranges::find(channel_types, type, &ChannelType::type);
  return found == std::end(channel_types) ? nullptr : found;
}

const ChannelOrder* find_order(cl_channel_order order) {
  const auto* found = std::ranges::find(channel_orders, order, &ChannelOrder::order);
  return found == std::end(channel_orders) ? nullptr : found;
}

bool accepts(const ChannelOrder& order, const ChannelType& type) {
  switch (order.accepts) {
    case Accepts::any_type:
      return true;
    case Accepts::no_integers:
      return type.encoding != Encoding::signed_integer &&
             type.encoding != Encoding::unsigned_integer;
    case Accepts::bytes_only:
      return type.size == 1;
    case Accepts::srgb_bytes:
      return type.type == CL_UNORM_INT8;
    case Accepts::depth_types:
      return type.type == CL_UNORM_INT16 || type.type == CL_FLOAT;
    case Accepts::packed_only:
      break;
  }
  return false;
}

size_t packed_element_size(const ChannelOrder& order, cl_channel_type type) {
  if (type == CL_UNORM_INT_101010_2) return order.order == CL_RGBA ? 4 : 0;
  if (order.accepts != Accepts::packed_only) return 0;
  if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555) return 2;
  return type == CL_UNORM_INT_101010 ? 4 : 0;
}

}  // namespace

size_t element_size(const cl_image_format& format) {
  const ChannelOrder* order = find_order(format.image_channel_order);
  const ChannelType* type = find_type(format.image_channel_data_type);
  if (!order) return 0;
  if (!type) return packed_element_size(*order, format.image_channel_data_type);
  return accepts(*order, *type) ? order->channels.size() * type->size : 0;
}

std::vector<cl_image_format> usual_formats(cl_mem_flags flags) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : channel_orders) {
    // Kernels write sRGB only with an extension.
    const bool needs_read_only = order.accepts == Accepts::srgb_bytes;
    if (order.support != Support::usual) continue;
    if (needs_read_only && (flags & CL_MEM_READ_ONLY) == 0) continue;
    for (const ChannelType& type : channel_types) {
      if (accepts(order, type)) formats.push_back({order.order, type.type});
    }
  }
  return formats;
}

const std::vector<NamedFormat>& storable_formats() {
  // Never destroyed: applications call drivers from static destructors.
  static const auto& formats = *[] {
    auto* all = new std::vector<NamedFormat>;
    for (const ChannelOrder& order : channel_orders) {
      for (const ChannelType& type : channel_types) {
        if (order.support == Support::none || !accepts(order, type)) continue;
        all->push_back({std::string(order.name) + ':' + type.name, {order.order, type.type}});
      }
    }
    return all;
  }();
  return formats;
}

bool same_format(const cl_image_format& a, const cl_image_format& b) {
  return a.image_channel_order == b.image_channel_order &&
         a.image_channel_data_type == b.image_channel_data_type;
}

bool differ_only_in_srgb(const cl_image_format& a, const cl_image_format& b) {
  const ChannelOrder& first = *find_order(a.image_channel_order);
  const ChannelOrder& second = *find_order(b.image_channel_order);
  return a.image_channel_data_type == b.image_channel_data_type &&
         first.channels == second.channels &&
         (first.accepts == Accepts::srgb_bytes || second.accepts == Accepts::srgb_bytes);
}

core::PixelFormat pixel_format_of(const cl_image_format& format) {
  const ChannelOrder& order = *find_order(format.image_channel_order);
  const ChannelType& type = *find_type(format.image_channel_data_type);
  return {order.channels, type.encoding, type.size, order.accepts == Accepts::srgb_bytes};
}

}  // namespace gpumock::opencl
