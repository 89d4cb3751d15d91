// A run is a series of rounds. Each builds a world, sets threads on it, and clears what is left.
#pragma once

#include "unittests/fuzz/engine/state.hpp"

namespace gpumock::fuzz {

struct Plan {
  Word calls = 100'000;
  Word calls_per_round = 2000;
  Word threads = 4;
  // Where empty, each round makes its own choice.
  std::string schedule;
  std::string handles;
  bool audits = false;
};

void run_rounds(std::list<Api>& apis, const Plan& plan);

}  // namespace gpumock::fuzz
