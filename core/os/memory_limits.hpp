// The limits that `ulimit` sets on this process's memory. This needs no lock.
#pragma once

#include <string>

namespace gpumock::core {

// To end a message about memory that ran out: ", under a limit of 200 MB (ulimit -v)", or empty.
std::string describe_memory_limits();

}  // namespace gpumock::core
