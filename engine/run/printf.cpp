#include "engine/run/printf.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <optional>

#include "core/sim/pixel.hpp"

namespace gpumock::engine {
namespace {

constexpr int max_field_width = 1 << 16;

struct Conversion {
  std::string_view flags;
  int width = 0;
  int precision = -1;
  unsigned elements = 1;
  unsigned integer_bytes = 4;
  char letter = 0;
};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_any_of(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

std::uint64_t element_of(const abi::PrintArgument& argument, unsigned index) {
  std::uint64_t bits = 0;
  if (index < argument.elements)
    std::memcpy(&bits, argument.bytes + std::size_t{index} * argument.element_bytes,
                std::min<std::size_t>(argument.element_bytes, sizeof bits));
  return bits;
}

class Formatter {
 public:
  Formatter(std::string& output, const NextArgument& next_argument, const ReadText& read_text)
      : output_(output), next_argument_(next_argument), read_text_(read_text) {}

  // `format` is what follows a percent sign.
  bool convert(std::string_view& format) {
    const std::optional<Conversion> conversion = parse(format);
    if (!conversion) return false;
    const bool is_integer =
        std::string_view("diouxXc").find(conversion->letter) != std::string_view::npos;
    const abi::PrintArgument* argument =
        next_argument_(is_integer ? std::max(conversion->integer_bytes, 4U) : 8);
    if (!argument) return false;
    for (unsigned index = 0; index < conversion->elements; ++index) {
      if (index != 0) output_ += ',';
      append_element(*conversion, element_of(*argument, index), argument->element_bytes);
    }
    return true;
  }

 private:
  int take_number(std::string_view& format) {
    int number = 0;
    if (take_prefix(format, "*")) {
      if (const abi::PrintArgument* argument = next_argument_(4))
        number = static_cast<int>(element_of(*argument, 0));
    } else {
      const std::string_view digits = take_any_of(format, "0123456789");
      std::from_chars(digits.begin(), digits.end(), number);
    }
    return std::clamp(number, -max_field_width, max_field_width);
  }

  std::optional<Conversion> parse(std::string_view& format) {
    Conversion conversion{take_any_of(format, "-+ #0")};
    conversion.width = take_number(format);
    if (take_prefix(format, ".")) conversion.precision = take_number(format);
    if (take_prefix(format, "v")) conversion.elements = std::clamp(take_number(format), 1, 16);
    const std::string_view length = take_any_of(format, "hlzjt");
    conversion.integer_bytes = length == "hh"                     ? 1
                               : length == "h"                    ? 2
                               : length.empty() || length == "hl" ? 4
                                                                  : 8;
    if (format.empty() ||
        std::string_view("diouxXfFeEgGaAcsp").find(format.front()) == std::string_view::npos)
      return std::nullopt;
    conversion.letter = format.front();
    format.remove_prefix(1);
    return conversion;
  }

  template <typename Value>
  void append(const Conversion& conversion, const char* length, int precision, Value value) {
    const std::string format =
        '%' + std::string(conversion.flags) + "*.*" + length + conversion.letter;
    const std::size_t start = output_.size();
    output_.resize(start + std::max(0, std::snprintf(nullptr, 0, format.c_str(), conversion.width,
                                                     precision, value)));
    std::snprintf(&output_[start], output_.size() - start + 1, format.c_str(), conversion.width,
                  precision, value);
  }

  void append_element(const Conversion& conversion, std::uint64_t bits, unsigned bytes) {
    const unsigned spare_bits = 64 - 8 * conversion.integer_bytes;
    switch (conversion.letter) {
      case 'd':
      case 'i':
        return append(conversion, "l", conversion.precision,
                      static_cast<std::int64_t>(bits << spare_bits) >> spare_bits);
      case 'o':
      case 'u':
      case 'x':
      case 'X':
        return append(conversion, "l", conversion.precision, bits << spare_bits >> spare_bits);
      case 'c':
        return append(conversion, "", -1, static_cast<int>(bits));
      case 'p':
        return append(conversion, "", -1, reinterpret_cast<void*>(bits));
      case 's': {
        const std::string_view text =
            bits == 0
                ? "(null)"
                : read_text_(bits, conversion.precision < 0 ? INT32_MAX : conversion.precision);
        return append(conversion, "", static_cast<int>(text.size()),
                      text.empty() ? "" : text.data());
      }
      default:
        return append(conversion, "", conversion.precision,
                      bytes == 2   ? core::half_to_float(bits)
                      : bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                   : std::bit_cast<double>(bits));
    }
  }

  std::string& output_;
  const NextArgument& next_argument_;
  const ReadText& read_text_;
};

}  // namespace

bool append_formatted(std::string& output, std::string_view format,
                      const NextArgument& next_argument, const ReadText& read_text) {
  Formatter formatter(output, next_argument, read_text);
  while (!format.empty()) {
    const std::string_view plain = format.substr(0, format.find('%'));
    output += plain;
    format.remove_prefix(plain.size());
    if (take_prefix(format, "%%")) {
      output += '%';
    } else if (take_prefix(format, "%") && !formatter.convert(format)) {
      return false;
    }
  }
  return true;
}

}  // namespace gpumock::engine
