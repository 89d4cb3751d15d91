#pragma once

#include <gtest/gtest.h>

namespace gpumock::detail {

// In a process that runs one test for another, sends it the results.
void report_to_parent_process(testing::TestEventListeners& listeners);

}  // namespace gpumock::detail
