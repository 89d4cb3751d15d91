// Textures and surfaces. The runtime does the work.
#include <bit>

#include "engine/llvm/ptx/step.hpp"
#include "engine/texture_form.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using core::TextureShape;
using Operation = TextureForm::Operation;

class TextureUse {
 public:
  TextureUse(Step& step, Operation operation, std::size_t place)
      : step_(step), place_(step[place]) {
    form.operation = operation;
    step.require(place_.kind == Operand::Kind::address);
  }

  // Takes the geometry, and reads the coordinates that follow the handle.
  void locate() {
    form.shape = static_cast<TextureShape>(1 + step_.choose(".1d .2d .3d .a1d .a2d .cube .acube"));
    // A sampler between the two is OpenCL's, which has no objects.
    step_.require(place_.parts.size() == 2);
    std::vector<Operand> all = step_.elements_of(place_.parts[1]);
    const std::size_t first = has_layers(form.shape) ? 1 : 0;
    const std::size_t axes = is_cube(form.shape) ? 3 : axes_of(form.shape);
    step_.require(all.size() >= first + axes);
    if (first != 0) set(offsetof(TextureOperands, layer), {all[0]}, step_.b.getInt32Ty());
    set(offsetof(TextureOperands, coordinates), ArrayRef(all).slice(first, axes),
        coordinate_type());
  }

  Type* coordinate_type() const {
    return form.has_whole_coordinates ? step_.b.getInt32Ty() : step_.b.getFloatTy();
  }

  // Of those that pad a vector to four, only three count.
  void set_vector(std::size_t offset, std::size_t operand, Type* type) {
    const std::vector<Operand> all = step_.elements_of(step_[operand]);
    set(offset, ArrayRef(all).take_front(3), type);
  }

  void set(std::size_t offset, ArrayRef<Operand> operands, Type* type) {
    for (const Operand& operand : operands) {
      words_[offset / 4] = as_integer(step_.b, step_.read(operand, type));
      offset += 4;
    }
  }

  void set_data(std::size_t operand, Type* type, std::size_t count) {
    SmallVector<Value*> parts;
    for (const Operand& part : step_.elements_of(step_[operand]))
      parts.push_back(step_.read(part, type));
    form.bytes = count * type->getPrimitiveSizeInBits() / 8;
    step_.require(parts.size() == count && form.bytes <= sizeof(TextureOperands::data));
    Value* whole = step_.b.CreateZExt(pack(step_.b, parts), step_.b.getInt128Ty());
    for (unsigned word = 0; word < 4; ++word) words_[word] = part_of(step_.b, whole, 32, word);
  }

  // Returns the 16 bytes of the result.
  Value* perform() {
    Operand handle = place_.parts.empty() ? place_ : place_.parts[0];
    if (place_.parts.empty()) handle.kind = Operand::Kind::name;
    Builder& b = step_.b;
    SmallVector<Value*> arguments{step_.read(handle, b.getInt64Ty()),
                                  b.getInt64(std::bit_cast<std::uint64_t>(form))};
    for (Value* word : words_) arguments.push_back(word ? word : b.getInt32(0));
    return step_.call("__ptx_texture", b.getInt128Ty(), arguments);
  }

  TextureForm form;

 private:
  Step& step_;
  const Operand& place_;
  std::array<Value*, sizeof(TextureOperands) / 4> words_{};
};

// To the elements of the destination, which may have a predicate that says the texels are resident.
void give_parts(Step& step, ArrayRef<Value*> parts) {
  const Operand& whole = step[0];
  const bool has_predicate = whole.kind == Operand::Kind::pair;
  const std::vector<Operand> places = step.elements_of(has_predicate ? whole.parts[0] : whole);
  step.require(places.size() == parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index)
    step.write(places[index], parts[index]);
  if (has_predicate) step.write(whole.parts[1], step.b.getTrue());
}

SmallVector<Value*> parts_of(Builder& b, Value* whole, unsigned bits, unsigned count) {
  SmallVector<Value*> parts;
  for (unsigned index = 0; index < count; ++index) parts.push_back(part_of(b, whole, bits, index));
  return parts;
}

void fetch_texels(Step& step) {
  Builder& b = step.b;
  TextureUse use(step, step.name == "tex" ? Operation::sample : Operation::gather, 1);
  TextureForm& form = use.form;
  if (form.operation == Operation::gather) form.variant = step.choose(".r .g .b .a");
  const StringRef level = step.take_one_of(".base .level .grad");
  form.level = level == ".level"  ? TextureForm::Level::given
               : level == ".grad" ? TextureForm::Level::by_slopes
                                  : TextureForm::Level::base;
  step.ignore(".v2 .v4");
  const DataType& type = step.take_type();
  step.require(type.element_bits == 32 || type.is(".f16") || type.is(".f16x2"));
  form.has_whole_coordinates = step.choose(".f32 .s32") == 1;
  step.require(!form.has_whole_coordinates || form.level == TextureForm::Level::base);
  use.locate();
  std::size_t next = 2;
  if (form.level == TextureForm::Level::given)
    use.set_vector(offsetof(TextureOperands, level), next++, use.coordinate_type());
  for (unsigned way = 0; form.level == TextureForm::Level::by_slopes && way < 2; ++way)
    use.set_vector(offsetof(TextureOperands, slopes) + 3 * sizeof(float) * way, next++,
                   b.getFloatTy());
  // What is no vector here is a depth to compare with, which is left over and so refused.
  if (next < step.size() && step.instruction().operands[next].kind == Operand::Kind::vector)
    use.set_vector(offsetof(TextureOperands, offsets), next, b.getInt32Ty());
  SmallVector<Value*> parts = parts_of(b, use.perform(), 32, 4);
  if (type.element_bits == 16) {
    for (Value*& part : parts)
      part = as_integer(b, b.CreateFPTrunc(b.CreateBitCast(part, b.getFloatTy()), b.getHalfTy()));
    if (type.count == 2) parts = {pack(b, {parts[0], parts[1]}), pack(b, {parts[2], parts[3]})};
  }
  give_parts(step, parts);
}

void query_texture(Step& step) {
  TextureUse use(step, Operation::query, 1);
  use.form.has_whole_coordinates = true;
  // It has no geometry, so this only tells the runtime which kind of object is meant.
  use.form.shape = step.name == "suq" ? TextureShape::line : TextureShape::buffer;
  if (step.take(".level")) {
    use.form.level = TextureForm::Level::given;
    use.set_vector(offsetof(TextureOperands, level), 2, step.b.getInt32Ty());
  }
  use.form.variant = step.choose(".width .height .depth");
  step.choose(".b32");
  step.give(part_of(step.b, use.perform(), 32, 0));
}

void use_surface(Step& step) {
  const Operation operation = step.name == "suld"   ? Operation::load
                              : step.name == "sust" ? Operation::store
                                                    : Operation::reduce;
  TextureUse use(step, operation, operation == Operation::load ? 1 : 0);
  TextureForm& form = use.form;
  form.has_whole_coordinates = true;
  form.is_formatted = step.choose(".b .p") == 1;
  form.outside = static_cast<TextureForm::Outside>(step.choose(".trap .clamp .zero"));
  step.ignore(".ca .cg .cs .cv .wb .wt");
  const unsigned count = step.take(".v2") ? 2 : step.take(".v4") ? 4 : 1;
  const DataType& type = step.take_integer_type();
  use.locate();
  if (operation == Operation::reduce) {
    form.variant = step.choose(".add .and .or .min .max");
    if (type.is_signed() && form.variant >= static_cast<int>(TextureForm::Reduction::minimum))
      form.variant += 2;
  }
  if (operation != Operation::load) {
    use.set_data(1, type.in(step.b.getContext()), count);
    use.perform();
    return;
  }
  form.bytes = count * type.bits() / 8;
  step.require(!form.is_formatted && form.bytes <= sizeof(TextureOperands::data));
  give_parts(step, parts_of(step.b, use.perform(), type.bits(), count));
}

}  // namespace

void add_texture_instructions(Translations& all) {
  all["tex"] = all["tld4"] = fetch_texels;
  all["txq"] = all["suq"] = query_texture;
  all["suld"] = all["sust"] = all["sured"] = use_surface;
}

}  // namespace gpumock::engine::ir::ptx
