#pragma once

namespace gpumock::core {

// The process's one T, made on first use and never destroyed: applications call drivers from
// static destructors, and leaks are checked later still.
template <typename T>
T& immortal() {
  static T& instance = *new T();
  return instance;
}

}  // namespace gpumock::core
