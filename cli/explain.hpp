// `gpumock explain`. Both texts are for standard output, and have colour if that wants it.
#pragma once

#include <string>
#include <string_view>

namespace gpumock::cli {

// One line for each rule: its id, its severity and its first sentence.
std::string list_of_rules();
// The rule's severity, its section of docs/rules.md and its example. Throws core::InputError.
std::string explanation_of(std::string_view id);

}  // namespace gpumock::cli
