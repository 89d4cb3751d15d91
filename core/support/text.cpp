#include "core/support/text.hpp"

#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "core/support/escape.hpp"
#include "core/support/spelling.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_name_bytes = 100;
constexpr std::size_t max_names_to_list = 10;

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string variable_text(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string source_name_of(const std::string& symbol) {
  const std::string full = demangled(symbol.c_str());
  if (full == symbol) return {};
  constexpr std::string_view sycl_preamble = "typeinfo name for ";
  if (full.starts_with(sycl_preamble)) return full.substr(sycl_preamble.size());
  // The name lies between the return type, which only templates have, and the parameters.
  std::size_t end = full.size();
  std::size_t start = end;
  for (int depth = 0; start > 0 && (depth > 0 || full[start - 1] != ' '); --start) {
    const char letter = full[start - 1];
    depth += letter == ')' || letter == '>' ? 1 : letter == '(' || letter == '<' ? -1 : 0;
    if (depth == 0 && end == full.size()) end = start - 1;
  }
  return full.substr(start, end - start);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") || noun.ends_with("s") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value, hexadecimal ? 16 : 10);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known) {
  const std::string shown = printable(name, max_name_bytes);
  std::string message = fmt::format("unknown {} \"{}\"", what, shown);
  if (const std::string* meant = likely_meant(shown, known))
    return fmt::format("{}; did you mean \"{}\"?", message, *meant);
  if (known.empty() || known.size() > max_names_to_list) return message;
  return fmt::format("{}; the choices are {}", message, join(known, ", "));
}

std::string demangled(const char* name) {
  if (!name) return {};
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

}  // namespace gpumock::core
