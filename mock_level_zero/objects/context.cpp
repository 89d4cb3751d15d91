#include "mock_level_zero/objects/context.hpp"

namespace gpumock::level_zero {

bool Context::includes(const Device& device) const {
  return std::ranges::any_of(devices_,
                             [&](const Device* member) { return member->includes(device); });
}

void check_same_context(const core::Object& one, const Context& its_context,
                        const core::Object& other, const Context& others_context) {
  if (&its_context == &others_context) return;
  const std::string others_place =
      &other == &others_context
          ? fmt::format("not to {}", other.describe())
          : fmt::format("but {} to {}", other.describe(), others_context.describe());
  report_mistake(
      Rule::wrong_context,
      fmt::format("{} belongs to {}, {}", one.describe(), its_context.describe(), others_place),
      {&one, &other});
}

}  // namespace gpumock::level_zero
