#include "device_code/cuda/ptx/body.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/ptx/vocabulary.hpp"
#include "device_code/elf_file.hpp"

namespace gpumock::device_code::cuda::ptx {
namespace {

struct Block {
  std::unordered_set<std::string_view> names;
  std::unordered_map<std::string_view, std::uint64_t> counts;  // of names such as %r<4>
  std::vector<std::string_view> pending;                       // used, and perhaps later labels

  bool declares(std::string_view name) const {
    if (names.contains(name)) return true;
    const char* const end = name.data() + name.size();
    for (std::size_t digits = 1; digits < name.size() && digits < 20; ++digits) {
      std::uint64_t number = 0;
      if (std::from_chars(end - digits, end, number).ptr != end) break;
      const auto stem = counts.find(name.substr(0, name.size() - digits));
      if (stem != counts.end() && number < stem->second) return true;
    }
    return false;
  }
};

class BodyReader {
 public:
  BodyReader(Lexer& lexer, SymbolTable& symbols) : lexer_(lexer), symbols_(symbols) {}

  void read(std::size_t function, const std::vector<Declarator>& parameters) {
    blocks_.emplace_back();
    for (const Declarator& parameter : parameters) declare(parameter);
    lexer_.expect("{");
    blocks_.emplace_back();
    while (blocks_.size() > 1) read_statement();
    for (const std::string_view name : blocks_.back().pending)
      lexer_.fail_at(name, fmt::format("'{}' is not a declared register, label or symbol", name));
    std::sort(uses_.begin(), uses_.end());
    uses_.erase(std::unique(uses_.begin(), uses_.end()), uses_.end());
    symbols_[function].uses = std::move(uses_);
    symbols_[function].code.private_bytes = local_bytes_;
  }

 private:
  static constexpr std::size_t max_nesting = 1000;

  void read_statement() {
    if (lexer_.at(TokenKind::name)) {
      const std::string_view name = lexer_.take().text;
      lexer_.accept(":") ? read_label(name) : read_instruction(name);
    } else if (lexer_.accept("@")) {
      lexer_.accept("!");
      use(lexer_.expect(TokenKind::name, "a predicate"));
      read_instruction(lexer_.expect(TokenKind::name, "an instruction"));
    } else if (lexer_.accept("{")) {
      if (blocks_.size() > max_nesting) lexer_.fail("blocks nest more than {} deep", max_nesting);
      blocks_.emplace_back();
    } else if (lexer_.accept("}")) {
      close_block();
    } else if (at_declaration(lexer_) || lexer_.at(".extern") || lexer_.at(".func")) {
      const bool is_extern = lexer_.accept(".extern");
      lexer_.accept(".func") ? read_prototype() : read_variables(is_extern);
    } else if (!skip_annotation(lexer_)) {
      lexer_.fail_expecting("a statement or '}'");
    }
  }

  void close_block() {
    const Block closed = std::move(blocks_.back());
    blocks_.pop_back();
    for (const std::string_view name : closed.pending) {
      if (!closed.names.contains(name)) blocks_.back().pending.push_back(name);
    }
  }

  void read_label(std::string_view name) {
    declare({.name = name});
    // Not operands: a prototype has types, and a list of labels may be abbreviated as L<4>.
    if (lexer_.accept(".callprototype") || lexer_.accept(".branchtargets")) {
      lexer_.skip_past(";");
    } else if (lexer_.accept(".calltargets")) {
      read_operands();
    }
  }

  void read_instruction(std::string_view name) {
    if (!is_instruction(name)) lexer_.fail_at(name, fmt::format("unknown instruction '{}'", name));
    read_operands();
  }

  void read_operands() {
    std::string closers;
    bool after_value = false;
    while (!closers.empty() || !lexer_.accept(";")) {
      const Token token = lexer_.peek();
      const bool is_value = token.kind == TokenKind::name || token.kind == TokenKind::number;
      const char mark = token.kind == TokenKind::punctuation ? token.text[0] : '\0';
      const bool closes = mark == ')' || mark == ']' || mark == '}';
      if ((is_value && after_value) || (closes && !closers.ends_with(mark)) || mark == ';' ||
          mark == '@' || token.kind == TokenKind::end)
        lexer_.fail_expecting(fmt::format("'{}'", closers.empty() ? ';' : closers.back()));
      if (closes) closers.pop_back();
      if (mark == '(') closers += ')';
      if (mark == '[') closers += ']';
      if (mark == '{') closers += '}';
      if (token.kind == TokenKind::name) use(token.text);
      if (token.kind != TokenKind::directive) after_value = is_value || mark == ']' || mark == '}';
      lexer_.take();
    }
  }

  // Inline assembly declares the functions that it calls in this way.
  void read_prototype() {
    if (lexer_.accept("(")) lexer_.skip_past(")");
    symbols_.declare(
        lexer_, lexer_.expect(TokenKind::name, "a function's name"),
        {.kind = SymbolKind::function, .linkage = Linkage::visible, .is_defined = false});
    lexer_.skip_past(";");
  }

  void read_variables(bool is_extern) {
    const Specifiers specifiers = read_specifiers(lexer_);
    do {
      const Declarator declarator =
          read_declarator(lexer_, specifiers, [&](std::string_view name) { use(name); });
      if (specifiers.space == ".local") {
        local_bytes_ = core::round_up(local_bytes_, specifiers.alignment) + declarator.storage.size;
      } else if (specifiers.space != ".reg" && specifiers.space != ".param") {
        uses_.push_back(
            symbols_.add_unlisted(variable_symbol(lexer_, specifiers, declarator, is_extern)));
      }
      declare(declarator);
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void declare(const Declarator& declarator) {
    const std::string_view name = declarator.name;
    Block& block = blocks_.back();
    const bool is_new = declarator.count ? block.counts.emplace(name, *declarator.count).second
                                         : block.names.insert(name).second;
    if (!is_new && name != "_") lexer_.fail_at(name, fmt::format("'{}' is defined twice", name));
  }

  void use(std::string_view name) {
    const auto declares = [&](const Block& block) { return block.declares(name); };
    if (std::any_of(blocks_.rbegin(), blocks_.rend(), declares)) return;
    if (const auto index = symbols_.find(name)) {
      uses_.push_back(*index);
    } else if (!is_predefined(name)) {
      blocks_.back().pending.push_back(name);
    }
  }

  Lexer& lexer_;
  SymbolTable& symbols_;
  std::vector<Block> blocks_;  // the first holds the parameters
  std::vector<std::size_t> uses_;
  std::size_t local_bytes_ = 0;
};

void skip_source_position(Lexer& lexer) {
  for (const char* part : {"a file number", "a line", "a column"}) lexer.expect_integer(part);
}

}  // namespace

void read_body(Lexer& lexer, SymbolTable& symbols, std::size_t function,
               const std::vector<Declarator>& parameters) {
  BodyReader(lexer, symbols).read(function, parameters);
}

bool skip_annotation(Lexer& lexer) {
  if (lexer.accept(".loc")) {
    skip_source_position(lexer);
    while (lexer.accept(",")) {
      if (lexer.accept("inlined_at")) {
        skip_source_position(lexer);
        continue;
      }
      lexer.expect("function_name");
      lexer.take();  // a label or a section
      if (lexer.accept("+")) lexer.expect_integer("an offset");
    }
  } else if (lexer.accept(".file")) {
    lexer.expect_integer("a file number");
    lexer.expect(TokenKind::string, "a file name");
    if (lexer.at(TokenKind::string)) lexer.take();  // the first was its directory
    while (lexer.accept(",")) lexer.expect_integer("a time stamp or a size");
  } else if (lexer.accept(".pragma")) {
    do {
      lexer.expect(TokenKind::string, "a string");
    } while (lexer.accept(","));
    lexer.expect(";");
  } else {
    return false;
  }
  return true;
}

}  // namespace gpumock::device_code::cuda::ptx
