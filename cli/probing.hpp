// Asks gpumock-probe, the process that meets drivers for this one.
#pragma once

#include <string>
#include <vector>

#include "cli/variables.hpp"

namespace gpumock::cli {

inline constexpr double default_probe_seconds = 30;

struct ProbeAnswers {
  std::vector<std::string> all(std::string_view key) const;
  // Empty if there is none.
  std::string first(std::string_view key) const;

  std::vector<std::pair<std::string, std::string>> lines;
  std::string absence;  // why there is no library or no device
  std::string failure;  // how the probe failed, crashed or hung
};

// Why no driver can be asked at all; empty if the probe is in its place.
std::string lack_of_probe();
// The words are those of probe/main.cpp.
ProbeAnswers ask_probe(const std::vector<std::string>& words, Variables variables, double seconds);

bool is_in_fakes_folder(const std::string& path);

}  // namespace gpumock::cli
