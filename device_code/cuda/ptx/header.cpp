#include "device_code/cuda/ptx/header.hpp"

#include <algorithm>
#include <charconv>

namespace gpumock::device_code::cuda::ptx {
namespace {

// The last minor version of PTX ISA 1 to 8.
constexpr unsigned last_minor[] = {5, 3, 2, 3, 1, 5, 8, 8};

// The PTX ISA that introduced each form of a target; 0 if it has no such form.
struct Introduction {
  unsigned architecture, portable, family, exact;
};
constexpr Introduction introductions[] = {
    {10, 10},          {11, 10},          {12, 12},          {13, 12},          {20, 20},
    {21, 20},          {30, 30},          {32, 40},          {35, 31},          {37, 41},
    {50, 40},          {52, 41},          {53, 42},          {60, 50},          {61, 50},
    {62, 50},          {70, 51},          {72, 61},          {75, 63},          {80, 70},
    {82, 62},          {86, 71},          {87, 74},          {88, 73},          {89, 78},
    {90, 78, 0, 80},   {100, 86, 88, 86}, {101, 86, 88, 86}, {103, 88, 88, 88}, {110, 90, 90, 90},
    {120, 87, 88, 87}, {121, 88, 88, 88}};

bool parse_decimal(std::string_view text, unsigned& value) {
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size();
}

unsigned read_version(Lexer& lexer, const Target& target) {
  lexer.expect(".version");
  const std::string_view text = lexer.expect(TokenKind::number, "a version such as 8.0");
  const std::size_t dot = text.find('.');
  unsigned major = 0, minor = 0;
  if (dot == text.npos || !parse_decimal(text.substr(0, dot), major) ||
      !parse_decimal(text.substr(dot + 1), minor))
    lexer.fail("'{:.80}' is not a version such as 8.0", text);
  const bool exists = major > 0 && major < 100 &&
                      minor <= (major <= std::size(last_minor) ? last_minor[major - 1] : 9);
  if (!exists || (10 * major + minor > target.newest_ptx && !target.takes_newer_ptx)) {
    refuse_with_log(codes::unsupported_ptx_version, "ptxas",
                    fmt::format("the driver does not know PTX ISA {}.{}; its newest is {}.{}",
                                major, minor, target.newest_ptx / 10, target.newest_ptx % 10));
  }
  return 10 * major + minor;
}

Architecture read_architecture(const Lexer& lexer, std::string_view name, unsigned version) {
  using Scope = Architecture::Scope;
  Architecture architecture;
  std::string_view digits = name.substr(name.find('_') + 1);
  if (digits.ends_with('a')) architecture.scope = Scope::exact;
  if (digits.ends_with('f')) architecture.scope = Scope::family;
  if (architecture.scope != Scope::portable) digits.remove_suffix(1);
  unsigned since = 0;
  if ((name.starts_with("sm_") || name.starts_with("compute_")) &&
      parse_decimal(digits, architecture.number)) {
    for (const Introduction& known : introductions) {
      if (known.architecture != architecture.number) continue;
      since = architecture.scope == Scope::exact    ? known.exact
              : architecture.scope == Scope::family ? known.family
                                                    : known.portable;
    }
  }
  if (since == 0) lexer.fail("unknown target '{:.80}'", name);
  if (version < since) {
    lexer.fail("target {} needs PTX ISA {}.{}, but .version is {}.{}", name, since / 10, since % 10,
               version / 10, version % 10);
  }
  return architecture;
}

}  // namespace

Header read_header(Lexer& lexer, const Target& target) {
  Header header{.version = read_version(lexer, target)};
  lexer.expect(".target");
  do {
    const std::string_view name = lexer.expect(TokenKind::name, "a target such as sm_90");
    if (name == "debug") {
      header.is_debug = true;
    } else if (!is_among(name, " texmode_unified texmode_independent map_f64_to_f32 ")) {
      header.architecture = read_architecture(lexer, name, header.version);
    }
  } while (lexer.accept(",") || lexer.accept(".target"));
  if (header.architecture.number == 0) lexer.fail(".target names no architecture");
  if (!header.architecture.ptx_compiles_for(target.architecture) && !target.takes_newer_ptx) {
    lexer.fail("PTX for {} cannot be compiled for this sm_{} device", header.architecture.name(),
               target.architecture);
  }
  if (lexer.accept(".address_size")) {
    const std::uint64_t bits = lexer.expect_integer("an address size");
    if (bits != 64) lexer.fail(".address_size is {}, but must be 64", bits);
  }
  return header;
}

}  // namespace gpumock::device_code::cuda::ptx
