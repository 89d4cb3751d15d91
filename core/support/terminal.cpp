#include "core/support/terminal.hpp"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include "core/support/escape.hpp"

namespace gpumock::core {
namespace {

constexpr std::string_view end_of_colour = "\x1b[0m";

std::string_view start_of(Colour colour) {
  constexpr std::string_view codes[] = {"\x1b[1m", "\x1b[1;31m", "\x1b[1;33m", "\x1b[1;32m",
                                        "\x1b[1;36m"};
  return codes[static_cast<int>(colour)];
}

struct Heading {
  std::string_view text;
  Colour colour;
};

// The first that fits counts. A line with none of the words says why gpumock cannot go on.
constexpr Heading headings[] = {
    {"gpumock: error:", Colour::red},  {"gpumock: warning:", Colour::yellow},
    {"gpumock: note:", Colour::cyan},  {"gpumock: summary:", Colour::bold},
    {"gpumock: sweep:", Colour::bold}, {"gpumock:", Colour::red}};

// The length of the first line, with the lines that follow it up to the next heading.
std::size_t first_entry_size(std::string_view text) {
  return std::min(text.find("\ngpumock:"), text.size() - 1) + 1;
}

// In one call where the system allows, so that the lines of two processes do not mix.
void write_together(int descriptor, std::array<std::string_view, 4> pieces) {
  std::array<iovec, 4> vectors{};
  for (;;) {
    std::ranges::transform(pieces, vectors.begin(), [](std::string_view piece) {
      return iovec{const_cast<char*>(piece.data()), piece.size()};
    });
    ssize_t written = writev(descriptor, vectors.data(), vectors.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return;
    for (std::string_view& piece : pieces) {
      const ssize_t part = std::min(written, std::ssize(piece));
      piece.remove_prefix(part);
      written -= part;
    }
    if (std::ranges::all_of(pieces, &std::string_view::empty)) return;
  }
}

void write_entry_in_colour(int descriptor, std::string_view entry) {
  for (const Heading& heading : headings) {
    if (!entry.starts_with(heading.text)) continue;
    entry.remove_prefix(heading.text.size());
    return write_together(descriptor,
                          {start_of(heading.colour), heading.text, end_of_colour, entry});
  }
  write_together(descriptor, {entry});
}

}  // namespace

bool wants_colour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if ((refusal && *refusal != '\0') || (terminal && std::string_view(terminal) == "dumb")) {
    return false;
  }
  // The program may be about to read it, and "no terminal" is no error.
  const int earlier_error = errno;
  const bool is_terminal = isatty(descriptor) != 0;
  errno = earlier_error;
  return is_terminal;
}

std::string painted(std::string_view text, Colour colour, int descriptor) {
  if (!wants_colour(descriptor)) return std::string(text);
  return fmt::format("{}{}{}", start_of(colour), text, end_of_colour);
}

void write_highlighted(int descriptor, std::string_view text) {
  if (text.empty()) return;
  if (!wants_colour(descriptor)) return write_together(descriptor, {text});
  while (!text.empty()) {
    const std::size_t size = first_entry_size(text);
    write_entry_in_colour(descriptor, text.substr(0, size));
    text.remove_prefix(size);
  }
}

void print_error(std::string_view message) {
  write_highlighted(STDERR_FILENO, fmt::format("gpumock: {}\n", printable(message)));
}

}  // namespace gpumock::core
