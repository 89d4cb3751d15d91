#include "device_code/cuda/ptx/module.hpp"

#include <limits>

#include "core/support/checked_math.hpp"
#include "device_code/cuda/ptx/body.hpp"
#include "device_code/cuda/ptx/body_check.hpp"
#include "device_code/cuda/ptx/header.hpp"

namespace gpumock::device_code::cuda::ptx {
namespace {

// Parameters are aligned within the constant bank that holds them, and start at this offset of it.
std::size_t parameter_base(unsigned architecture) {
  return architecture >= 100 ? 0x380 : architecture >= 90 ? 0x210 : 0x160;
}

class ModuleReader {
 public:
  ModuleReader(std::string_view text, const Target& target)
      : source_(std::make_shared<Source>(Source{std::string(text)})),
        lexer_(source_->text),
        target_(target),
        header_(read_header(lexer_, target)) {}

  Unit read() {
    while (!lexer_.at(TokenKind::end)) read_directive();
    if (header_.is_debug && !has_sections_)
      lexer_.fail(".target has 'debug', but the module has no debug section");
    for (const std::string_view name : promised_) {
      const auto index = symbols_.find(name);
      if (index && !symbols_[*index].is_defined && !is_system_call(std::string(name)))
        lexer_.fail_at(name, fmt::format("'{}' has no body, and is not .extern", name));
    }
    for (const auto& [user, name] : initialiser_uses_) {
      const auto used = symbols_.find(name);
      if (!used) lexer_.fail_at(name, fmt::format("'{}' is not declared", name));
      symbols_[user].uses.push_back(*used);
      symbols_[*used].is_address_taken = true;
    }
    source_->is_debug = header_.is_debug;
    Unit unit{.symbols = symbols_.release(),
              .ptx_target = header_.architecture.number,
              .binary_target = target_.architecture,
              .sources = {source_}};
    for (Symbol& symbol : unit.symbols) symbol.source = source_.get();
    return unit;
  }

 private:
  void read_directive() {
    if (lexer_.accept(".file")) {
      source_->files.insert(read_file_directive(lexer_));
    } else if (lexer_.accept(".section")) {
      const std::string_view name = lexer_.peek().text;
      lexer_.skip_past("{");
      lexer_.skip_past("}");
      if (name == ".debug_str") source_->debug_strings = lexer_.since(name);
      has_sections_ = true;
    } else if (lexer_.accept(".alias")) {
      read_alias();
    } else if (!skip_annotation(lexer_)) {
      read_symbol();
    }
  }

  void read_symbol() {
    const bool is_extern = lexer_.accept(".extern");
    Linkage linkage = is_extern || lexer_.accept(".visible") ? Linkage::visible : Linkage::internal;
    if (lexer_.accept(".weak") || lexer_.accept(".common")) linkage = Linkage::weak;
    if (lexer_.accept(".entry")) {
      read_function({.kind = SymbolKind::kernel, .linkage = linkage}, is_extern);
    } else if (lexer_.accept(".func")) {
      read_function({.kind = SymbolKind::function, .linkage = linkage}, is_extern);
    } else if (at_declaration(lexer_)) {
      read_variables(linkage, is_extern);
    } else {
      lexer_.fail_expecting("a kernel, a function or a variable");
    }
  }

  void read_alias() {
    const std::size_t alias = expect_function();
    lexer_.expect(",");
    symbols_[alias].uses.push_back(expect_function());
    symbols_[alias].is_defined = true;
    lexer_.expect(";");
  }

  std::size_t expect_function() {
    const std::string_view name = lexer_.expect(TokenKind::name, "a function");
    const auto index = symbols_.find(name);
    if (!index || symbols_[*index].kind != SymbolKind::function)
      lexer_.fail("'{}' is not a declared function", name);
    return *index;
  }

  void read_variables(Linkage linkage, bool is_extern) {
    const Specifiers specifiers = read_specifiers(lexer_);
    if (is_among(specifiers.space, " .reg .local .param ") && header_.version >= 30)
      lexer_.fail("a {} variable must be declared in a function", specifiers.space);
    do {
      std::vector<std::string_view> used;
      Declarator declarator =
          read_declarator(lexer_, specifiers, [&](std::string_view name) { used.push_back(name); });
      const std::string_view name = declarator.name;
      if (declarator.count) {
        symbols_.declare_numbered(name);
        continue;
      }
      Symbol symbol = variable_symbol(lexer_, specifiers, std::move(declarator), is_extern);
      symbol.linkage = linkage;
      const std::size_t index = symbols_.declare(lexer_, name, std::move(symbol));
      for (const std::string_view other : used) initialiser_uses_.emplace_back(index, other);
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void read_function(Symbol symbol, bool is_extern) {
    const bool is_kernel = symbol.kind == SymbolKind::kernel;
    if (lexer_.accept(".attribute")) read_attributes(lexer_);
    const std::string_view start = lexer_.peek().text;
    std::vector<Declaration> parameters;
    if (!is_kernel) parameters = read_parameters(lexer_);  // the results
    const std::string_view name = lexer_.expect(TokenKind::name, "a function's name");
    std::ranges::move(read_parameters(lexer_), std::back_inserter(parameters));
    if (is_kernel) place_parameters(name, parameters, symbol.code);
    read_tuning(symbol.code);
    // A prototype's semicolon is optional before another directive.
    symbol.is_defined = lexer_.at("{");
    if (symbol.is_defined && is_extern) lexer_.fail("'{}' is .extern, but has a body", name);
    if (!symbol.is_defined && !lexer_.at(TokenKind::directive) && !lexer_.accept(";"))
      lexer_.fail_expecting("'{' or ';'");
    if (!symbol.is_defined && !is_extern) promised_.push_back(name);
    const bool has_body = symbol.is_defined;
    const std::size_t index = symbols_.declare(lexer_, name, std::move(symbol));
    if (!has_body) return;
    check_body(lexer_, symbols_, index, parameters);
    symbols_[index].text = lexer_.since(start);
  }

  void place_parameters(std::string_view name, const std::vector<Declaration>& parameters,
                        KernelSignature& kernel) const {
    const std::size_t base = parameter_base(target_.architecture);
    const bool allows_large = header_.version >= 81 && header_.architecture.number >= 70;
    const std::size_t limit = allows_large ? 32764 : 4352;
    for (const auto& [specifiers, parameter] : parameters) {
      if (specifiers.space != ".param")
        lexer_.fail("a parameter cannot be in {}", specifiers.space);
      const Variable& storage = parameter.storage;
      if (storage.size == 0) lexer_.fail("parameter '{}' has no length", parameter.name);
      const std::size_t offset =
          core::round_up(base + kernel.parameter_bytes(), storage.alignment) - base;
      kernel.parameters.push_back(
          {.kind = ParameterKind::untyped, .size = storage.size, .offset = offset});
    }
    if (kernel.parameter_bytes() > limit) {
      lexer_.fail("the parameters of '{}' take {} bytes; this .version and .target allow {}", name,
                  kernel.parameter_bytes(), limit);
    }
  }

  void read_tuning(KernelSignature& kernel) {
    for (;;) {
      const std::string_view word = lexer_.peek().text;
      if (word.find("cluster") != word.npos && header_.architecture.number < 90)
        lexer_.fail("'{:.80}' needs .target sm_90 or higher", word);
      if (lexer_.accept(".maxntid")) {
        kernel.max_group_size = volume_of(read_dimensions());
      } else if (lexer_.accept(".reqntid")) {
        kernel.required_group_size = read_dimensions();
      } else if (lexer_.accept(".reqnctapercluster")) {
        kernel.required_cluster = read_dimensions();
      } else if (lexer_.accept(".explicitcluster")) {
        kernel.needs_cluster = true;
      } else if (lexer_.accept(".noreturn") || lexer_.accept(".blocksareclusters")) {
        continue;
      } else if (is_among(word,
                          " .maxnreg .minnctapersm .maxnctapersm .maxclusterrank .abi_preserve "
                          ".abi_preserve_control .local_maxnreg ")) {
        lexer_.take();
        lexer_.expect_integer("a count");
      } else if (!skip_annotation(lexer_)) {
        break;
      }
    }
    if (kernel.max_group_size != 0 && kernel.requires_group_size())
      lexer_.fail("a kernel cannot have both .maxntid and .reqntid");
  }

  Extents read_dimensions() {
    Extents dimensions{1, 1, 1};
    std::size_t axis = 0;
    do {
      const std::uint64_t extent = lexer_.expect_integer("an extent");
      if (extent == 0 || extent > std::numeric_limits<unsigned>::max())
        lexer_.fail("extent {} is out of range", extent);
      dimensions[axis++] = extent;
    } while (axis < dimensions.size() && lexer_.accept(","));
    return dimensions;
  }

  std::shared_ptr<Source> source_;
  Lexer lexer_;
  Target target_;
  Header header_;
  SymbolTable symbols_;
  std::vector<std::pair<std::size_t, std::string_view>> initialiser_uses_;
  std::vector<std::string_view> promised_;  // prototypes that are not .extern
  bool has_sections_ = false;
};

[[noreturn]] void refuse_program(const std::string& why) {
  refuse_with_log(codes::invalid_ptx, "ptxas", why);
}

}  // namespace

bool is_module(std::string_view text) {
  return text.substr(blank_prefix(text)).starts_with(".version");
}

Unit read_relocatable(std::string_view text, const Target& target) {
  Unit unit = ModuleReader(text, target).read();
  if (const std::size_t bytes = constant_bytes(unit); bytes > constant_bank_bytes) {
    refuse_program(fmt::format("the PTX has {} bytes of .const data; the limit is {}", bytes,
                               constant_bank_bytes));
  }
  return unit;
}

Unit read_whole_program(std::string_view text, const Target& target) {
  Unit unit = read_relocatable(text, target);
  for (const Symbol* missing : unresolved(unit)) {
    if (missing->is_code()) {
      refuse_program(fmt::format("the PTX uses function '{}' but does not define it; link it first",
                                 missing->name));
    }
  }
  // With nothing to link against, ptxas hides the functions and defines the .extern variables.
  for (Symbol& symbol : unit.symbols) {
    if (symbol.kind == SymbolKind::function) symbol.linkage = Linkage::internal;
    if (!symbol.is_code() && symbol.storage.size > 0) symbol.is_defined = true;
  }
  return unit;
}

}  // namespace gpumock::device_code::cuda::ptx
