// Colour. It is added as text is written to a terminal, so no report, file or message holds any.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpumock::core {

enum class Colour : std::uint8_t { bold, red, yellow, green, cyan };

// It is a terminal, NO_COLOR is unset or empty, and TERM is not "dumb".
bool wants_colour(int descriptor);

// The text, in that colour if the descriptor wants colour.
std::string painted(std::string_view text, Colour colour, int descriptor);

// Where colour is wanted, the heading of each line that begins with "gpumock:" gets its own. It
// takes no lock and no heap memory, so a signal handler may call it.
void write_highlighted(int descriptor, std::string_view text);

// "gpumock: MESSAGE" on standard error, as one line whatever the message holds.
void print_error(std::string_view message);

}  // namespace gpumock::core
