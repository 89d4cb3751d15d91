// What a sweep found, as text and as JSON.
#pragma once

#include <string>

#include "core/process/sweep.hpp"

namespace gpumock::core {

std::string sweep_text(const Sweep& sweep);
std::string sweep_json(const Sweep& sweep);

}  // namespace gpumock::core
