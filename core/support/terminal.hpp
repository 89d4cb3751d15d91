// Where gpumock's own messages go, and their colour. That is added as a text is written, so no
// report, log or message holds any.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpumock::core {

enum class Colour : std::uint8_t { bold, red, yellow, green, cyan };

// By NO_COLOR, then FORCE_COLOR and CLICOLOR_FORCE, then CLICOLOR, TERM and whether it is a
// terminal.
bool wants_colour(int descriptor);

// The text, in that colour if the descriptor wants colour.
std::string painted(std::string_view text, Colour colour, int descriptor);

// Where colour is wanted, the heading of each line that begins with "gpumock:" gets its own. It
// takes no lock and no heap memory, so a signal handler may call it.
void write_highlighted(int descriptor, std::string_view text);

// From now on, messages are added to that file. An empty path stands for standard error.
void set_log_file(const std::string& path);
bool has_log_file();
// To the log file, or else to standard error. A signal handler may call it.
void write_message(std::string_view text);

// Writes "gpumock: MESSAGE", as one line whatever the message holds.
void print_error(std::string_view message);

}  // namespace gpumock::core
