// Runs units on all processors, with the same result as on one.
//
// The result could differ only if groups race. So they run in batches, called waves. After each
// wave the threads' footprints are compared with each other, and with those of earlier waves. After
// a conflict or any other problem, the wave is undone, and one thread runs the rest.
#pragma once

#include "engine/run/touched.hpp"

namespace gpumock::engine {

// Starts at unit `first`, and returns the first that it has not run. One thread takes `unit_time`
// for each.
std::size_t run_in_waves(Setting& setting, Worker& own, const Variant& code, std::size_t first,
                         std::chrono::duration<double> unit_time, Touched& touched);

}  // namespace gpumock::engine
