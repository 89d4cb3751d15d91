#include "runner/recording.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace conformance {
namespace {

size_t result_offset(const std::string& line) { return line.rfind(" | ") + 3; }

void print_difference(const std::string& question, const std::string& recorded,
                      const std::string& observed) {
  std::printf("%s\n    recorded: %s\n    observed: %s\n", question.c_str(), recorded.c_str(),
              observed.c_str());
}

}  // namespace

Lines read_recording(const std::string& path, const std::string& case_name) {
  Lines lines;
  std::ifstream file(path);
  const std::string prefix = case_name + " | ";
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(prefix)) lines.push_back(line);
  }
  return lines;
}

bool write_recording(const std::string& path, const std::string& heading, const Lines& lines) {
  std::ofstream file(path);
  file << "# " << heading << '\n';
  for (const auto& line : lines) file << line << '\n';
  return file.flush().good();
}

void compare_lines(Lines recorded, const Lines& observed, Tally& tally) {
  for (const auto& line : observed) {
    const std::string question = line.substr(0, result_offset(line));
    const auto partner = std::find_if(recorded.begin(), recorded.end(), [&](const auto& other) {
      return other.starts_with(question);
    });
    const bool paired = partner != recorded.end();
    if (paired && *partner == line) {
      ++tally.passed;
    } else {
      ++tally.failed;
      print_difference(question, paired ? partner->substr(question.size()) : "(nothing)",
                       line.substr(question.size()));
    }
    if (paired) recorded.erase(partner);
  }
  for (const auto& line : recorded) {
    ++tally.failed;
    print_difference(line.substr(0, result_offset(line)), line.substr(result_offset(line)),
                     "(nothing)");
  }
}

}  // namespace conformance
