#include "device_code/cuda/ptx/declaration.hpp"

#include <algorithm>
#include <bit>

namespace gpumock::device_code::cuda::ptx {
namespace {

// Beyond any device's memory, and small enough that sizes can be added.
constexpr std::uint64_t max_variable_bytes = std::uint64_t{1} << 44;
constexpr std::uint64_t max_alignment = std::uint64_t{1} << 31;

// 0 for a word that is not a type.
std::size_t size_of_type(std::string_view type) {
  if (is_among(type, " .b8 .u8 .s8 .pred ")) return 1;
  if (is_among(type, " .b16 .u16 .s16 .f16 .bf16 ")) return 2;
  if (is_among(type, " .b32 .u32 .s32 .f32 .f16x2 .bf16x2 .tf32 ")) return 4;
  if (is_among(type, " .b64 .u64 .s64 .f64 .f32x2 .texref .samplerref .surfref ")) return 8;
  return type == ".b128" ? 16 : 0;
}

std::size_t read_alignment(Lexer& lexer) {
  const std::uint64_t alignment = lexer.expect_integer("an alignment");
  if (!std::has_single_bit(alignment) || alignment > max_alignment)
    lexer.fail("alignment {} is not a power of two up to {}", alignment, max_alignment);
  return alignment;
}

void append_element(const Lexer& lexer, const Specifiers& specifiers, Constant value,
                    Variable& storage) {
  std::vector<std::byte>& bytes = storage.initial_bytes;
  if (!value.symbol.empty()) storage.pointers.push_back({bytes.size(), std::string(value.symbol)});
  const char family = specifiers.type[1];
  if (family != 'b' && value.is_floating() != (family == 'f'))
    lexer.fail("the initial value does not suit type {}", specifiers.type);
  // ptxas narrows a double, but does not widen a float that is given by its bits.
  if (value.type == Constant::Type::real && specifiers.scalar_bytes == sizeof(float))
    value.bits = std::bit_cast<std::uint32_t>(static_cast<float>(value.as_double()));
  for (std::size_t i = 0; i < specifiers.scalar_bytes; ++i, value.bits >>= 8)
    bytes.push_back(static_cast<std::byte>(value.bits));
}

// ptxas stores the values one after another: it does not pad an inner list that is short.
void read_initialiser(Lexer& lexer, const Specifiers& specifiers, const SymbolUser& use,
                      Variable& storage) {
  std::size_t depth = 0;
  for (;;) {
    bool opened = false;
    for (; lexer.accept("{"); opened = true) ++depth;
    if (!opened || !lexer.at("}"))
      append_element(lexer, specifiers, read_constant(lexer, use), storage);
    while (depth > 0 && lexer.accept("}")) --depth;
    if (depth == 0) return;
    lexer.expect(",");
  }
}

bool at_state_space(const Lexer& lexer) {
  return lexer.at(TokenKind::directive) &&
         is_among(lexer.peek().text, " .reg .param .local .shared .global .const .tex ");
}

}  // namespace

bool at_declaration(const Lexer& lexer) { return at_state_space(lexer) || lexer.at(".align"); }

bool read_attributes(Lexer& lexer) {
  bool is_managed = false;
  lexer.expect("(");
  do {
    if (lexer.accept(".unified")) {
      lexer.skip_past(")");
    } else {
      lexer.expect(".managed");
      is_managed = true;
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return is_managed;
}

Specifiers read_specifiers(Lexer& lexer) {
  Specifiers specifiers;
  if (lexer.accept(".align")) specifiers.alignment = read_alignment(lexer);
  if (!at_state_space(lexer)) lexer.fail_expecting("a state space such as .param");
  specifiers.space = lexer.take().text;
  if (specifiers.space == ".const" && lexer.accept("[")) lexer.skip_past("]");  // a bank
  while (lexer.at(TokenKind::directive)) {
    const std::string_view word = lexer.take().text;
    if (word == ".align") {
      specifiers.alignment = std::max(specifiers.alignment, read_alignment(lexer));
    } else if (word == ".attribute") {
      specifiers.is_managed |= read_attributes(lexer);
    } else if (word == ".ptr") {
      specifiers.is_pointer = true;
      // This space and alignment are those of the memory pointed to.
      if (at_state_space(lexer) ||
          is_among(lexer.peek().text, " .generic .texref .samplerref .surfref "))
        lexer.take();
      if (lexer.accept(".align")) read_alignment(lexer);
    } else if (is_among(word, " .v2 .v4 .v8 ")) {
      specifiers.lanes = word[2] - '0';
    } else if (specifiers.type.empty() && size_of_type(word) != 0) {
      specifiers.type = word;
      specifiers.scalar_bytes = size_of_type(word);
    } else {
      lexer.fail("unexpected '{:.80}' in a declaration", word);
    }
  }
  if (specifiers.type.empty()) lexer.fail_expecting("a type");
  if (specifiers.type == ".pred" && specifiers.space != ".reg")
    lexer.fail("a predicate must be a register");
  specifiers.alignment = std::max(specifiers.alignment, specifiers.scalar_bytes * specifiers.lanes);
  return specifiers;
}

Declarator read_declarator(Lexer& lexer, const Specifiers& specifiers, const SymbolUser& use) {
  Declarator declarator{.name = lexer.expect(TokenKind::name, "a name")};
  if (lexer.accept("<")) {
    declarator.count = lexer.expect_integer("a count");
    lexer.expect(">");
  }
  Variable& storage = declarator.storage;
  storage.alignment = specifiers.alignment;
  storage.is_managed = specifiers.is_managed;
  std::size_t known_bytes = specifiers.scalar_bytes * specifiers.lanes;
  bool has_length = true;
  while (lexer.accept("[")) {
    const std::uint64_t length = lexer.at("]") ? 0 : read_constant(lexer, use).bits;
    lexer.expect("]");
    if (length > max_variable_bytes / known_bytes) lexer.fail("'{}' is too large", declarator.name);
    if (length == 0) has_length = false;
    known_bytes *= std::max<std::uint64_t>(length, 1);
  }
  storage.size = has_length ? known_bytes : 0;
  if (!lexer.accept("=")) return declarator;

  if (specifiers.space != ".global" && specifiers.space != ".const")
    lexer.fail("'{}' is in {}, which takes no initial value", declarator.name, specifiers.space);
  if (specifiers.is_opaque()) {
    lexer.skip_past("}");
    return declarator;
  }
  read_initialiser(lexer, specifiers, use, storage);
  if (!has_length)
    storage.size = (storage.initial_bytes.size() + known_bytes - 1) / known_bytes * known_bytes;
  if (storage.initial_bytes.size() > storage.size)
    lexer.fail("'{}' has more initial values than elements", declarator.name);
  std::erase_if(storage.pointers, [&](const Variable::Pointer& pointer) {
    return pointer.offset + sizeof(std::uint64_t) > storage.initial_bytes.size();
  });
  return declarator;
}

std::vector<Declaration> read_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    const Specifiers specifiers = read_specifiers(lexer);
    if (specifiers.space != ".param" && specifiers.space != ".reg")
      lexer.fail("a parameter cannot be in {}", specifiers.space);
    parameters.push_back(
        {specifiers, read_declarator(lexer, specifiers, [&](std::string_view name) {
           lexer.fail("'{}' is not a constant", name);
         })});
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

}  // namespace gpumock::device_code::cuda::ptx
