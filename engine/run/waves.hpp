// Runs units on all processors, with the result that one would give.
//
// That holds unless groups race. So they run in waves, and after each the threads' footprints are
// compared, with each other and with what came before. If they are in conflict, or if anything has
// gone wrong, the wave is undone, and one thread runs the rest.
#pragma once

#include "engine/run/touched.hpp"

namespace gpumock::engine {

// Starts at unit `first`, and returns the first that it has not run. One thread takes `unit_time`
// for each.
std::size_t run_in_waves(Setting& setting, Worker& own, const Variant& code, std::size_t first,
                         std::chrono::duration<double> unit_time, Touched& touched);

}  // namespace gpumock::engine
