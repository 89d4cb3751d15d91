#include "device_code/cuda/ptx/body_check.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/ptx/body.hpp"
#include "device_code/cuda/ptx/vocabulary.hpp"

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

class BodyChecker final : public BodyListener {
 public:
  BodyChecker(Lexer& lexer, SymbolTable& symbols) : lexer_(lexer), symbols_(symbols) {}

  void check(std::size_t function, const std::vector<Declaration>& parameters) {
    open_block();
    for (const Declaration& parameter : parameters) add_name(parameter.declarator);
    read_body(lexer_, *this);
    for (const std::string_view name : blocks_.back().pending)
      lexer_.fail_at(name, fmt::format("'{}' is not a declared register, label or symbol", name));
    std::sort(uses_.begin(), uses_.end());
    uses_.erase(std::unique(uses_.begin(), uses_.end()), uses_.end());
    symbols_[function].uses = std::move(uses_);
    symbols_[function].code.private_bytes = local_bytes_;
    symbols_[function].calls_indirectly = calls_indirectly_;
  }

 private:
  void open_block() override { blocks_.emplace_back(); }

  void close_block() override {
    const Block closed = std::move(blocks_.back());
    blocks_.pop_back();
    for (const std::string_view name : closed.pending) {
      if (!closed.names.contains(name)) blocks_.back().pending.push_back(name);
    }
  }

  void declare(Declaration declaration, bool is_extern) override {
    const auto& [specifiers, declarator] = declaration;
    if (specifiers.space == ".local") {
      local_bytes_ = core::round_up(local_bytes_, specifiers.alignment) + declarator.storage.size;
    } else if (specifiers.space != ".reg" && specifiers.space != ".param") {
      Symbol symbol = variable_symbol(lexer_, specifiers, declarator, is_extern);
      for (const Variable::Pointer& pointer : symbol.storage.pointers) {
        const auto is_target = [&](std::size_t used) {
          return symbols_[used].name == pointer.target;
        };
        if (const auto found = std::find_if(uses_.rbegin(), uses_.rend(), is_target);
            found != uses_.rend())
          symbol.uses.push_back(*found);
      }
      uses_.push_back(symbols_.add_unlisted(std::move(symbol)));
    }
    add_name(declarator);
  }

  void declare_function(std::string_view name) override {
    symbols_.declare(
        lexer_, name,
        {.kind = SymbolKind::function, .linkage = Linkage::visible, .is_defined = false});
  }

  void use_in_initialiser(std::string_view name) override { use(name, true); }
  void label(std::string_view name) override { add_name({.name = name}); }
  void line(const LineDirective& /*directive*/) override {}

  void list_targets(std::string_view directive, Lexer& /*lexer*/) override {
    calls_indirectly_ = calls_indirectly_ || directive != ".branchtargets";
    // Not operands: a prototype has types, and a list of labels may be abbreviated as L<4>.
    directive == ".calltargets" ? skim_operands(true) : lexer_.skip_past(";");
  }

  void instruction(Guard guard, std::string_view name, Lexer& /*lexer*/) override {
    if (!guard.predicate.empty()) use(guard.predicate, false);
    skim_operands(name != "call");
  }

  void skim_operands(bool takes_addresses) {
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
      if (token.kind == TokenKind::name) use(token.text, takes_addresses);
      if (token.kind != TokenKind::directive) after_value = is_value || mark == ']' || mark == '}';
      lexer_.take();
    }
  }

  void add_name(const Declarator& declarator) {
    const std::string_view name = declarator.name;
    Block& block = blocks_.back();
    const bool is_new = declarator.count ? block.counts.emplace(name, *declarator.count).second
                                         : block.names.insert(name).second;
    if (!is_new && name != "_") lexer_.fail_at(name, fmt::format("'{}' is defined twice", name));
  }

  void use(std::string_view name, bool takes_address) {
    const auto declares = [&](const Block& block) { return block.declares(name); };
    if (std::any_of(blocks_.rbegin(), blocks_.rend(), declares)) return;
    if (const auto index = symbols_.find(name)) {
      uses_.push_back(*index);
      symbols_[*index].is_address_taken |= takes_address;
      // A call that names a variable goes through that table of functions.
      calls_indirectly_ = calls_indirectly_ || (!takes_address && !symbols_[*index].is_code());
    } else if (!is_predefined(name)) {
      blocks_.back().pending.push_back(name);
    }
  }

  Lexer& lexer_;
  SymbolTable& symbols_;
  std::vector<Block> blocks_;  // the first holds the parameters
  std::vector<std::size_t> uses_;
  std::size_t local_bytes_ = 0;
  bool calls_indirectly_ = false;
};

}  // namespace

void check_body(Lexer& lexer, SymbolTable& symbols, std::size_t function,
                const std::vector<Declaration>& parameters) {
  BodyChecker(lexer, symbols).check(function, parameters);
}

}  // namespace gpumock::device_code::cuda::ptx
