#include "device_code/cuda/ptx/body.hpp"

#include "device_code/cuda/ptx/vocabulary.hpp"

namespace gpumock::device_code::cuda::ptx {
namespace {

constexpr std::size_t max_block_nesting = 1000;

LineDirective::Place read_place(Lexer& lexer) {
  return {lexer.expect_integer("a file number"), lexer.expect_integer("a line"),
          lexer.expect_integer("a column")};
}

LineDirective read_line_directive(Lexer& lexer) {
  LineDirective directive{read_place(lexer)};
  while (lexer.accept(",")) {
    if (lexer.accept("inlined_at")) {
      directive.inlined_at = read_place(lexer);
      continue;
    }
    lexer.expect("function_name");
    directive.function_label = lexer.take().text;  // or a section
    if (lexer.accept("+")) lexer.expect_integer("an offset");
  }
  return directive;
}

void read_instruction(Lexer& lexer, BodyListener& listener, Guard guard, std::string_view name) {
  if (!is_instruction(name)) lexer.fail_at(name, fmt::format("unknown instruction '{}'", name));
  listener.instruction(guard, name, lexer);
}

void read_local_declaration(Lexer& lexer, BodyListener& listener) {
  const bool is_extern = lexer.accept(".extern");
  // Inline assembly declares the functions that it calls in this way.
  if (lexer.accept(".func")) {
    if (lexer.accept("(")) lexer.skip_past(")");
    listener.declare_function(lexer.expect(TokenKind::name, "a function's name"));
    return lexer.skip_past(";");
  }
  const Specifiers specifiers = read_specifiers(lexer);
  const SymbolUser use = [&](std::string_view name) { listener.use_in_initialiser(name); };
  do {
    listener.declare({specifiers, read_declarator(lexer, specifiers, use)}, is_extern);
  } while (lexer.accept(","));
  lexer.expect(";");
}

void read_statement(Lexer& lexer, BodyListener& listener) {
  if (lexer.at(TokenKind::name)) {
    const std::string_view name = lexer.take().text;
    if (!lexer.accept(":")) return read_instruction(lexer, listener, {}, name);
    listener.label(name);
    if (is_among(lexer.peek().text, " .callprototype .calltargets .branchtargets "))
      listener.list_targets(lexer.take().text, lexer);
  } else if (lexer.accept("@")) {
    const bool is_negated = lexer.accept("!");
    const Guard guard{lexer.expect(TokenKind::name, "a predicate"), is_negated};
    read_instruction(lexer, listener, guard, lexer.expect(TokenKind::name, "an instruction"));
  } else if (lexer.accept(".loc")) {
    listener.line(read_line_directive(lexer));
  } else if (at_declaration(lexer) || lexer.at(".extern") || lexer.at(".func")) {
    read_local_declaration(lexer, listener);
  } else if (!skip_annotation(lexer)) {
    lexer.fail_expecting("a statement or '}'");
  }
}

}  // namespace

void read_body(Lexer& lexer, BodyListener& listener) {
  lexer.expect("{");
  listener.open_block();
  for (std::size_t depth = 1; depth > 0;) {
    if (lexer.accept("{")) {
      if (++depth > max_block_nesting)
        lexer.fail("blocks nest more than {} deep", max_block_nesting);
      listener.open_block();
    } else if (lexer.accept("}")) {
      --depth;
      listener.close_block();
    } else {
      read_statement(lexer, listener);
    }
  }
}

std::pair<std::uint64_t, std::string> read_file_directive(Lexer& lexer) {
  const auto read_string = [&] {
    const std::string_view quoted = lexer.expect(TokenKind::string, "a file name");
    return std::string(quoted.substr(1, quoted.size() - 2));
  };
  const std::uint64_t number = lexer.expect_integer("a file number");
  std::string path = read_string();
  if (lexer.at(TokenKind::string)) path += '/' + read_string();  // the first was its directory
  while (lexer.accept(",")) lexer.expect_integer("a time stamp or a size");
  return {number, path};
}

bool skip_annotation(Lexer& lexer) {
  if (lexer.accept(".loc")) {
    read_line_directive(lexer);
  } else if (lexer.accept(".file")) {
    read_file_directive(lexer);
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
