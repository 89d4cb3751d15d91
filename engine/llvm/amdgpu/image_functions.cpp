// The functions of AMD's library that HIP's textures and surfaces call. Each gets the object's
// handle as a pointer to its description.
#include <bit>

#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/texture_form.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

using core::TextureShape;
using Operation = TextureForm::Operation;

class ImageCall {
 public:
  ImageCall(DeviceCall& call, TextureForm form) : call_(call), form_(form) {}

  void set(std::size_t offset, unsigned argument, unsigned count) {
    for (unsigned index = 0; index < count; ++index)
      words_[offset / 4 + index] =
          call_.b.CreateBitCast(element(argument, index), call_.b.getInt32Ty());
  }

  // The layer follows the other coordinates.
  void locate(unsigned argument, unsigned axes) {
    set(offsetof(TextureOperands, coordinates), argument, axes);
    if (!has_layers(form_.shape)) return;
    Builder& b = call_.b;
    Value* layer = element(argument, axes);
    if (layer->getType()->isFloatTy()) {
      layer = b.CreateIntrinsic(Intrinsic::fptoui_sat, {b.getInt32Ty(), b.getFloatTy()},
                                b.CreateFAdd(layer, ConstantFP::get(b.getFloatTy(), 0.5)));
    }
    words_[offsetof(TextureOperands, layer) / 4] = layer;
  }

  Value* perform() {
    Builder& b = call_.b;
    SmallVector<Value*> arguments{b.CreatePtrToInt(call_[0], b.getInt64Ty()),
                                  b.getInt64(std::bit_cast<std::uint64_t>(form_))};
    for (Value* word : words_) arguments.push_back(word ? word : b.getInt32(0));
    Value* result = call_.built_in("__ptx_texture", b.getInt128Ty(), arguments);
    return call_.type()->isVectorTy() ? b.CreateBitCast(result, call_.type()) : result;
  }

 private:
  Value* element(unsigned argument, unsigned index) const {
    Value* whole = call_[argument];
    const auto* vector = dyn_cast<FixedVectorType>(whole->getType());
    if (whole->getType()->getScalarSizeInBits() != 32 ||
        index >= (vector ? vector->getNumElements() : 1))
      throw Unrunnable{
          "its module calls an image function with arguments that gpumock does not know"};
    return vector ? call_.b.CreateExtractElement(whole, index) : whole;
  }

  DeviceCall& call_;
  TextureForm form_;
  std::array<Value*, sizeof(TextureOperands) / 4> words_{};
};

// (image, sampler, coordinates), and then the level or the two slopes.
Lowering sampler_of(TextureForm form) {
  return [=](DeviceCall& call) {
    ImageCall image(call, form);
    const unsigned axes = axes_of(form.shape);
    image.locate(2, axes);
    if (form.level == TextureForm::Level::given) image.set(offsetof(TextureOperands, level), 3, 1);
    for (unsigned way = 0; form.level == TextureForm::Level::by_slopes && way < 2; ++way)
      image.set(offsetof(TextureOperands, slopes) + 3 * sizeof(float) * way, 3 + way, axes);
    return image.perform();
  };
}

// (image, coordinates), and for a store the colour.
Lowering accessor_of(Operation operation, TextureShape shape) {
  // To the runtime, a line that is read by index is linear memory.
  const TextureShape as = shape == TextureShape::buffer ? TextureShape::line
                          : shape == TextureShape::line ? TextureShape::plane
                                                        : shape;
  return [=](DeviceCall& call) {
    ImageCall image(call, {.operation = operation,
                           .shape = as,
                           .has_whole_coordinates = true,
                           .outside = TextureForm::Outside::zero,
                           .is_formatted = true});
    image.locate(1, axes_of(shape));
    if (operation == Operation::store) image.set(offsetof(TextureOperands, data), 2, 4);
    return image.perform();
  };
}

Lowering query_of(TextureForm::Query query) {
  return [=](DeviceCall& call) {
    return ImageCall(call,
                     {.operation = Operation::query, .variant = static_cast<std::uint8_t>(query)})
        .perform();
  };
}

}  // namespace

void add_image_functions(Lowerings& all) {
  using enum TextureShape;
  const std::string prefix = "__ockl_image_";
  for (const auto& [suffix, shape] : {std::pair{"_1Db", buffer},
                                      {"_1D", line},
                                      {"_1Da", lines},
                                      {"_2D", plane},
                                      {"_2Da", planes},
                                      {"_3D", volume}}) {
    all[prefix + "load" + suffix] = accessor_of(Operation::sample, shape);
    all[prefix + "channel_data_type" + suffix] = query_of(TextureForm::Query::channel_type);
    all[prefix + "channel_order" + suffix] = query_of(TextureForm::Query::channel_order);
    if (shape == buffer) continue;
    all[prefix + "store" + suffix] = accessor_of(Operation::store, shape);
    all[prefix + "sample" + suffix] = sampler_of({Operation::sample, shape});
    all[prefix + "sample_lod" + suffix] =
        sampler_of({Operation::sample, shape, TextureForm::Level::given});
    all[prefix + "sample_grad" + suffix] =
        sampler_of({Operation::sample, shape, TextureForm::Level::by_slopes});
  }
  for (std::uint8_t component = 0; component < 4; ++component) {
    all[prefix + "gather4" + "rgba"[component] + "_2D"] =
        sampler_of({.operation = Operation::gather, .shape = plane, .variant = component});
  }
}

}  // namespace gpumock::engine::ir::amdgpu
