// Suppression files: one `rule:pattern` a line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/config/options.hpp"

namespace gpumock::core {

class Journal;
struct Finding;

// Against the entry point, and the function, file, file:line and library of every frame. It is for
// the caller to check a condition.
bool matches(const Suppression& suppression, const Finding& finding);

// Tells the run that the line has hidden something. It needs the lock.
void note_match(const Suppression& suppression);
// Tells this process's run of the matches in a run inside it.
void pass_on_matches(const Journal& inner);
// Notes on the lines that have hidden nothing in the run, each with its likely cause.
std::string describe_unmatched(const std::vector<Suppression>& suppressions,
                               const Journal& journal);

// Adds the narrowest line that would hide the finding, if any would.
void remark_on_suppression(Finding& finding);

// As in LLVM's sanitizers: a substring, with * for any text and ^ and $ for the ends.
bool matches_pattern(std::string_view pattern, std::string_view text);

// Throws InputError.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& file);

}  // namespace gpumock::core
