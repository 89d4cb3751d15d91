// Raises `race` for two unordered commands that touch the same bytes, if one of them writes.
#pragma once

#include "core/order/footprint.hpp"
#include "core/order/task.hpp"

namespace gpumock::core {

// Tasks must come in an order that happens-before allows.
void check_races(const Footprint& footprint, const Task& task);

// For reports: "bytes 0 to 7 of cl_mem #3", "writes".
std::string describe_bytes(const Object* owner, const ByteRange& bytes);
const char* verb_of(AccessKind kind);

}  // namespace gpumock::core
