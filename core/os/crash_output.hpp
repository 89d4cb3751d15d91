// Where the last words of a process that dies during a test go: standard error, unless a test
// framework that captures it has named another descriptor. These need no lock.
#pragma once

#include <string_view>

namespace gpumock::core {

void set_crash_output(int descriptor);
int crash_output();
void write_to_crash_output(std::string_view text);

}  // namespace gpumock::core
