// Running a body whose failed assertions are to be told, not recorded.
#pragma once

#include <functional>
#include <string>

namespace gpumock::detail {

// The body's failures, from every thread, as text; empty if it had none. A skip ends the test.
std::string failures_of(const std::function<void()>& body, bool exceptions_fail);

}  // namespace gpumock::detail
