// Where a subcommand's text goes. Both throw core::InputError if it cannot all be written.
#pragma once

#include <string>
#include <string_view>

namespace gpumock::cli {

void print(std::string_view text);
// A file that is there already stays as it was unless the new one is complete.
void replace_file(const std::string& path, std::string_view text);

}  // namespace gpumock::cli
