#include "core/support/terminal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "core/support/escape.hpp"

namespace gpumock::core {
namespace {

constexpr std::string_view end_of_colour = "\x1b[0m";

std::array<char, PATH_MAX> log_file_path{};

std::string_view value_of_variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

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
bool write_together(int descriptor, std::array<std::string_view, 4> pieces) {
  std::array<iovec, 4> vectors{};
  for (;;) {
    std::ranges::transform(pieces, vectors.begin(), [](std::string_view piece) {
      return iovec{const_cast<char*>(piece.data()), piece.size()};
    });
    ssize_t written = writev(descriptor, vectors.data(), vectors.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    for (std::string_view& piece : pieces) {
      const ssize_t part = std::min(written, std::ssize(piece));
      piece.remove_prefix(part);
      written -= part;
    }
    if (std::ranges::all_of(pieces, &std::string_view::empty)) return true;
  }
}

void write_entry_in_colour(int descriptor, std::string_view entry) {
  for (const Heading& heading : headings) {
    if (!entry.starts_with(heading.text)) continue;
    entry.remove_prefix(heading.text.size());
    write_together(descriptor, {start_of(heading.colour), heading.text, end_of_colour, entry});
    return;
  }
  write_together(descriptor, {entry});
}

}  // namespace

bool wants_colour(int descriptor) {
  if (!value_of_variable("NO_COLOR").empty() || value_of_variable("FORCE_COLOR") == "0")
    return false;
  for (const char* name : {"FORCE_COLOR", "CLICOLOR_FORCE"}) {
    if (const std::string_view value = value_of_variable(name); !value.empty() && value != "0")
      return true;
  }
  if (value_of_variable("CLICOLOR") == "0" || value_of_variable("TERM") == "dumb") return false;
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
  if (!wants_colour(descriptor)) {
    write_together(descriptor, {text});
    return;
  }
  while (!text.empty()) {
    const std::size_t size = first_entry_size(text);
    write_entry_in_colour(descriptor, text.substr(0, size));
    text.remove_prefix(size);
  }
}

void set_log_file(const std::string& path) {
  if (path != log_file_path.data())
    log_file_path[path.copy(log_file_path.data(), PATH_MAX - 1)] = '\0';
}

bool has_log_file() { return log_file_path[0] != '\0'; }

// The log is opened each time, since a program may close any descriptor.
void write_message(std::string_view text) {
  if (text.empty()) return;
  const int earlier_error = errno;
  const int log = !has_log_file()
                      ? -1
                      : open(log_file_path.data(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (log < 0 || !write_together(log, {text})) write_highlighted(STDERR_FILENO, text);
  if (log >= 0) close(log);
  errno = earlier_error;
}

void print_error(std::string_view message) {
  write_message(fmt::format("gpumock: {}\n", printable(message)));
}

}  // namespace gpumock::core
