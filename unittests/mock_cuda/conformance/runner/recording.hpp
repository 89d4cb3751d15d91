// A recording is a text file of `case | expression | result` lines; `#` starts a heading.
#pragma once
#include <string>
#include <vector>

namespace conformance {

using Lines = std::vector<std::string>;

struct Tally {
  size_t passed = 0;
  size_t failed = 0;
};

Lines read_recording(const std::string& path, const std::string& case_name);
bool write_recording(const std::string& path, const std::string& heading, const Lines& lines);

// Pairs lines by expression, in order, and prints those that differ or have no partner.
void compare_lines(Lines recorded, const Lines& observed, Tally& tally);

}  // namespace conformance
