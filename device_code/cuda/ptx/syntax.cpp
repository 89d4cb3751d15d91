#include "device_code/cuda/ptx/syntax.hpp"

#include <algorithm>

namespace gpumock::device_code::cuda::ptx {
namespace {

constexpr std::uint64_t max_branch_targets = 1 << 16;

class OperandReader {
 public:
  explicit OperandReader(Lexer& lexer) : lexer_(lexer) {}

  std::vector<Operand> read_until(std::string_view closer, int depth = 0) {
    std::vector<Operand> operands;
    if (lexer_.accept(closer)) return operands;
    if (depth > 2) lexer_.fail("operands are nested too deep");
    do {
      Operand operand = read_one(depth);
      if (lexer_.accept("|"))
        operand = {.kind = Operand::Kind::pair, .parts = {std::move(operand), read_one(depth)}};
      operands.push_back(std::move(operand));
    } while (lexer_.accept(","));
    lexer_.expect(closer);
    return operands;
  }

  bool has_lists = false;  // or else a parenthesis starts a constant

 private:
  Operand read_one(int depth) {
    if (lexer_.accept("{"))
      return {.kind = Operand::Kind::vector, .parts = read_until("}", depth + 1)};
    if (has_lists && lexer_.accept("("))
      return {.kind = Operand::Kind::list, .parts = read_until(")", depth + 1)};
    if (!lexer_.accept("[")) return read_value();
    std::vector<Operand> parts = read_until("]", depth + 1);
    Operand address = parts.size() == 1 ? parts[0] : Operand{.parts = std::move(parts)};
    address.kind = Operand::Kind::address;
    return address;
  }

  Operand read_value() {
    Lexer ahead = lexer_;
    Operand operand{.is_negated = ahead.accept("!") || ahead.accept("-")};
    if (!ahead.at(TokenKind::name) || ahead.at("WARP_SZ"))
      return {.kind = Operand::Kind::constant, .constant = read_number()};
    lexer_ = ahead;
    operand.name = lexer_.take().text;
    if (lexer_.at(TokenKind::directive)) operand.selector = lexer_.take().text;
    if (lexer_.at("+") || lexer_.at("-")) operand.constant = read_number();
    return operand;
  }

  Constant read_number() {
    return read_constant(
        lexer_, [&](std::string_view name) { lexer_.fail("'{}' is not a constant", name); });
  }

  Lexer& lexer_;
};

class TreeBuilder final : public BodyListener {
 public:
  TreeBuilder(const Source& source, Function& function)
      : source_(source), function_(function), counted_to_(source.text.data()) {
    function.blocks.emplace_back();
  }

 private:
  void open_block() override {
    function_.blocks.push_back({block_});
    block_ = function_.blocks.size() - 1;
  }
  void close_block() override { block_ = function_.blocks[block_].parent; }
  void declare(Declaration declaration, bool /*is_extern*/) override {
    function_.blocks[block_].declarations.push_back(std::move(declaration));
  }
  void declare_function(std::string_view /*name*/) override {}
  void use_in_initialiser(std::string_view /*name*/) override {}
  void label(std::string_view name) override {
    function_.instructions.push_back({true, name, block_});
  }

  void list_targets(std::string_view directive, Lexer& lexer) override {
    auto& targets = function_.blocks[block_].branch_targets[function_.instructions.back().name];
    function_.instructions.pop_back();
    if (directive != ".branchtargets") return lexer.skip_past(";");
    do {
      const std::string name(lexer.expect(TokenKind::name, "a label"));
      if (!lexer.accept("<")) {
        targets.push_back(name);
        continue;
      }
      const std::uint64_t count = std::min(lexer.expect_integer("a count"), max_branch_targets);
      for (std::uint64_t number = 0; number < count; ++number)
        targets.push_back(name + std::to_string(number));
      lexer.expect(">");
    } while (lexer.accept(","));
    lexer.expect(";");
  }

  void instruction(Guard guard, std::string_view name, Lexer& lexer) override {
    ptx_line_ += std::count(std::exchange(counted_to_, name.data()), name.data(), '\n');
    Instruction added{.name = name,
                      .block = block_,
                      .guard = guard,
                      .ptx_line = ptx_line_,
                      .position = position_};
    while (lexer.at(TokenKind::directive)) added.modifiers.push_back(lexer.take().text);
    OperandReader reader(lexer);
    reader.has_lists = name == "call";
    added.operands = reader.read_until(";");
    function_.instructions.push_back(std::move(added));
  }

  void line(const LineDirective& directive) override {
    // Line 0 is for code that the compiler has merged from several.
    if (directive.place[1] == 0) return;
    Position position = position_at(directive.place);
    if (directive.inlined_at) {
      position.function = function_named_at(directive.function_label);
      const auto [caller, is_new] =
          latest_.try_emplace(*directive.inlined_at, function_.positions.size());
      if (is_new) function_.positions.push_back(position_at(*directive.inlined_at));
      position.caller = caller->second;
    }
    position_ = latest_[directive.place] = function_.positions.size();
    function_.positions.push_back(std::move(position));
  }

  Position position_at(const LineDirective::Place& place) const {
    const auto file = source_.files.find(place[0]);
    return {file == source_.files.end() ? "" : file->second, static_cast<unsigned>(place[1])};
  }

  const std::string& function_named_at(std::string_view label) {
    const auto [entry, is_new] = functions_.try_emplace(label);
    const std::string_view strings = source_.debug_strings;
    const std::size_t at = is_new ? strings.find(std::string(label) + ':') : strings.npos;
    if (at == strings.npos) return entry->second;
    Lexer lexer(source_.text, strings.substr(at + label.size() + 1));
    std::string symbol;
    while (lexer.accept(".b8") || lexer.accept(","))
      symbol += static_cast<char>(lexer.expect_integer("a byte"));
    return entry->second = symbol.substr(0, symbol.find('\0'));
  }

  const Source& source_;
  Function& function_;
  std::size_t block_ = 0;
  const char* counted_to_;
  unsigned ptx_line_ = 1;
  std::optional<std::size_t> position_;
  std::map<LineDirective::Place, std::size_t> latest_;
  std::map<std::string_view, std::string> functions_;
};

}  // namespace

Function parse_function(const Symbol& symbol) {
  Lexer lexer(symbol.source->text, symbol.text);
  Function function{.results = read_parameters(lexer)};
  lexer.take();
  function.parameters = read_parameters(lexer);
  while (!lexer.at("{")) lexer.take();
  TreeBuilder builder(*symbol.source, function);
  read_body(lexer, builder);
  return function;
}

}  // namespace gpumock::device_code::cuda::ptx
