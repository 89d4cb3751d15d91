// The matrices of a warp. wmma, whose layout is not public, has that of mma.
#include "engine/llvm/ptx/addresses.hpp"
#include "engine/matrix_form.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using Matrix = MatrixForm::Matrix;

// In the order of Element.
Element take_element(Step& step) {
  return static_cast<Element>(
      step.choose(".f16 .bf16 .tf32 .f32 .f64 .e4m3 .e5m2 .s32 .s8 .u8 .s4 .u4 .b1"));
}

MatrixForm take_shape(Step& step) {
  step.ignore(".sync .aligned");
  MatrixForm form;
  StringRef shape = step.take_starting_with(".m");
  step.require(shape.consume_front(".m") && !shape.consumeInteger(10, form.m) &&
               shape.consume_front("n") && !shape.consumeInteger(10, form.n));
  step.require(shape.empty() || (shape.consume_front("k") && !shape.getAsInteger(10, form.k)));
  step.require(form.m % 8 == 0 && form.n % 8 == 0 && form.m * form.n > 0 &&
               form.m * form.n <= 256 && form.k <= 256);
  return form;
}

// Its fragments fill whole registers.
void require_fit(Step& step, const MatrixForm& form) {
  step.require(form.k > 0 && form.k % (4 * form.run_in(Matrix::a)) == 0);
}

unsigned words_in(const MatrixForm& form, Matrix matrix, Element type) {
  return form.elements_in(matrix) * bits_of(type) / 32;
}

// The first `count` words of a list of registers. wmma has some twice.
void read_words(Step& step, std::size_t index, bool are_doubles, unsigned count,
                SmallVectorImpl<Value*>& words) {
  const std::vector<Operand> registers = step.elements_of(step[index]);
  step.require(registers.size() * (are_doubles ? 2 : 1) >= count);
  for (unsigned word = 0; word < count; ++word) {
    words.push_back(
        are_doubles
            ? part_of(step.b, step.read(registers[word / 2], step.b.getInt64Ty()), 32, word % 2)
            : step.read(registers[word], step.b.getInt32Ty()));
  }
}

void write_words(Step& step, bool are_doubles, ArrayRef<Value*> words) {
  const std::vector<Operand> registers = step.elements_of(step[0]);
  const std::size_t width = are_doubles ? 2 : 1;
  step.require(!words.empty() && registers.size() * width % words.size() == 0);
  for (std::size_t index = 0; index < registers.size(); ++index)
    step.write(registers[index], pack(step.b, words.slice(index * width % words.size(), width)));
}

SmallVector<Value*> exchange_words(Step& step, Point::Kind kind, const MatrixForm& form,
                                   ArrayRef<Value*> words, unsigned results) {
  Builder& b = step.b;
  Value* all = Constant::getNullValue(FixedVectorType::get(b.getInt32Ty(), words.size()));
  for (unsigned index = 0; index < words.size(); ++index)
    all = b.CreateInsertElement(all, words[index], index);
  all = step.meet({.kind = kind, .identity = std::bit_cast<std::uint64_t>(form)},
                  Meeting::masked_lanes, all, nullptr, nullptr,
                  FixedVectorType::get(b.getInt32Ty(), results));
  SmallVector<Value*> answer;
  for (unsigned index = 0; index < results; ++index)
    answer.push_back(b.CreateExtractElement(all, index));
  return answer;
}

void multiply_matrices(Step& step) {
  MatrixForm form = take_shape(step);
  const bool is_wmma = step.name == "wmma";
  // A fragment of wmma is the same from either order in memory.
  step.require(is_wmma ? !step.take_one_of(".row .col").empty() &&
                             !step.take_one_of(".row .col").empty()
                       : step.take(".row") && step.take(".col"));
  form.rounding = step.take_rounding();
  form.d = take_element(step);
  form.a = form.b = Element::f16;
  form.c = take_element(step);
  // wmma names the types of A and B only if they are not halves.
  if (!is_wmma || form.d == Element::f64 || (form.c != Element::f16 && form.c != Element::f32)) {
    form.a = form.c;
    form.b = take_element(step);
    form.c = take_element(step);
  }
  form.is_altered = form.a == Element::b1 ? step.choose(".and .xor") == 1 && step.take(".popc")
                                          : form.d == Element::s32 && step.take(".satfinite");
  step.ignore(".popc");
  require_fit(step, form);
  step.require(form.d != Element::f16 || form.a == Element::f16);
  step.require(bits_of(form.a) == bits_of(form.b) && bits_of(form.c) >= 16 &&
               bits_of(form.d) >= 16);
  const bool are_doubles = form.d == Element::f64;
  SmallVector<Value*> words;
  read_words(step, 1, are_doubles, words_in(form, Matrix::a, form.a), words);
  read_words(step, 2, are_doubles, words_in(form, Matrix::b, form.b), words);
  read_words(step, 3, are_doubles, words_in(form, Matrix::c, form.c), words);
  write_words(step, are_doubles,
              exchange_words(step, Point::Kind::matrix_product, form, words,
                             words_in(form, Matrix::c, form.d)));
}

// Each lane loads or stores its own elements.
class FragmentInMemory {
 public:
  FragmentInMemory(Step& step, std::size_t address)
      : step_(step), b_(step.b), form_(take_shape(step)) {
    matrix_ = static_cast<Matrix>(std::min(step.choose(".a .b .c .d"), 2U));
    is_by_rows_ = step.choose(".row .col") == 0;
    form_.a = take_element(step);
    if (matrix_ != Matrix::c) require_fit(step, form_);
    bits_ = std::max(bits_of(form_.a), bits_of(form_.a) < 8 ? 32U : 8U);
    const unsigned rows = matrix_ == Matrix::b ? form_.k : form_.m;
    const unsigned columns = matrix_ == Matrix::a ? form_.k : form_.n;
    stride_ = b_.CreateZExt(
        step.size() > 2 ? step.read_word(2) : b_.getInt32(is_by_rows_ ? columns : rows),
        b_.getInt64Ty());
    start_ = pointer_to(step, step[address], take_space(step), 0);
    Value* lane = b_.CreateZExt(step.lane(), b_.getInt64Ty());
    row_ = b_.CreateLShr(lane, 2);
    column_ = b_.CreateMul(b_.CreateAnd(lane, 3), b_.getInt64(form_.run_in(matrix_)));
    if (matrix_ == Matrix::b) std::swap(row_, column_);
    // Lanes read what others have just written.
    wait_for_warp();
  }

  void load() {
    SmallVector<Value*> parts;
    for (unsigned piece = 0; piece < pieces(); ++piece)
      parts.push_back(b_.CreateLoad(b_.getIntNTy(bits_), place_of(piece)));
    SmallVector<Value*> words;
    for (unsigned word = 0; word < words_in(form_, matrix_, form_.a); ++word)
      words.push_back(bits_ == 64
                          ? part_of(b_, parts[word / 2], 32, word % 2)
                          : pack(b_, makeArrayRef(parts).slice(word * 32 / bits_, 32 / bits_)));
    write_words(step_, bits_ == 64, words);
    wait_for_warp();
  }

  void store() {
    SmallVector<Value*> words;
    read_words(step_, 1, bits_ == 64, words_in(form_, matrix_, form_.a), words);
    for (unsigned piece = 0; piece < pieces(); ++piece) {
      Value* value = bits_ == 64
                         ? pack(b_, makeArrayRef(words).slice(std::size_t{piece} * 2, 2))
                         : part_of(b_, words[piece * bits_ / 32], bits_, piece % (32 / bits_));
      b_.CreateStore(value, place_of(piece));
    }
    wait_for_warp();
  }

 private:
  void wait_for_warp() {
    step_.meet({Point::Kind::barrier}, Meeting::masked_lanes, b_.getInt32(0));
  }
  unsigned pieces() const { return form_.elements_in(matrix_) * bits_of(form_.a) / bits_; }

  Value* place_of(unsigned piece) {
    const unsigned elements = bits_ / bits_of(form_.a);
    const auto [down, across] = form_.place_of(matrix_, piece * elements);
    Value* major = b_.CreateAdd(row_, b_.getInt64(down));
    Value* minor = b_.CreateAdd(column_, b_.getInt64(across));
    if (!is_by_rows_) std::swap(major, minor);
    return b_.CreateGEP(
        b_.getIntNTy(bits_), start_,
        b_.CreateUDiv(b_.CreateAdd(b_.CreateMul(major, stride_), minor), b_.getInt64(elements)));
  }

  Step& step_;
  Builder& b_;
  MatrixForm form_;
  Matrix matrix_{};
  bool is_by_rows_ = false;
  unsigned bits_ = 0;  // of each access
  Value* stride_ = nullptr;
  Value* start_ = nullptr;
  Value* row_ = nullptr;
  Value* column_ = nullptr;
};

MatrixForm take_tile(Step& step) {
  MatrixForm form = take_shape(step);
  form.is_altered = step.take(".trans");
  step.require(form.m == 8 && form.n == 8 && step.take(".b16"));
  return form;
}

// The first lanes give the addresses of the rows. The others' may be anything.
void move_rows(Step& step) {
  Builder& b = step.b;
  const bool is_load = step.name == "ldmatrix";
  const MatrixForm form = take_tile(step);
  const unsigned count = 1U << step.choose(".x1 .x2 .x4");
  Value* pointer = pointer_to(step, step[is_load ? 1 : 0], take_space(step), 0);
  SmallVector<Value*> words;
  if (is_load) {
    step.meet({Point::Kind::barrier}, Meeting::masked_lanes, b.getInt32(0));
    for (unsigned word = 0; word < 4; ++word) words.push_back(b.getInt32(0));
  } else {
    read_words(step, 1, false, count, words);
    words.resize(4, b.getInt32(0));
    words = exchange_words(step, Point::Kind::matrix_store, form, words, 4);
  }
  BasicBlock* before = b.GetInsertBlock();
  BasicBlock* with_row = BasicBlock::Create(b.getContext(), "", &step.names.function);
  BasicBlock* after = BasicBlock::Create(b.getContext(), "", &step.names.function);
  b.CreateCondBr(b.CreateICmpULT(step.lane(), b.getInt32(8 * count)), with_row, after);
  b.SetInsertPoint(with_row);
  Value* row = is_load
                   ? static_cast<Value*>(b.CreateAlignedLoad(b.getInt128Ty(), pointer, Align(16)))
                   : b.CreateAlignedStore(pack(b, words), pointer, Align(16));
  b.CreateBr(after);
  b.SetInsertPoint(after);
  if (!is_load)
    return static_cast<void>(
        step.meet({Point::Kind::barrier}, Meeting::masked_lanes, b.getInt32(0)));
  PHINode* given = b.CreatePHI(row->getType(), 2);
  given->addIncoming(row, with_row);
  given->addIncoming(Constant::getNullValue(row->getType()), before);
  for (unsigned word = 0; word < 4; ++word) words[word] = part_of(b, given, 32, word);
  write_words(step, false, exchange_words(step, Point::Kind::matrix_load, form, words, count));
}

void transpose_tile(Step& step) {
  const MatrixForm form = take_tile(step);
  Value* zero = step.b.getInt32(0);
  const auto rows = exchange_words(step, Point::Kind::matrix_store, MatrixForm(),
                                   {step.read_word(1), zero, zero, zero}, 4);
  step.give(exchange_words(step, Point::Kind::matrix_load, form, rows, 1)[0]);
}

}  // namespace

void add_matrix_instructions(Translations& all) {
  all["mma"] = multiply_matrices;
  all["wmma"] = [](Step& step) {
    const unsigned form = step.choose(".load .store .mma");
    form == 0   ? FragmentInMemory(step, 1).load()
    : form == 1 ? FragmentInMemory(step, 0).store()
                : multiply_matrices(step);
  };
  all["ldmatrix"] = all["stmatrix"] = move_rows;
  all["movmatrix"] = transpose_tile;
}

}  // namespace gpumock::engine::ir::ptx
