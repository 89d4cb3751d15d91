#include "device_code/cuda/ptx/expression.hpp"

#include <bit>
#include <charconv>

namespace gpumock::device_code::cuda::ptx {
namespace {

using Type = Constant::Type;

Constant from_double(double value) { return {Type::real, std::bit_cast<std::uint64_t>(value)}; }
Constant from_bool(bool value) { return {Type::signed_integer, value}; }

// As in C; 0 for a token that is not a binary operator.
int precedence(std::string_view token) {
  if (token == "," || token == "}") return 0;
  int level = 0;
  for (const char* operators : {" || ", " && ", " | ", " ^ ", " & ",
                                " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "}) {
    ++level;
    if (is_among(token, operators)) return level;
  }
  return 0;
}

bool is_comparison(std::string_view op) { return is_among(op, " == != < > <= >= "); }

template <class T>
Constant compare(std::string_view op, T a, T b) {
  if (op == "!=") return from_bool(a != b);
  return from_bool((op.starts_with('<') && a < b) || (op.starts_with('>') && a > b) ||
                   (op.ends_with('=') && a == b));
}

class Evaluator {
 public:
  Evaluator(Lexer& lexer, const SymbolUser& use) : lexer_(lexer), use_(use) {}

  Constant conditional(int depth) {
    const Constant condition = binary(1, depth);
    if (!lexer_.accept("?")) return condition;
    const Constant if_true = conditional(depth + 1);
    lexer_.expect(":");
    const Constant if_false = conditional(depth + 1);
    return condition.bits != 0 ? if_true : if_false;
  }

 private:
  static constexpr int max_depth = 200;

  Constant binary(int lowest, int depth) {
    Constant left = unary(depth);
    for (int level = 0; (level = precedence(lexer_.peek().text)) >= lowest;) {
      const std::string_view op = lexer_.take().text;
      const Constant right = binary(level + 1, depth + 1);
      if (!left.symbol.empty() || !right.symbol.empty()) {
        if (!right.symbol.empty() || (op != "+" && op != "-"))
          lexer_.fail("an address can only have a number added to it");
        left.bits = apply_integer(op, left, right).bits;
      } else if (left.is_floating() || right.is_floating()) {
        left = apply_floating(op, left.as_double(), right.as_double());
      } else {
        left = apply_integer(op, left, right);
      }
    }
    return left;
  }

  Constant apply_floating(std::string_view op, double a, double b) const {
    if (is_comparison(op)) return compare(op, a, b);
    if (op == "+") return from_double(a + b);
    if (op == "-") return from_double(a - b);
    if (op == "*") return from_double(a * b);
    if (op == "/") return from_double(a / b);
    lexer_.fail("'{}' needs integer operands", op);
  }

  Constant apply_integer(std::string_view op, Constant left, Constant right) const {
    const std::uint64_t a = left.bits, b = right.bits;
    const auto signed_a = static_cast<std::int64_t>(a), signed_b = static_cast<std::int64_t>(b);
    const bool is_signed = left.type == Type::signed_integer && right.type == Type::signed_integer;
    const Type type = is_signed ? Type::signed_integer : Type::unsigned_integer;
    if (is_comparison(op)) return is_signed ? compare(op, signed_a, signed_b) : compare(op, a, b);
    if (op == "&&") return from_bool(a != 0 && b != 0);
    if (op == "||") return from_bool(a != 0 || b != 0);
    if (op == "<<") return {left.type, a << b % 64};
    if (op == ">>" && left.type == Type::unsigned_integer) return {left.type, a >> b % 64};
    if (op == ">>") return {left.type, static_cast<std::uint64_t>(signed_a >> b % 64)};
    if (op == "+") return {type, a + b};
    if (op == "-") return {type, a - b};
    if (op == "*") return {type, a * b};
    if (op == "&") return {Type::unsigned_integer, a & b};
    if (op == "|") return {Type::unsigned_integer, a | b};
    if (op == "^") return {Type::unsigned_integer, a ^ b};
    if (b == 0) lexer_.fail("division by zero");
    if (op == "%") return {Type::unsigned_integer, a % b};
    if (!is_signed) return {type, a / b};
    return {type, signed_b == -1 ? 0 - a : static_cast<std::uint64_t>(signed_a / signed_b)};
  }

  Constant unary(int depth) {
    if (depth > max_depth) lexer_.fail("an expression is nested more than {} deep", max_depth);
    if (lexer_.at(TokenKind::number)) return literal(depth);
    if (lexer_.accept("+")) return unary(depth + 1);
    if (lexer_.accept("!")) return from_bool(unary(depth + 1).bits == 0);
    if (lexer_.accept("~")) return {Type::unsigned_integer, ~unary(depth + 1).bits};
    if (lexer_.accept("-")) {
      const Constant value = unary(depth + 1);
      return value.is_floating() ? from_double(-value.as_double())
                                 : Constant{value.type, 0 - value.bits};
    }
    if (lexer_.accept("(")) {
      if (!lexer_.at(".s64") && !lexer_.at(".u64")) return rest_of_parentheses(depth);
      const Type type =
          lexer_.take().text == ".s64" ? Type::signed_integer : Type::unsigned_integer;
      lexer_.expect(")");
      return {type, unary(depth + 1).bits};
    }
    // A number such as .5 looks like a directive.
    if (lexer_.at(TokenKind::directive)) return decimal_fraction();
    const std::string_view name = lexer_.expect(TokenKind::name, "a constant");
    if (name == "WARP_SZ") return {Type::signed_integer, 32};
    if (name == "generic" && lexer_.accept("(")) return rest_of_parentheses(depth);
    use_(name);
    return {Type::unsigned_integer, 0, name};
  }

  Constant rest_of_parentheses(int depth) {
    const Constant value = conditional(depth + 1);
    lexer_.expect(")");
    return value;
  }

  Constant literal(int depth) {
    const std::string_view text = lexer_.peek().text;
    const char prefix = text.size() > 1 && text[0] == '0' ? text[1] : '\0';
    if (prefix == 'f' || prefix == 'F') return exact_floating(Type::single, 8);
    if (prefix == 'd' || prefix == 'D') return exact_floating(Type::real, 16);
    if (prefix != 'x' && prefix != 'X' && text.find_first_of(".eE") != text.npos)
      return decimal_fraction();
    const std::uint64_t value = lexer_.expect_integer("a constant");
    if (value != 0 && lexer_.accept("(")) {  // a mask, which picks one byte
      const Constant whole = rest_of_parentheses(depth);
      // An address in a packed struct comes as its eight bytes in a row. The first stands for all.
      return {Type::unsigned_integer, (whole.bits & value) >> std::countr_zero(value),
              value == 0xff ? whole.symbol : ""};
    }
    const bool is_unsigned = text.ends_with('U') || value >> 63 != 0;
    return {is_unsigned ? Type::unsigned_integer : Type::signed_integer, value};
  }

  Constant exact_floating(Type type, std::size_t digits) {
    const std::string_view text = lexer_.take().text;
    const char* const end = text.data() + text.size();
    std::uint64_t bits = 0;
    if (text.size() != digits + 2 || std::from_chars(text.data() + 2, end, bits, 16).ptr != end)
      lexer_.fail("'{:.80}' must have {} hexadecimal digits", text, digits);
    return {type, bits};
  }

  Constant decimal_fraction() {
    const std::string_view text = lexer_.take().text;
    const char* const end = text.data() + text.size();
    double value = 0;
    if (std::from_chars(text.data(), end, value).ptr != end)
      lexer_.fail("'{:.80}' is not a number", text);
    return from_double(value);
  }

  Lexer& lexer_;
  const SymbolUser& use_;
};

}  // namespace

double Constant::as_double() const {
  if (type == Type::single) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::real) return std::bit_cast<double>(bits);
  if (type == Type::signed_integer) return static_cast<double>(static_cast<std::int64_t>(bits));
  return static_cast<double>(bits);
}

Constant read_constant(Lexer& lexer, const SymbolUser& use) {
  return Evaluator(lexer, use).conditional(0);
}

}  // namespace gpumock::device_code::cuda::ptx
