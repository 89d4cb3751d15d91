// What may follow "if" in a suppression. A runtime that leaks some of its objects makes the
// program's from the same stacks, so a pattern alone would hide both.
#pragma once

#include <cstdint>

namespace gpumock::core {

enum class LeakCondition : std::uint8_t {
  none,
  held_by_child,
  newest_of_in_order_queue,
  passed_to_other_device,
};

}  // namespace gpumock::core
