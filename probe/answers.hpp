// How the probe answers the command that started it: lines of a key, a blank and a value. Each is
// written at once, so that what was learnt before a driver crashed is not lost.
#pragma once

#include <stdexcept>
#include <string_view>

namespace gpumock::probe {

// Drivers print too, so from here on standard output is standard error.
void reserve_standard_output();
void say(std::string_view key, std::string_view value);

// The machine has no such library or device. Any other exception is a failure.
class Absent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpumock::probe
