// Images, which the runtime reads and writes. In a kernel, an image is the index of its argument,
// and a sampler its bits.
#include "core/sim/image.hpp"
#include "engine/llvm/built_ins.hpp"

namespace gpumock::engine::ir {
namespace {

Value* image_operand(Builder& b, std::size_t offset) {
  return KernelFunction::in_state(b, offsetof(abi::State, scratch) + offset);
}

void give(BuiltInCall& call, std::size_t offset, Value* value) {
  call.kernel.as_own(call.b.CreateAlignedStore(value, image_operand(call.b, offset), Align(4)));
}

Value* take(BuiltInCall& call, std::size_t offset, Type* type) {
  return call.kernel.as_own(
      call.b.CreateAlignedLoad(type, image_operand(call.b, offset), Align(4)));
}

void use_image(BuiltInCall& call, Site::Kind kind, Value* sampler = nullptr) {
  Builder& b = call.b;
  KernelFunction& kernel = call.kernel;
  if (call.parameter(0).contains("msaa"))
    throw Unrunnable{"gpumock does not have images with several samples"};
  const bool is_write = kind == Site::Kind::image_write;
  Value* site = b.getInt32(kernel.add_site(
      b, {.kind = kind, .sharing = is_write ? Sharing::write : Sharing::read, .loads = !is_write}));
  kernel.call_service(b, abi::Service::image, b.getVoidTy(),
                      {site, kernel.local_id(b, linear_axis), call[0],
                       sampler ? sampler : b.getInt32(core::sampling::nearest)});
}

// The runtime has floats for halves.
Type* color_type(Builder& b, Type* type) {
  return type->getScalarType()->isHalfTy() ? with_element(type, b.getFloatTy()) : type;
}

Value* read_image(BuiltInCall& call) {
  const bool has_sampler = call[1]->getType()->isPointerTy();
  Value* coordinates = call[has_sampler ? 2 : 1];
  give(call, offsetof(abi::ImageOperands, coordinates), coordinates);
  use_image(call,
            coordinates->getType()->isFPOrFPVectorTy() ? Site::Kind::image_sample
                                                       : Site::Kind::image_read,
            has_sampler ? call[1] : nullptr);
  Type* type = color_type(call.b, call.type());
  Value* color = take(call, offsetof(abi::ImageOperands, color), type);
  return type == call.type() ? color : call.b.CreateFPTrunc(color, call.type());
}

Value* write_image(BuiltInCall& call) {
  Value* color = call[call.size() - 1];
  Type* type = color_type(call.b, color->getType());
  give(call, offsetof(abi::ImageOperands, coordinates), call[1]);
  give(call, offsetof(abi::ImageOperands, color),
       type == color->getType() ? color : call.b.CreateFPExt(color, type));
  use_image(call, Site::Kind::image_write);
  return nullptr;
}

constexpr std::size_t bound_offset(unsigned axis) {
  return offsetof(abi::ImageOperands, bounds) + sizeof(std::uint32_t) * axis;
}

Value* query_image(BuiltInCall& call, std::size_t offset) {
  use_image(call, Site::Kind::image_query);
  return take(call, offset, call.b.getInt32Ty());
}

Value* image_dimensions(BuiltInCall& call) {
  Value* all = Constant::getNullValue(call.type());
  for (unsigned axis = 0; axis < std::min(elements_in(call.type()), 3U); ++axis)
    all = call.b.CreateInsertElement(all, query_image(call, bound_offset(axis)), axis);
  return all;
}

}  // namespace

void add_image_functions(Expansions& all) {
  for (const std::string suffix : {"f", "h", "i", "ui"}) {
    all["read_image" + suffix] = read_image;
    all["write_image" + suffix] = write_image;
  }
  for (const auto& [name, offset] :
       {std::pair{"get_image_width", bound_offset(0)},
        {"get_image_height", bound_offset(1)},
        {"get_image_depth", bound_offset(2)},
        {"get_image_channel_order", offsetof(abi::ImageOperands, channel_order)},
        {"get_image_channel_data_type", offsetof(abi::ImageOperands, channel_type)}}) {
    all[name] = [offset = offset](BuiltInCall& call) { return query_image(call, offset); };
  }
  all["get_image_array_size"] = [](BuiltInCall& call) {
    return query_image(call, bound_offset(call.parameter(0).contains("image1d") ? 1 : 2));
  };
  all["get_image_dim"] = image_dimensions;
  all["__translate_sampler_initializer"] = [](BuiltInCall& call) {
    return call.b.CreateIntToPtr(call[0], call.type());
  };
}

}  // namespace gpumock::engine::ir
