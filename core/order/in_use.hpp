// Raises `destroyed-in-use` for an object that ends before the commands that need it are known to.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/order/task.hpp"

namespace gpumock::core {

// The commands that use an object.
struct Usage : InBlock {
  std::uint32_t unstarted = 0;
  Activities started;
  Ref<Activity> allocated_by;
  Ref<Activity> freed_by;
};

// For a call that neither waits nor defers; `verb` is "freed" or "reset". A command uses its queue,
// the owners of its places, and its `also_uses`. Returns whether it raised the finding.
bool report_if_in_use(const Object& object, std::string_view verb);
Tasks unfinished_users_of(const Object& object);

void note_submitted_uses(const Command& command, Object& queue);
void note_started_uses(const Command& command, Object& queue, const Ref<Activity>& activity,
                       const Clock& clock);

}  // namespace gpumock::core
