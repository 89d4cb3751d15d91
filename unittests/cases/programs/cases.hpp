// A case is a small program with a bug, and a twin that differs from it only in being correct.
//   PROGRAM CASE bug|twin
// A comment with the case's name marks a line that its report must show.
#pragma once

#include <cstdio>
#include <map>
#include <string>

// Returns whether it saw the right values, which matters only for the twin.
using Cases = std::map<std::string, bool (*)(bool has_bug)>;

inline int run_case(const Cases& cases, int count, char** arguments) {
  if (count != 3 || cases.count(arguments[1]) == 0) {
    std::fprintf(stderr, "usage: %s CASE bug|twin\n", arguments[0]);
    return 2;
  }
  const bool has_bug = std::string(arguments[2]) == "bug";
  return cases.at(arguments[1])(has_bug) || has_bug ? 0 : 1;
}

template <typename T>
T read_once(const T& value) {
  return *static_cast<const volatile T*>(&value);
}
