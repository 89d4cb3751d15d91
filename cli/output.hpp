// Where a subcommand's text goes. These throw core::InputError if it cannot all be written.
#pragma once

#include <string>
#include <string_view>

namespace gpumock::cli {

void print(std::string_view text);
// A file that is there already stays as it was unless the new one is complete.
void replace_file(const std::string& path, std::string_view text);

// Sends messages to that file, unless the path is empty. It starts empty unless it is `continued`.
void start_log(const std::string& path, bool continued);
// To standard error, and also to the log if there is one.
void print_closing_lines(std::string_view text, const std::string& log);

}  // namespace gpumock::cli
