// The calls of a run that a sweep can fail, as its processes list them in the journal.
#pragma once

#include <string>
#include <vector>

#include "core/report/finding.hpp"

namespace gpumock::core {

class Call;
class Journal;

struct FallibleCall {
  std::string function;
  std::string fault;  // as the `fail` option takes it
  std::vector<Stack> stacks;
};

// For a call that has been counted. The journal must have asked for the list.
void note_if_fallible(Call& call);

// A sweep learns from this that its fault struck, and of an AddressSanitizer error after it, which
// ends the process with a mere exit status.
void note_injected_fault();

// Of the calls from one stack, the first and the last: a loop's first turn has nothing to undo yet.
std::vector<FallibleCall> fallible_calls_in(const Journal& journal);

}  // namespace gpumock::core
